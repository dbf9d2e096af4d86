"""From the tracker's steps to the track of each hand that takes part: what a model of motions reads."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gesture_models.hands.geometry import (
    REACH_PALMS,
    SHOULDERS_PALMS,
    STEADY_PALMS,
    length,
    middle,
    palm_size,
)
from gesture_models.hands.tracking.blobs import AREA, NO_BLOBS, XX, X, merged, padded
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.hands.types import Track

WINDOW_SECONDS = 3.0

_LEAD_IN_SECONDS = 0.3
_PAUSE_SECONDS = 2 * _LEAD_IN_SECONDS
_SCALE_HOLDS_SECONDS = 60


@dataclass(frozen=True)
class Spent:
    """A hand's movement until this time has given its command, or has been passed over."""

    time: float
    sighting: Sighting


class _Part(NamedTuple):
    landmarks: np.ndarray
    read: np.ndarray
    sighting: Sighting
    travel: float


@dataclass(frozen=True)
class HandTrack:
    track: Track
    sighting: Sighting
    """The hand's latest."""
    travel: float
    """In palms. A hand that takes no part has none, and only gives scale to a blur beside it."""

    @property
    def is_eventful(self) -> bool:
        return bool(self.travel or self.track.movement.any())


class Window:
    """The last few seconds."""

    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self._stirred_at: dict[int, float] = {}
        self._before_pauses: list[Spent] = []
        self._last_hand: tuple[float, Sighting] | None = None

    def add(self, step: Step) -> None:
        if step.is_cut:
            self.steps.clear()
        self._note_pauses(step)
        self.steps.append(step)
        while step.time - self.steps[0].time > WINDOW_SECONDS:
            self.steps.popleft()
        if step.sightings:
            self._last_hand = step.time, next(iter(step.sightings.values()))
        elif self._last_hand and step.time - self._last_hand[0] > _SCALE_HOLDS_SECONDS:
            self._last_hand = None

    def tracks(self, spent: Sequence[Spent] = ()) -> list[HandTrack]:
        remembered = self._last_hand[1] if self._last_hand else None
        return tracks_in(list(self.steps), [*self._before_pauses, *spent], remembered)

    def _note_pauses(self, step: Step) -> None:
        """Once a hand stirs again, what it did before its pause would only blur what it does now."""
        hands, stirred_at = self.steps[-1].sightings if self.steps else {}, {}
        self._before_pauses = [one for one in self._before_pauses if step.time - one.time <= WINDOW_SECONDS]
        for hand_id, one in hands.items():
            stirred_at[hand_id] = self._stirred_at.get(hand_id, step.time)
            if len(step.blobs) and _area_near(step.blobs, one) > palm_size(one.hand.landmarks) ** 2:
                if step.time - max(stirred_at[hand_id], one.still_since) >= _PAUSE_SECONDS:
                    self._before_pauses.append(Spent(step.time - _LEAD_IN_SECONDS, one))
                stirred_at[hand_id] = step.time
        self._stirred_at = stirred_at


def clip_track(steps: Sequence[Step]) -> Track:
    """Of the hand that gestures. In a clip where nothing moves, that is one at rest."""
    if not (found := tracks_in(steps)):
        times = np.array([step.time for step in steps]) - steps[0].time
        return Track(
            times, _nowhere(len(steps)), np.zeros(len(steps), bool), merged(padded([NO_BLOBS] * len(steps)))
        )
    track = found[0].track
    return track if found[0].is_eventful else replace(track, read=track.seen)


def tracks_in(
    steps: Sequence[Step], spent: Sequence[Spent] = (), remembered: Sighting | None = None
) -> list[HandTrack]:
    """The busiest first. Where no hand takes part, one that rests or was seen earlier stands in."""
    times, blobs = np.array([step.time for step in steps]), padded([step.blobs for step in steps])
    hands: dict[int, np.ndarray] = {}
    latest: dict[int, Sighting] = {}
    for index, step in enumerate(steps):
        for hand_id, sighting in step.sightings.items():
            if hand_id not in hands:
                hands[hand_id] = _nowhere(len(steps))
            hands[hand_id][index], latest[hand_id] = sighting.hand.landmarks, sighting
            for back, landmarks in enumerate(sighting.earlier[:index], 1):
                hands[hand_id][index - back] = landmarks
    if not latest and not remembered:
        return []
    is_open = {hand_id: np.ones(len(steps), bool) for hand_id in hands}
    for one in spent:
        is_near = _distances(blobs, one.sighting.hand.landmarks[None]) < REACH_PALMS
        blobs[(times <= one.time)[:, None] & is_near] = 0
        is_open[one.sighting.hand_id] = is_open.get(one.sighting.hand_id, True) & (times > one.time)

    parts = []
    for hand_id, landmarks in hands.items():
        read, travel = _part_taken(landmarks, times, is_open[hand_id], latest[hand_id].arrived_at)
        if travel:
            parts.append(
                _Part(np.where(read[:, None, None], landmarks, np.nan), read, latest[hand_id], travel)
            )
    if not parts:
        idle = [*latest.values()] or [one for one in (remembered,) if one]
        sighting = max(idle, key=lambda one: _area_near(blobs, one))
        landmarks = _nowhere(len(steps))
        landmarks[:] = sighting.hand.landmarks
        parts.append(_Part(landmarks, np.zeros(len(steps), bool), sighting, 0))
    return _with_surroundings(parts, times, blobs)


def _with_surroundings(parts: list[_Part], times: np.ndarray, blobs: np.ndarray) -> list[HandTrack]:
    distances = np.array([_distances(blobs, part.landmarks) for part in parts])
    # Movement close to a hand tells of it, even when it is another hand's.
    is_own = (distances < REACH_PALMS / 2) | (
        (distances < REACH_PALMS) & (distances == distances.min(axis=0))
    )
    found = []
    for part, own in zip(parts, is_own, strict=True):
        speeds = (
            _speeds_beside(other.landmarks, part.landmarks, times) for other in parts if other is not part
        )
        movement = merged(blobs * own[..., None])
        track = Track(times - times[0], part.landmarks, part.read, movement, company=sum(speeds, 0 * times))
        found.append(HandTrack(track, part.sighting, part.travel))
    return sorted(found, key=lambda one: -one.travel)


def _part_taken(
    landmarks: np.ndarray, times: np.ndarray, is_open: np.ndarray, arrived_at: float
) -> tuple[np.ndarray, float]:
    """The steps that belong to a hand's movement, and how far it goes in them."""
    read = is_open & ~np.isnan(landmarks[:, 0, 0])
    if not read.any():
        return read, 0
    hands = landmarks[read]
    travel = np.abs(hands - hands[0]).max(axis=(1, 2)) / np.median(palm_size(hands))
    begun = arrived_at if arrived_at >= times[is_open][0] else np.inf
    if travel.max() > 2 * STEADY_PALMS:
        begun = min(begun, times[read][np.argmax(travel > STEADY_PALMS)])
    # However long it waited, that was no part of this gesture, and may have been the end of the last.
    read &= times >= begun - _LEAD_IN_SECONDS
    return read, STEADY_PALMS + float(travel.max()) if read.any() else 0


def _speeds_beside(other: np.ndarray, own: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Palms a second, of what may be the same person's other hand."""
    seen = ~np.isnan(other[:, 0, 0])
    # Two tracks that never overlap are more likely one hand, lost and found again.
    both = seen & ~np.isnan(own[:, 0, 0])
    if both.sum() < 2:
        return 0 * times
    size = palm_size(own[both]).mean()
    if length(middle(other[both]) - middle(own[both])).mean() > SHOULDERS_PALMS * size:
        return 0 * times
    speeds = length(np.diff(other[seen], axis=0)).mean(axis=1) / np.diff(times[seen]) / size
    return np.interp(times, times[seen][1:], speeds, 0, 0)


def _distances(blobs: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """In palms, from each of steps x N blobs to the nearest place where a hand has been."""
    hands = landmarks[~np.isnan(landmarks[:, 0, 0])]
    # A long clip would otherwise take the square of its length.
    hands = hands[:: len(hands) // 40 + 1]
    gaps = blobs[..., None, X:XX] - middle(hands)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=-1) / palm_size(hands).mean()


def _area_near(blobs: np.ndarray, sighting: Sighting) -> float:
    return float(blobs[_distances(blobs, sighting.hand.landmarks[None]) < REACH_PALMS, AREA].sum())


def _nowhere(steps: int) -> np.ndarray:
    return np.full((steps, 21, 2), np.nan, np.float32)
