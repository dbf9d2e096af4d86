"""Follows hands from frame to frame. Clips, training and streams all go through this one tracker."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gesture_models.hands.finder import HandFinder
from gesture_models.hands.geometry import REACH_PALMS, STEADY_PALMS, apart, middle, palm_size
from gesture_models.hands.regions import Region
from gesture_models.hands.searching.reading import is_same
from gesture_models.hands.tracking.differences import (
    CLEAR_CHANGE,
    SLIGHT_CHANGE,
    Frame,
    FrameDifference,
    FrameDifferencer,
)
from gesture_models.hands.tracking.pixel_motion import box_around, hand_shift
from gesture_models.hands.tracking.search import Search
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.hands.types import Hand

TRACKER_VERSION = 12
"""Raise it with any change to the steps that footage gives: the cache is keyed on it."""

_HOPELESS_PRESENCE = 0.1
_PRESENCE_TO_CONTINUE = 0.7
_PRESENCE_TO_START = 0.88
_MOST_GROWTH = 1.8
_SETTLING_SECONDS = 0.15
_LOOK_BACK_SECONDS = 0.7
_REMEMBERED_SECONDS = 4


@dataclass(eq=False)
class _Followed:
    last: Sighting
    read_in: Frame
    expected: np.ndarray
    """The latest reading, carried along with the pixels since."""
    anchor: np.ndarray
    """Where it came to rest."""
    seen_at: float
    is_precise: bool
    """The latest reading is the full landmark network's, and not the quick one's."""
    is_lost: bool = False


class Tracker:
    """Not thread-safe, and needs a finder of its own. With none, it tells only what moves."""

    def __init__(self, finder: HandFinder | None) -> None:
        self.finder = finder
        self._differencer, self._hands = FrameDifferencer(), _Hands(finder) if finder else None

    def step(self, rgb: np.ndarray, time: float) -> Step:
        """Times must rise."""
        change = self._differencer.sense(rgb, time)
        return self._hands.step(change) if self._hands else Step(time, change.blobs, change.is_cut)


class _Hands:
    def __init__(self, finder: HandFinder) -> None:
        self.finder = finder
        self._search, self._ids = Search(finder), count(1)
        self._followed: list[_Followed] = []
        self._recent: deque[tuple[Frame, Step]] = deque()
        self._changed_at: np.ndarray = np.zeros((0, 0))

    def step(self, change: FrameDifference) -> Step:
        rgb, time = change.frame.rgb, change.frame.time
        self._followed = [
            one
            for one in self._followed
            if one.read_in.rgb.shape == rgb.shape
            and not (one.is_lost and time - one.seen_at > _REMEMBERED_SECONDS)
        ]
        if change.is_cut:
            self._recent.clear()
            self._changed_at = np.full(change.mask.shape, -math.inf)
        self._changed_at[change.mask] = time
        seen: dict[int, Sighting] = {}
        for one in self._followed:
            if not one.is_lost:
                self._follow(one, change, seen)

        moving = [one for one in seen.values() if time - one.still_since < _SETTLING_SECONDS]
        if len(moving) < self.finder.spec.max_hands:
            hands = [sighting.hand for sighting in seen.values()]
            lately = self._changed_at > time - _LOOK_BACK_SECONDS
            for region in self._search.palms(change, hands, bool(moving), lately):
                if (hand := self._read(change.frame, region)).presence >= _PRESENCE_TO_START:
                    self._adopt(hand, change, seen)
            for hand in self._search.survey(change, hands):
                self._adopt(hand, change, seen)

        step = Step(time, change.blobs, change.is_cut, seen)
        self._recent.append((change.frame, step))
        while time - self._recent[0][1].time > _LOOK_BACK_SECONDS:
            self._recent.popleft()
        return step

    def _follow(self, one: _Followed, change: FrameDifference, seen: dict[int, Sighting]) -> None:
        frame, last = change.frame, one.last
        changed = frame.share_of(frame.changed(one.read_in), last.hand.landmarks)
        is_steady = frame.time - last.still_since >= 2 * _SETTLING_SECONDS
        # A hand at rest is read again for a slight change only now and then.
        is_fresh = is_steady and frame.time - one.read_in.time < _LOOK_BACK_SECONDS
        if changed >= (CLEAR_CHANGE if is_fresh else SLIGHT_CHANGE):
            if not change.is_cut and (changed >= CLEAR_CHANGE or not is_steady):
                one.expected = _carried(one.expected, self._recent[-1][0], frame)
            hand = self._read_again(frame, one.expected, seen.values())
            if hand is None:
                one.is_lost = change.is_cut or frame.time - one.seen_at > _SETTLING_SECONDS
                return
            # A hand that only trembles keeps its precise reading.
            is_alike = apart(hand.landmarks, last.hand.landmarks, hand.landmarks) < STEADY_PALMS / 2
            if one.is_precise and is_steady and is_alike:
                one.read_in = frame
            else:
                arrived_at = frame.time if last.arrived_at == -math.inf else last.arrived_at
                self._update(one, hand, frame, -math.inf if change.is_cut else arrived_at)
        if frame.time - one.last.still_since >= 2 * _SETTLING_SECONDS and not one.is_precise:
            # This reading will stand for as long as the hand is held, so it is worth twice the time.
            hand = self.finder.networks.read(frame.rgb, Region.around_landmarks(one.last.hand.landmarks))
            if hand.presence >= _PRESENCE_TO_CONTINUE:
                self._update(one, hand, frame, one.last.arrived_at)
            one.is_precise = True
        one.expected, one.seen_at = one.last.hand.landmarks, frame.time
        seen[last.hand_id] = one.last

    @staticmethod
    def _update(one: _Followed, hand: Hand, frame: Frame, arrived_at: float) -> None:
        still_since = one.last.still_since
        if apart(middle(one.anchor), middle(hand.landmarks), hand.landmarks) > STEADY_PALMS:
            one.anchor, still_since = hand.landmarks, frame.time
        one.read_in, one.is_precise = frame, hand.appearance is not None
        if not one.is_precise:
            hand = replace(hand, appearance=one.last.hand.appearance)
        one.last = Sighting(one.last.hand_id, hand, arrived_at, still_since)

    def _read_again(self, frame: Frame, expected: np.ndarray, others: Iterable[Sighting]) -> Hand | None:
        if not ((expected >= 0) & (expected < frame.rgb.shape[1::-1])).all(axis=1).any():
            return None
        hand = self._read(frame, Region.around_landmarks(expected))
        is_found = hand.presence >= _PRESENCE_TO_CONTINUE and _is_like_size(hand.landmarks, expected)
        return hand if is_found and not _is_among(hand, others) else None

    def _read(self, frame: Frame, region: Region) -> Hand:
        """Reads a second time if the first reading is unsure."""
        hand = self.finder.networks.read(frame.rgb, region, quick=True)
        if not _HOPELESS_PRESENCE < hand.presence < _PRESENCE_TO_START:
            return hand
        better = Region.around_landmarks(hand.landmarks)
        # The full network does better on a hand that turns edge-on, but no better on a distant blur.
        is_distant = region.edge < min(frame.rgb.shape[:2]) / 4
        if is_distant and better.is_close_to(region):
            return hand
        return max(
            hand, self.finder.networks.read(frame.rgb, better, is_distant), key=lambda one: one.presence
        )

    def _adopt(self, hand: Hand, change: FrameDifference, seen: dict[int, Sighting]) -> None:
        frame = change.frame
        if _is_among(hand, seen.values()):
            return
        for known in self._followed:
            # A doubtful reading of a blur may have stayed behind, where the hand no longer is.
            if known.last.hand.presence < _PRESENCE_TO_START and _is_beside(known, hand):
                known.is_lost = True
                seen.pop(known.last.hand_id, None)
        unseen = [one for one in self._followed if one.last.hand_id not in seen]
        if len(seen) >= self.finder.spec.max_hands:
            # A hand at rest gives its place to one that moves.
            if frame.share_of(change.mask, hand.landmarks) < CLEAR_CHANGE:
                return
            stillest = min(seen.values(), key=lambda sighting: sighting.still_since)
            next(one for one in self._followed if one.last.hand_id == stillest.hand_id).is_lost = True
            del seen[stillest.hand_id]
        self._search.found_hand()

        def distance(one: _Followed) -> float:
            return apart(middle(one.expected), middle(hand.landmarks), hand.landmarks)

        # Blur loses a hand, and it is found again wherever its arm could have taken it.
        akin = (
            one
            for one in unseen
            if distance(one) < REACH_PALMS and _is_like_size(one.expected, hand.landmarks)
        )
        one = None if change.is_cut else min(akin, key=distance, default=None)
        # A resting hand that the other arm hid for a moment has not arrived anew.
        if one and apart(one.last.hand.landmarks, hand.landmarks, hand.landmarks) < 2 * STEADY_PALMS:
            arrived_at = one.last.arrived_at
        else:
            changed_at = self._changed_at[box_around(hand.landmarks, frame.scale)]
            arrived_at = (
                float(np.quantile(changed_at, 0.75, method="lower")) if changed_at.size else frame.time
            )
        hand_id = one.last.hand_id if one else next(self._ids)
        # The search may take a while, and the hand has been at rest since its pixels last changed.
        still_since = max(arrived_at, self._recent[0][1].time if self._recent else frame.time)
        sighting = Sighting(hand_id, hand, arrived_at, still_since)
        landmarks, is_precise = hand.landmarks, hand.appearance is not None
        self._followed = [other for other in self._followed if other is not one]
        self._followed.append(_Followed(sighting, frame, landmarks, landmarks, frame.time, is_precise))
        seen[hand_id] = replace(sighting, earlier=self._traced_back(sighting, frame))

    def _traced_back(self, sighting: Sighting, read_in: Frame) -> list[np.ndarray]:
        """The detector is run only now and then, so a hand has often been there for some frames."""
        landmarks, earlier = sighting.hand.landmarks, []
        for frame, step in reversed(self._recent):
            others = dict(step.sightings)
            # Its own doubtful readings are taken again.
            if (own := others.pop(sighting.hand_id, None)) and own.hand.presence >= _PRESENCE_TO_START:
                break
            if frame.share_of(frame.changed(read_in), landmarks) >= CLEAR_CHANGE:
                expected = _carried(landmarks, read_in, frame)
                if (found := self._read_again(frame, expected, others.values())) is None:
                    break
                landmarks, read_in = found.landmarks, frame
            earlier.append(landmarks)
        return earlier


def _carried(landmarks: np.ndarray, start: Frame, end: Frame) -> np.ndarray:
    return landmarks + hand_shift((start.rgb, end.rgb), (start.gain_to(end), 1), landmarks)


def _is_like_size(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(1 / _MOST_GROWTH < palm_size(first) / palm_size(second) < _MOST_GROWTH)


def _is_beside(one: _Followed, hand: Hand) -> bool:
    return apart(middle(one.expected), middle(hand.landmarks), hand.landmarks) < 2


def _is_among(hand: Hand, others: Iterable[Sighting]) -> bool:
    return any(is_same(hand, other.hand) for other in others)
