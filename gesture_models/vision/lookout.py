"""Decides when a stream is worth the palm detector's time, and where it should look."""

from collections import deque

import numpy as np

from gesture_models.vision.blobs import AREA, XX, XY, X, blobs_in, merged
from gesture_models.vision.changes import Change, Glimpse
from gesture_models.vision.movement import box_around
from gesture_models.vision.regions import Region, tiles, whole_picture

# A gesture gets a burst of looks. Someone who walks about soon uses that up, and gets a trickle.
_BURST = 9
_LOOKS_A_SECOND = 2.5
_SECONDS_BETWEEN_LOOKS = 0.11
_SECONDS_BETWEEN_SPARE_LOOKS = 0.7
_SETTLING_SECONDS = 0.15
_LEAST_SHARE = 0.0012
_LEAST_VIEW = 0.24
_CROP_ZOOM_OUT = 2


class Lookout:
    def __init__(self) -> None:
        self._looks_left = float(_BURST)
        self._time = self._looked_at = self._moved_at = -np.inf
        self._surveyed: Glimpse | None = None
        self._survey: deque[Region] = deque()
        self._misses = 0

    def view(self, change: Change, hands: list[np.ndarray], is_following: bool) -> Region | None:
        """Where to look in this frame, if anywhere. `is_following` says that one of the `hands` is moving."""
        glimpse, time = change.glimpse, change.glimpse.time
        self._looks_left = min(self._looks_left + (time - self._time) * _LOOKS_A_SECOND, _BURST)
        self._time = time
        if change.is_cut:
            self._surveyed, self._survey = glimpse, deque(_views_of_new_scene(glimpse.frame))
        blobs = _large(change.blobs, glimpse)
        if len(blobs):
            self._moved_at = time
        wait = _SECONDS_BETWEEN_SPARE_LOOKS if is_following else _SECONDS_BETWEEN_LOOKS
        if self._looks_left < 1 or (time - self._looked_at < wait and not change.is_cut):
            return None
        if len(blobs):
            view = self._view_of_movement(change, hands, blobs, is_following)
        else:
            if time - self._moved_at >= _SETTLING_SECONDS and not self._survey:
                self._plan_survey(glimpse, hands)
            view = self._survey.popleft() if self._survey else None
        if view:
            self._looks_left -= 1
            self._looked_at = time
            self._misses += 1
        return view

    def found_hand(self) -> None:
        self._looks_left += 1
        self._misses = 0
        self._survey.clear()

    def _view_of_movement(
        self, change: Change, hands: list[np.ndarray], blobs: np.ndarray, is_following: bool
    ) -> Region | None:
        if is_following:
            blobs = _unexplained(change.mask, change.glimpse, hands)
        if not len(blobs):
            return None
        # The largest movement may be a television, so the next largest gets a turn.
        is_turn_of_second = (
            self._misses % 3 == 2 and len(blobs) > 1 and blobs[1, AREA] > 0.15 * blobs[0, AREA]
        )
        return _view_of(blobs[int(is_turn_of_second)], change.glimpse.frame)

    def _plan_survey(self, glimpse: Glimpse, hands: list[np.ndarray]) -> None:
        """Once all is still, whatever differs from the last survey may be a hand, however slowly it came."""
        assert self._surveyed
        blobs = _unexplained(glimpse.changed(self._surveyed), glimpse, hands)
        if len(blobs):
            self._surveyed = glimpse
            view = _view_of(
                blobs[0] if blobs[0, AREA] > blobs[1:, AREA].sum() else merged(blobs), glimpse.frame
            )
            self._survey.append(view)
            if view.side > 2 * _LEAST_VIEW * max(glimpse.frame.shape):
                self._survey.append(Region(view.center, view.side / 2))


def _views_of_new_scene(frame: np.ndarray) -> list[Region]:
    return [whole_picture(frame), whole_picture(frame, _CROP_ZOOM_OUT), *tiles(frame)]


def _large(blobs: np.ndarray, glimpse: Glimpse) -> np.ndarray:
    return blobs[blobs[:, AREA] > _LEAST_SHARE * glimpse.frame.shape[0] * glimpse.frame.shape[1]]


def _unexplained(mask: np.ndarray, glimpse: Glimpse, hands: list[np.ndarray]) -> np.ndarray:
    mask = mask.copy()
    for hand in hands:
        mask[box_around(2 * hand - hand.mean(axis=0), glimpse.scale)] = False
    return _large(blobs_in(mask, glimpse.scale), glimpse)


def _view_of(blob: np.ndarray, frame: np.ndarray) -> Region:
    """A distant hand is too small for the detector in the whole picture, and large enough in this."""
    longest = max(frame.shape[:2])
    side = max(5.5 * float(np.sqrt(blob[XX:XY].max())), _LEAST_VIEW * longest, 96)
    return Region(blob[X:XX], min(side, 1.2 * longest))
