"""Follows the gesturing hand through a clip.

A moving hand is blurred, and the networks are only sure of it where it slows. So a tracklet starts at a sure
sighting and grows both ways in time, carried along with the pixels over frames that cannot be read.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from gesture_models.hands.geometry import palm_size
from gesture_models.hands.networks.protocol import HandNetworks
from gesture_models.hands.regions import Region, tiles, whole_picture
from gesture_models.hands.tracking.differences import FrameDifferencer
from gesture_models.hands.tracking.pixel_motion import STILL_HAND_CHANGE, PixelMotion
from gesture_models.hands.tracking.tracklets import LEAST_ACTIVITY, Tracklet, activity, is_in_view, track_of
from gesture_models.hands.types import Track

CLIP_TRACKER_VERSION = 7
"""Raise it with any change to the tracks that clips give: cached tracks are keyed on it."""

_MOST_STEPS_A_SECOND = 16
_SECONDS_BETWEEN_SEARCHES = 0.3
_LEAST_PALM_SCORE = 0.2
_PRESENCE_TO_START = 0.88
_PRESENCE_TO_CONTINUE = 0.7
_LONGEST_CARRY_SECONDS = 0.6
_SLOW_PALMS_A_STEP = 0.3
_STILL_SCENE_CHANGE = 0.003


def track_clip(frames: Sequence[np.ndarray], times: np.ndarray, networks: HandNetworks) -> Track:
    if len(frames) != len(times) or not len(frames):
        raise ValueError(f"A clip needs frames and a time for each: got {len(frames)} and {len(times)}")
    kept = _thinned(times)
    times = np.asarray(times, np.float64)[kept] - times[0]
    frames = [np.ascontiguousarray(frames[index]) for index in kept]
    sensor = FrameDifferencer()
    blobs = [sensor.sense(frame, time).blobs for frame, time in zip(frames, times, strict=True)]
    return track_of(_Search(frames, times, networks).tracklets(), times, blobs)


def _thinned(times: np.ndarray) -> list[int]:
    kept = [0]
    for index, time in enumerate(times):
        if time - times[kept[-1]] >= 0.9 / _MOST_STEPS_A_SECOND:
            kept.append(index)
    return kept


class _Search:
    def __init__(self, frames: list[np.ndarray], times: np.ndarray, networks: HandNetworks) -> None:
        self._frames = frames
        self._times = times
        self._networks = networks
        self._movement = PixelMotion(frames)
        self._tracklets: list[Tracklet] = []

    def tracklets(self) -> list[Tracklet]:
        for step, view in self._places_to_look():
            for landmarks in self._sightings(step, view, _PRESENCE_TO_START):
                tracklet = Tracklet({step: landmarks})
                for direction in (1, -1):
                    self._drop_ghost(tracklet, self._extend(tracklet, step, direction), direction)
                # A lone sighting that neither neighbour bears out is most often a face or a fold of cloth.
                if len(tracklet.landmarks) > 1 or len(self._frames) == 1:
                    tracklet.activity = self._activity(tracklet)
                    self._tracklets.append(tracklet)
        return self._tracklets

    def _activity(self, tracklet: Tracklet) -> float:
        shares = [
            self._movement.share_changed(max(s - 1, 0), s, hand) for s, hand in tracklet.landmarks.items()
        ]
        return activity(np.array(list(tracklet.landmarks.values())), shares)

    def _places_to_look(self) -> Iterator[tuple[int, Region]]:
        """Lazy, because each tracklet that is found makes later looks needless."""
        whole = whole_picture(self._frames[0])
        middle = len(self._frames) // 2
        amounts = self._movement.amounts
        searched: list[int] = []
        for step in sorted(range(len(self._frames)), key=lambda step: abs(step - middle)):
            is_idle = amounts[step] < _STILL_SCENE_CHANGE and self._active_tracklets()
            if not is_idle and not self._is_accounted_for(step) and self._is_new(step, searched):
                searched.append(step)
                yield step, whole

        # Much movement that no tracklet explains may be a hand that is small, or sharp for a frame or two.
        for step in np.argsort(-amounts, kind="stable").tolist():
            if amounts[step] <= max(
                _STILL_SCENE_CHANGE, amounts.max() * (0.5 if self._active_tracklets() else 0.2)
            ):
                break
            if not self._is_accounted_for(step):
                yield step, self._movement.busy_region(step)
        if not self._tracklets and whole.edge > self._networks.detector_pixels:
            yield from ((middle, tile) for tile in tiles(self._frames[0]))

    def _active_tracklets(self) -> list[Tracklet]:
        return [tracklet for tracklet in self._tracklets if tracklet.activity >= LEAST_ACTIVITY]

    def _is_accounted_for(self, step: int) -> bool:
        return any(step in tracklet.landmarks for tracklet in self._active_tracklets())

    def _is_new(self, step: int, searched: list[int]) -> bool:
        """Whether the frame is apart, in both time and looks, from the nearest ones already searched."""
        return all(
            abs(self._times[step] - self._times[other]) >= _SECONDS_BETWEEN_SEARCHES
            and self._movement.changed(step, other).mean() > _STILL_SCENE_CHANGE
            for other in sorted(searched, key=lambda other: abs(other - step))[:4]
        )

    def _sightings(self, step: int, view: Region, least_presence: float) -> Iterator[np.ndarray]:
        """Hands in a view that no tracklet has read yet."""
        frame = self._frames[step]
        for palm in self._networks.detect(frame, view, _LEAST_PALM_SCORE)[:2]:
            if self._is_known(step, palm.center, palm.size):
                continue
            hand = self._networks.read(frame, palm.region, quick=True)
            if 0.3 < hand.presence < least_presence:
                hand = self._networks.read(frame, Region.around_landmarks(hand.landmarks), quick=True)
            if hand.presence >= least_presence:
                yield hand.landmarks

    def _is_known(self, step: int, point: np.ndarray, reach: float) -> bool:
        return any(
            tracklet.has_read(step) and np.linalg.norm(tracklet.landmarks[step].mean(axis=0) - point) < reach
            for tracklet in self._tracklets
        )

    def _extend(self, tracklet: Tracklet, start: int, direction: int) -> int:
        """Grows a tracklet one way in time, and returns the last step reached."""
        last_read, unread_seconds = start, 0.0
        for step in range(start + direction, len(self._frames) if direction > 0 else -1, direction):
            before = step - direction
            previous = tracklet.landmarks[before]
            change = self._movement.share_changed(last_read, step, previous)
            if not unread_seconds and change < STILL_HAND_CHANGE:
                tracklet.landmarks[step] = previous
                continue
            shift = self._movement.shift(before, step, previous)
            expected = previous + shift
            size = float(palm_size(expected))
            if not is_in_view(expected, self._frames[0]) or self._is_known(step, expected.mean(axis=0), size):
                return before
            # Where the hand slows it is sharp again, and worth the detector's time.
            is_slow = bool(np.linalg.norm(shift) < _SLOW_PALMS_A_STEP * size)
            # A hand cannot arrive without changing the picture: that match is a neck or a face.
            if not is_slow and self._movement.share_changed(before, step, expected) < STILL_HAND_CHANGE:
                return before
            for found in self._readings(step, Region.around_landmarks(expected), search=is_slow):
                if 0.55 < palm_size(found) / size < 1.8:
                    tracklet.landmarks[step], last_read, unread_seconds = found, step, 0.0
                    break
            else:
                # With neither a reading nor movement to go on, the hand is soon given up.
                unread_seconds += abs(self._times[step] - self._times[before]) * (2 if is_slow else 1)
                if unread_seconds > _LONGEST_CARRY_SECONDS:
                    return before
                tracklet.landmarks[step] = expected
                tracklet.carried.add(step)
        return len(self._frames) - 1 if direction > 0 else 0

    @staticmethod
    def _drop_ghost(tracklet: Tracklet, end: int, direction: int) -> None:
        """Landmarks that come to rest and are never read again have slipped off the hand."""
        while end in tracklet.carried:
            last, before = tracklet.landmarks[end], tracklet.landmarks[end - direction]
            if np.linalg.norm(last[0] - before[0]) >= _SLOW_PALMS_A_STEP * palm_size(last):
                return
            del tracklet.landmarks[end]
            tracklet.carried.remove(end)
            end -= direction

    def _readings(self, step: int, region: Region, search: bool) -> Iterator[np.ndarray]:
        frame = self._frames[step]
        hand = self._networks.read(frame, region, quick=True)
        better = Region.around_landmarks(hand.landmarks)
        if 0.2 < hand.presence < _PRESENCE_TO_START and not better.is_close_to(region):
            hand = self._networks.read(frame, better, quick=True)
        if hand.presence >= _PRESENCE_TO_CONTINUE:
            yield hand.landmarks
        if search:
            yield from self._sightings(step, Region(region.center, 2.2 * region.edge), _PRESENCE_TO_CONTINUE)
