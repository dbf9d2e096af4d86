"""Follows hands from frame to frame as a stream arrives. Unlike the clip tracker, it cannot look ahead."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from gesture_models.hands.geometry import palm_size
from gesture_models.hands.networks.protocol import HandNetworks, Palm
from gesture_models.hands.regions import Region
from gesture_models.hands.tracking.detector_schedule import DetectorSchedule
from gesture_models.hands.tracking.differences import Frame, FrameDifference
from gesture_models.hands.tracking.pixel_motion import STILL_HAND_CHANGE, box_around, hand_shift
from gesture_models.hands.tracking.tracklets import is_in_view
from gesture_models.hands.types import Hand

_LEAST_PALM_SCORE = 0.2
_SURE_PALM_SCORE = 0.55
_NEAR_SHARE = 0.25
_HOPELESS_PRESENCE = 0.1
_SURE_PRESENCE = 0.93
_PRESENCE_TO_START = 0.88
_PRESENCE_TO_CONTINUE = 0.7
_LONGEST_CARRY_SECONDS = 0.15
_LOOK_BACK_SECONDS = 0.7
_REMEMBERED_SECONDS = 4
_MOVING_CHANGE = 0.15
_AT_REST_SECONDS = 0.1
_MOVE_PALMS = 0.12
_SETTLING_SECONDS = 0.25
# A distant hand is a few pixels of a thumbnail, which noise or a passing sleeve soon changes.
_SLIGHT_CHANGE = 0.1
_SLIGHT_CHANGE_AT_REST = 0.22
_SLIGHT_CHANGE_WAIT_SECONDS = 0.5


@dataclass(eq=False)
class TrackedHand:
    """One hand for as long as it can be told to be the same."""

    hand: Hand
    """The latest reading."""
    read_in: Frame
    expected: np.ndarray
    """The latest reading, carried along with the pixels since."""
    seen_at: float
    arrived_at: float = -math.inf
    """When it moved into view. One that was there from the first frame arrives when it first stirs."""
    is_lost: bool = False
    moved_at: float = -math.inf
    is_precise: bool = False
    """The latest reading is the full landmark network's, and not the quick one's."""

    def has_settled(self, time: float) -> bool:
        """Whether it has just come to rest, with only a quick reading."""
        was_moving = self.read_in.time - self.moved_at < _SETTLING_SECONDS
        return was_moving and not self.is_precise and time - self.read_in.time >= _AT_REST_SECONDS


@dataclass(frozen=True)
class Sighting:
    landmarks: np.ndarray
    size: float
    change: float
    """The share of the pixels under the hand that changed in this step."""


@dataclass(frozen=True)
class TrackedFrame:
    time: float
    blobs: np.ndarray
    sightings: dict[TrackedHand, Sighting] = field(default_factory=dict)
    """A later step may add to these, when it finds a hand and traces it back."""


class LiveTracker:
    """Not thread-safe, and needs networks of its own."""

    def __init__(self, networks: HandNetworks, max_hands: int) -> None:
        self.networks = networks
        self.max_hands = max_hands
        self.traces_back = True
        """Only a model of motions needs to know where a hand was before it was found."""
        self._tracked: list[TrackedHand] = []
        self._schedule = DetectorSchedule()
        self._recent: deque[tuple[FrameDifference, TrackedFrame]] = deque()
        self._changed_at: np.ndarray = np.zeros((0, 0))

    def step(self, change: FrameDifference) -> TrackedFrame:
        frame = change.frame
        step = TrackedFrame(frame.time, change.blobs)
        self._tracked = [
            one
            for one in self._tracked
            if one.read_in.rgb.shape == frame.rgb.shape
            and not (one.is_lost and step.time - one.seen_at > _REMEMBERED_SECONDS)
        ]
        if change.is_cut:
            self._recent.clear()
            self._changed_at = np.full(change.mask.shape, -math.inf)
        self._changed_at[change.mask] = step.time
        for one in self._tracked:
            if not one.is_lost:
                self._follow(one, change, step)

        hands = [sighting.landmarks for sighting in step.sightings.values()]
        is_following = any(step.time - one.moved_at < _SETTLING_SECONDS for one in step.sightings)
        is_full = is_following and len(hands) >= self.max_hands
        if not is_full and (view := self._schedule.view(change, hands, is_following)):
            self._search(view, change, step)

        self._recent.append((change, step))
        while len(self._recent) > 1 and step.time - self._recent[0][1].time > _LOOK_BACK_SECONDS:
            self._recent.popleft()
        return step

    def read_precisely(self, one: TrackedHand, frame: Frame) -> Hand:
        return self.networks.read(frame.rgb, Region.around_landmarks(one.hand.landmarks))

    def _follow(self, one: TrackedHand, change: FrameDifference, step: TrackedFrame) -> None:
        frame = change.frame
        changed = frame.share_of(frame.changed(one.read_in), one.hand.landmarks)
        if changed >= STILL_HAND_CHANGE and changed >= _least_change(one, frame):
            if not change.is_cut:
                one.expected = _carried(one.expected, self._recent[-1][0].frame, frame)
            hand = self._read_again(frame, one.expected, step)
            if hand is None:
                one.is_lost = change.is_cut or step.time - one.seen_at > _LONGEST_CARRY_SECONDS
                return
            if apart(one.hand.landmarks, hand.landmarks) > _MOVE_PALMS:
                one.moved_at = step.time
            one.hand, one.read_in, one.is_precise = hand, frame, False
            if change.is_cut or one.arrived_at == -math.inf:
                one.arrived_at = -math.inf if change.is_cut else step.time
        elif one.has_settled(step.time):
            # This reading will stand for as long as the hand is held, so it is worth twice the time.
            hand = self.read_precisely(one, frame)
            one.is_precise, one.moved_at = hand.presence >= _PRESENCE_TO_CONTINUE, -math.inf
            one.hand = hand if one.is_precise else one.hand
        one.expected, one.seen_at = one.hand.landmarks, step.time
        last = self._recent[-1][1].sightings.get(one) if self._recent else None
        is_as_before = last and last.landmarks is one.hand.landmarks and not last.change and not changed
        step.sightings[one] = last if last and is_as_before else _sighting(one.hand, change)

    def _read_again(self, frame: Frame, expected: np.ndarray, step: TrackedFrame) -> Hand | None:
        if not is_in_view(expected, frame.rgb):
            return None
        hand = self._read(frame, Region.around_landmarks(expected))
        size = float(palm_size(hand.landmarks))
        is_same = hand.presence >= _PRESENCE_TO_CONTINUE and 0.55 < size / palm_size(expected) < 1.8
        return hand if is_same and not _is_known(hand.landmarks.mean(axis=0), 0.7 * size, step) else None

    def _read(self, frame: Frame, region: Region) -> Hand:
        """Reads a second time if the first reading is unsure."""
        hand = self.networks.read(frame.rgb, region, quick=True)
        if not _HOPELESS_PRESENCE < hand.presence < _SURE_PRESENCE:
            return hand
        better = Region.around_landmarks(hand.landmarks) if hand.presence > 0.3 else region
        # The full network does better on a hand that turns edge-on, but no better on a distant blur.
        if _is_near(region, frame):
            return self.networks.read(frame.rgb, better)
        if hand.presence < _PRESENCE_TO_START and not better.is_close_to(region):
            return self.networks.read(frame.rgb, better, quick=True)
        return hand

    def _search(self, view: Region, change: FrameDifference, step: TrackedFrame) -> None:
        frame = change.frame
        palms = self.networks.detect(frame.rgb, view, _LEAST_PALM_SCORE)
        palms = [palm for palm in palms if not _is_known(palm.center, palm.size, step)]
        if len(change.blobs):
            # A cushion that resembles a palm would otherwise be read at every look.
            lately = self._changed_at > step.time - _LOOK_BACK_SECONDS
            palms = [palm for palm in palms if frame.share_of(lately, _corners(palm)) > _MOVING_CHANGE]
        for palm in palms[:1] + [
            palm for palm in palms[1 : self.max_hands] if palm.score >= _SURE_PALM_SCORE
        ]:
            hand = self._read(frame, palm.region)
            middle, size = hand.landmarks.mean(axis=0), float(palm_size(hand.landmarks))
            if hand.presence >= _PRESENCE_TO_START and not _is_known(middle, 0.7 * size, step):
                self._adopt(hand, change, step)

    def _adopt(self, hand: Hand, change: FrameDifference, step: TrackedFrame) -> None:
        sighting = _sighting(hand, change)
        if len(step.sightings) >= self.max_hands:
            # A hand at rest gives its place to one that moves.
            stillest = min(step.sightings, key=lambda one: step.sightings[one].change)
            if sighting.change < _MOVING_CHANGE:
                return
            stillest.is_lost = True
            del step.sightings[stillest]
        self._schedule.found_hand()
        unseen = [one for one in self._tracked if one not in step.sightings]
        # A resting hand that the other arm hid for a moment has not arrived anew.
        one = next((one for one in unseen if apart(one.hand.landmarks, hand.landmarks) < 0.6), None)
        if one is None or change.is_cut:
            changed_at = self._changed_at[box_around(hand.landmarks, change.frame.scale)]
            arrived_at = np.quantile(changed_at, 0.75, method="lower") if changed_at.size else step.time
            one = TrackedHand(hand, change.frame, hand.landmarks, step.time, float(arrived_at))
            one.moved_at = step.time
            self._tracked.append(one)
        one.hand, one.read_in, one.expected = hand, change.frame, hand.landmarks
        one.seen_at, one.is_lost, one.is_precise = step.time, False, False
        step.sightings[one] = sighting
        if self.traces_back:
            self._trace_back(one, change)
        for other in unseen:
            # It is the hand that was being carried along, found again.
            other.is_lost |= other is not one and apart(other.expected, hand.landmarks) < 2.5

    def _trace_back(self, one: TrackedHand, change: FrameDifference) -> None:
        """The detector is run only now and then, so a hand has often been there for some frames."""
        hand, read_in = one.hand, change.frame
        is_near = _is_near(Region.around_landmarks(hand.landmarks), read_in)
        least_change = 2 * STILL_HAND_CHANGE if is_near else _SLIGHT_CHANGE_AT_REST
        for earlier, step in reversed(self._recent):
            if one in step.sightings:
                return
            frame = earlier.frame
            if frame.share_of(frame.changed(read_in), hand.landmarks) >= least_change:
                found = self._read_again(frame, _carried(hand.landmarks, read_in, frame), step)
                if found is None:
                    return
                hand, read_in = found, frame
            step.sightings[one] = _sighting(hand, earlier)


def apart(first: np.ndarray, second: np.ndarray) -> float:
    """The mean distance between two sets of landmarks, in palms."""
    return float(np.linalg.norm(first - second, axis=1).mean() / palm_size(second))


def unlike(first: np.ndarray, second: np.ndarray) -> float:
    """How far `apart` two hands are once one is laid on the other."""
    return apart(first - first.mean(axis=0), second - second.mean(axis=0))


def _least_change(one: TrackedHand, frame: Frame) -> float:
    """How much of a hand's box must have changed for it to be read again."""
    if frame.time - one.read_in.time >= _SLIGHT_CHANGE_WAIT_SECONDS:
        return STILL_HAND_CHANGE
    if _is_near(Region.around_landmarks(one.hand.landmarks), frame):
        return STILL_HAND_CHANGE
    is_resting = frame.time - one.moved_at > _SETTLING_SECONDS and one.arrived_at < frame.time - 1
    return _SLIGHT_CHANGE_AT_REST if is_resting else _SLIGHT_CHANGE


def _is_near(region: Region, frame: Frame) -> bool:
    return region.edge > _NEAR_SHARE * min(frame.rgb.shape[:2])


def _carried(landmarks: np.ndarray, start: Frame, end: Frame) -> np.ndarray:
    return landmarks + hand_shift((start.rgb, end.rgb), (start.gain_to(end), 1), landmarks)


def _corners(palm: Palm) -> np.ndarray:
    return palm.center + np.array([[-0.5], [0.5]]) * palm.size


def _sighting(hand: Hand, change: FrameDifference) -> Sighting:
    return Sighting(
        hand.landmarks, float(palm_size(hand.landmarks)), change.frame.share_of(change.mask, hand.landmarks)
    )


def _is_known(point: np.ndarray, reach: float, step: TrackedFrame) -> bool:
    return any(
        np.linalg.norm(seen.landmarks.mean(axis=0) - point) < reach for seen in step.sightings.values()
    )
