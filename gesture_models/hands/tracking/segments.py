"""A motion segment: a stream's steps from when something stirred, which a clip model reads as one clip."""

from collections import deque
from dataclasses import replace
from itertools import compress
from statistics import fmean

import numpy as np

from gesture_models.hands.tracking.blobs import AREA, padded
from gesture_models.hands.tracking.live_tracker import TrackedFrame, TrackedHand
from gesture_models.hands.tracking.tracklets import LEAST_ACTIVITY, Tracklet, activity, is_near, track_of
from gesture_models.hands.types import Track

LONGEST_SECONDS = 3.0

_LEAD_IN_SECONDS = 0.2
_LEAST_SHARE = 0.001
_LEAST_SQUARE_PALMS = 0.5
_ARM_SQUARE_PALMS = 3
_STILL_PALMS_A_SECOND = 1.2
_SCALE_HOLDS_SECONDS = 60
_JUMP_SECONDS = 0.05
_STIR_PALMS = 0.3
_LEAST_TRAVEL_PALMS = 0.6
_ACTIVITY_PER_SIGHTING = 0.01


class MotionSegment:
    def __init__(self) -> None:
        self.steps: deque[TrackedFrame] = deque()
        self.stirred_at: float | None = None
        """When something last moved, or None if nothing has."""
        self._anchors: dict[TrackedHand, np.ndarray] = {}
        self._last_hand: tuple[float, np.ndarray] | None = None

    def add(self, step: TrackedFrame, frame: np.ndarray) -> None:
        if self._stirs(step, frame):
            self.stirred_at = step.time
        elif self._was_only_a_jump(step):
            self.end()
            for one in step.sightings:
                one.arrived_at = -np.inf
        self.steps.append(step)
        if step.sightings:
            self._last_hand = step.time, next(iter(step.sightings.values())).landmarks
        elif self._last_hand and step.time - self._last_hand[0] > _SCALE_HOLDS_SECONDS:
            self._last_hand = None
        kept = _LEAD_IN_SECONDS if self.stirred_at is None else LONGEST_SECONDS
        while step.time - self.steps[0].time > kept:
            self.steps.popleft()

    @property
    def has_hand(self) -> bool:
        return self._last_hand is not None

    def end(self) -> None:
        self.steps.clear()
        self.stirred_at = None

    def track(self) -> Track:
        """A hand that rests, or was seen earlier, is not `read`, but gives a blurred one its scale."""
        steps = list(self.steps)
        tracklets: dict[TrackedHand, Tracklet] = {}
        for index, step in enumerate(steps):
            for one, sighting in step.sightings.items():
                tracklets.setdefault(one, Tracklet()).landmarks[index] = sighting.landmarks
        for one, tracklet in tracklets.items():
            _weigh(tracklet, one, steps)
        times = np.array([step.time for step in steps]) - steps[0].time
        remembered = [Tracklet({0: self._last_hand[1]})] if self._last_hand else []
        track = track_of(list(tracklets.values()) or remembered, times, [step.blobs for step in steps])
        if any(tracklet.activity for tracklet in tracklets.values()):
            return track
        return replace(track, read=np.zeros_like(track.read))

    def _was_only_a_jump(self, step: TrackedFrame) -> bool:
        """A change between two frames with stillness on both sides is a cut, or a stall of the camera."""
        if self.stirred_at is None or not step.sightings or len(step.blobs):
            return False
        changed = [earlier.time for earlier in self.steps if len(earlier.blobs)]
        is_quick = step.time - self.steps[-1].time < _JUMP_SECONDS * 3
        return (
            is_quick
            and bool(changed)
            and changed[-1] - changed[0] < _JUMP_SECONDS
            and step.time - changed[-1] > 0.3
        )

    def _stirs(self, step: TrackedFrame, frame: np.ndarray) -> bool:
        if not step.sightings:
            return bool(step.blobs[:, AREA].sum() > _LEAST_SHARE * frame.shape[0] * frame.shape[1])
        hands = np.array([sighting.landmarks for sighting in step.sightings.values()])
        sizes = np.array([sighting.size for sighting in step.sightings.values()])
        anchors, self._anchors = self._anchors, {}
        for one, hand, size in zip(step.sightings, hands, sizes, strict=True):
            is_known = one in anchors and one.arrived_at < step.time
            stayed = is_known and np.abs(hand - anchors[one]).max() < _STIR_PALMS * size
            self._anchors[one] = anchors[one] if stayed else hand
        if any(anchor is not anchors.get(one) for one, anchor in self._anchors.items()):
            return True
        moving = step.blobs[is_near(step.blobs, hands, sizes.mean()), AREA].sum() if len(step.blobs) else 0
        return bool(moving > _LEAST_SQUARE_PALMS * sizes.mean() ** 2)


def _weigh(tracklet: Tracklet, one: TrackedHand, steps: list[TrackedFrame]) -> None:
    """Leaves no activity to a hand that takes no part."""
    hands = np.array(list(tracklet.landmarks.values()))
    size = fmean(steps[index].sightings[one].size for index in tracklet.landmarks)
    travel = np.abs(hands - hands[0]).max(axis=(1, 2)) / size
    has_arrived = one.arrived_at >= steps[0].time
    times = np.array([steps[index].time for index in tracklet.landmarks])
    if travel.max() < _LEAST_TRAVEL_PALMS and not has_arrived:
        return
    # However long it waited, that was no part of this gesture, and may have been the end of the last.
    sets_off = times[np.argmax(travel > _STIR_PALMS)] if travel.max() > _STIR_PALMS else np.inf
    is_kept = times >= min(sets_off, one.arrived_at if has_arrived else np.inf) - 1.5 * _LEAD_IN_SECONDS
    if not is_kept.any() or _is_upstaged(hands, size, [steps[index] for index in tracklet.landmarks]):
        return
    tracklet.landmarks = dict(compress(tracklet.landmarks.items(), is_kept))
    changes = (steps[index].sightings[one].change for index in tracklet.landmarks)
    tracklet.activity = (
        LEAST_ACTIVITY + activity(hands, changes) + _ACTIVITY_PER_SIGHTING * len(tracklet.landmarks)
    )


def _is_upstaged(hands: np.ndarray, size: float, steps: list[TrackedFrame]) -> bool:
    """Whether a whole arm moves nearby while this hand stays put, for longer than it moves itself."""
    blobs = padded([step.blobs for step in steps])
    is_arm_moving = (blobs[..., AREA] * is_near(blobs, hands, size)).sum(axis=1) > _ARM_SQUARE_PALMS * size**2
    seconds = np.diff([step.time for step in steps])
    is_still = (
        np.abs(np.diff(hands.mean(axis=1), axis=0)).max(axis=1) < _STILL_PALMS_A_SECOND * size * seconds
    )
    seconds = np.minimum(seconds, 0.15) * is_arm_moving[1:]
    return bool(seconds[is_still].sum() > max(1.5 * seconds[~is_still].sum(), 0.3))
