"""Decides when a stream is worth the palm detector's time, and where it should look."""

from collections import deque

import numpy as np

from gesture_models.vision.blobs import AREA, XX, XY, X, blobs_in, merged
from gesture_models.vision.changes import Change, Glimpse
from gesture_models.vision.movement import box_around
from gesture_models.vision.regions import Region, tiles, whole_picture

# A gesture gets a burst of looks. Someone who walks about soon uses that up, and gets a trickle.
_BURST = 7
_LOOKS_A_BUSY_SECOND = 1.3
_LOOKS_A_QUIET_SECOND = 4
_SECONDS_BETWEEN_LOOKS = 0.1
_PRICE_OF_SURVEY = 0.5
_SLOWING_SECONDS = 0.3
_SLOWING_SHARE = 0.8
_SECONDS_BETWEEN_SPARE_LOOKS = 0.8
_SETTLING_SECONDS = 0.05
_LEAST_SHARE = 0.0012
_LIMB_SHARE = 0.003
_LEAST_VIEW = 0.24
_LEAST_VIEW_PIXELS = 112
_DISTANT_VIEW = 0.4
_CROP_ZOOM_OUT = 2
_TILED_PIXELS = 192


class Lookout:
    def __init__(self) -> None:
        self._looks_left = float(_BURST)
        self._time = self._looked_at = self._moved_at = self._surveyed_at = -np.inf
        self._surveyed: Glimpse | None = None
        self._survey: deque[Region] = deque()
        self._misses = 0
        self._recent_areas: deque[tuple[float, float]] = deque()

    def view(self, change: Change, hands: list[np.ndarray], is_following: bool) -> Region | None:
        """Where to look in this frame, if anywhere. `is_following` says that one of the `hands` is moving."""
        glimpse, time = change.glimpse, change.glimpse.time
        blobs = _large(change.blobs, glimpse, _LIMB_SHARE)
        is_busy = len(blobs) > 0
        rate = _LOOKS_A_BUSY_SECOND if is_busy else _LOOKS_A_QUIET_SECOND
        self._looks_left, self._time = min(self._looks_left + (time - self._time) * rate, _BURST), time
        if is_busy:
            self._moved_at = time
        self._recent_areas.append((time, float(blobs[:, AREA].sum())))
        while time - self._recent_areas[0][0] > _SLOWING_SECONDS:
            self._recent_areas.popleft()
        if change.is_cut:
            self._surveyed, self._survey = glimpse, deque(_views_of_new_scene(glimpse.frame))
        if self._looks_left < 1 or not (change.is_cut or self._is_due(blobs, hands, is_following)):
            return None
        if is_busy:
            view = self._view_of_movement(change, hands, blobs, is_following)
        else:
            if time - self._moved_at >= _SETTLING_SECONDS and not self._survey:
                self._plan_survey(glimpse, hands)
            view = self._survey.popleft() if self._survey else None
        if view:
            self._looks_left -= 1 if is_busy else _PRICE_OF_SURVEY
            self._looked_at = time
            self._misses += 1
        return view

    def found_hand(self) -> None:
        self._looks_left += 1
        self._misses = 0
        self._survey.clear()

    def _is_due(self, blobs: np.ndarray, hands: list[np.ndarray], is_following: bool) -> bool:
        if is_following or not (len(blobs) or self._survey or self._moved_at > self._surveyed_at):
            wait = _SECONDS_BETWEEN_SPARE_LOOKS
        else:
            # A hand is sharp only where it slows, and then fewer pixels change.
            areas = [area for _, area in self._recent_areas]
            is_slowing = areas[-1] <= _SLOWING_SHARE * max(areas)
            wait = _SECONDS_BETWEEN_LOOKS * (1 if is_slowing else 2.2) * (2 if hands and len(blobs) else 1)
        return self._time - self._looked_at >= wait

    def _view_of_movement(
        self, change: Change, hands: list[np.ndarray], blobs: np.ndarray, is_following: bool
    ) -> Region | None:
        if is_following:
            blobs = _unexplained(change.mask, change.glimpse, hands)
        if not len(blobs):
            return None
        # The largest movement may be a television, so the next largest gets a turn.
        is_turn_of_second = (
            self._misses % 4 == 3 and len(blobs) > 1 and blobs[1, AREA] > 0.15 * blobs[0, AREA]
        )
        views = _views_of(blobs[int(is_turn_of_second)], change.glimpse.frame)
        is_distant = views[0].side < _DISTANT_VIEW * max(change.glimpse.frame.shape)
        return views[int(self._misses % (4 if is_distant else 2) == 1)]

    def _plan_survey(self, glimpse: Glimpse, hands: list[np.ndarray]) -> None:
        """Once all is still, whatever differs from the last survey may be a hand, however slowly it came."""
        assert self._surveyed
        self._surveyed_at = glimpse.time
        blobs = _unexplained(glimpse.changed(self._surveyed), glimpse, hands)
        if len(blobs):
            self._surveyed = glimpse
            blob = blobs[0] if blobs[0, AREA] > blobs[1:, AREA].sum() else merged(blobs)
            self._survey.extend(_views_of(blob, glimpse.frame)[: 1 if len(hands) else None])


def _views_of_new_scene(frame: np.ndarray) -> list[Region]:
    whole = whole_picture(frame)
    return [
        whole,
        whole_picture(frame, _CROP_ZOOM_OUT),
        *(tiles(frame) if whole.side > _TILED_PIXELS else ()),
    ]


def _large(blobs: np.ndarray, glimpse: Glimpse, least_share: float) -> np.ndarray:
    return blobs[blobs[:, AREA] > least_share * glimpse.frame.shape[0] * glimpse.frame.shape[1]]


def _unexplained(mask: np.ndarray, glimpse: Glimpse, hands: list[np.ndarray]) -> np.ndarray:
    mask = mask.copy()
    for hand in hands:
        mask[box_around(2 * hand - hand.mean(axis=0), glimpse.scale)] = False
    return _large(blobs_in(mask, glimpse.scale), glimpse, _LEAST_SHARE)


def _views_of(blob: np.ndarray, frame: np.ndarray) -> list[Region]:
    """The likeliest first. The detector misses a palm that is small in its view, and one that fills it."""
    whole = whole_picture(frame)
    least = max(_LEAST_VIEW * whole.side, _LEAST_VIEW_PIXELS)
    side = min(max(4.8 * float(np.sqrt(blob[XX:XY].max())), least), 1.2 * whole.side)
    views = [Region(blob[X:XX], side)]
    # What moves may be only the fingers of a near hand, or a whole distant person.
    if side >= _DISTANT_VIEW * whole.side:
        views.append(whole if side < 0.8 * whole.side else Region(blob[X:XX], 1.6 * side))
    views.append(Region(blob[X:XX], side / 2 if side > 2 * least else 2.2 * side))
    return views
