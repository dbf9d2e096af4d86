"""Decides when a stream is worth the palm detector's time, and where it should look."""

from collections import deque

import numpy as np

from gesture_models.hands.regions import Region, tiles, whole_picture
from gesture_models.hands.tracking.blobs import AREA, XX, XY, X, blobs_in, merged
from gesture_models.hands.tracking.differences import Frame, FrameDifference
from gesture_models.hands.tracking.pixel_motion import box_around

# A gesture gets a burst of looks. Someone who walks about soon uses that up, and gets a trickle.
_BURST = 8
_LOOKS_A_BUSY_SECOND = 1.2
_LOOKS_A_QUIET_SECOND = 4
_SECONDS_BETWEEN_LOOKS = 0.11
_SECONDS_BETWEEN_LOOKS_FOR_SECOND_HAND = 0.3
_SECONDS_BETWEEN_SPARE_LOOKS = 0.8
_ONSET_SECONDS = 0.2
_GESTURE_SECONDS = 0.12
_LEAST_SHARE = 0.0015
_LIMB_SHARE = 0.003
_LEAST_VIEW = 0.24
_LEAST_VIEW_PIXELS = 112
_DISTANT_VIEW = 0.4
_CROP_ZOOM_OUT = 2
_TILED_PIXELS = 192


class DetectorSchedule:
    """Looks at what moves, and takes a survey of what has changed once it stops."""

    def __init__(self) -> None:
        self._looks_left = float(_BURST)
        self._time = self._looked_at = -np.inf
        self._busy_seconds = 0.0
        """Since the last survey."""
        self._surveyed: Frame | None = None
        self._survey: deque[Region] = deque()
        self._misses = self._idle_surveys = 0

    def view(self, change: FrameDifference, hands: list[np.ndarray], is_following: bool) -> Region | None:
        """Where to look in this frame, if anywhere. `is_following` says that one of the `hands` is moving."""
        frame = change.frame
        blobs = _large(change.blobs, frame, _LIMB_SHARE)
        elapsed, self._time = frame.time - self._time, frame.time
        rate = _LOOKS_A_BUSY_SECOND if len(blobs) else _LOOKS_A_QUIET_SECOND
        self._looks_left = min(self._looks_left + elapsed * rate, _BURST)
        if change.is_cut:
            self._surveyed, self._survey = frame, deque(_views_of_new_scene(frame.rgb))
            self._busy_seconds = self._misses = self._idle_surveys = 0
        elif len(blobs):
            self._busy_seconds += elapsed
        is_due = change.is_cut or self._time - self._looked_at >= self._wait(blobs, hands, is_following)
        if not is_due or (len(blobs) and self._looks_left < 1):
            return None
        if len(blobs):
            view = self._view_of_movement(change, hands, blobs, is_following)
            self._looks_left -= view is not None
        else:
            if not self._survey and self._looks_left >= 1:
                self._plan_survey(frame, hands)
            view = self._survey.popleft() if self._survey else None
        if view:
            self._looked_at = self._time
            self._misses += 1
        return view

    def found_hand(self) -> None:
        self._looks_left += 1
        self._misses = self._idle_surveys = 0
        self._survey.clear()

    def _wait(self, blobs: np.ndarray, hands: list[np.ndarray], is_following: bool) -> float:
        if is_following:
            return _SECONDS_BETWEEN_SPARE_LOOKS
        # In its first moments a movement is a blur at the edge, and tracing back makes up for a late find.
        if len(blobs) and self._busy_seconds < _ONSET_SECONDS:
            return np.inf
        if len(blobs) and hands:
            return _SECONDS_BETWEEN_LOOKS_FOR_SECOND_HAND
        if len(blobs) or self._survey or self._busy_seconds >= _GESTURE_SECONDS:
            return _SECONDS_BETWEEN_LOOKS
        # Light that drifts changes the picture again and again, with never a hand in it.
        return _SECONDS_BETWEEN_SPARE_LOOKS * min(1 + self._idle_surveys, 3)

    def _view_of_movement(
        self, change: FrameDifference, hands: list[np.ndarray], blobs: np.ndarray, is_following: bool
    ) -> Region | None:
        if is_following:
            blobs = _unexplained(change.mask, change.frame, hands)
        if not len(blobs):
            return None
        # The largest movement may be a television, so the next largest gets a turn.
        is_turn_of_second = (
            self._misses % 4 == 3 and len(blobs) > 1 and blobs[1, AREA] > 0.15 * blobs[0, AREA]
        )
        views = _views_of(blobs[int(is_turn_of_second)], change.frame.rgb)
        is_distant = views[0].edge < _DISTANT_VIEW * max(change.frame.rgb.shape)
        return views[int(self._misses % (4 if is_distant else 2) == 1)]

    def _plan_survey(self, frame: Frame, hands: list[np.ndarray]) -> None:
        """Whatever differs from the last survey may be a hand, however slowly it came."""
        assert self._surveyed
        blobs = _unexplained(frame.changed(self._surveyed), frame, hands)
        follows_gesture, self._busy_seconds = self._busy_seconds >= _GESTURE_SECONDS, 0
        if len(blobs):
            blob = blobs[0] if blobs[0, AREA] > blobs[1:, AREA].sum() else merged(blobs)
            views = _views_of(blob, frame.rgb)
            self._survey.extend(
                views[: int(self._looks_left)] if follows_gesture and not hands else views[:1]
            )
            self._looks_left -= len(self._survey)
            self._surveyed, self._idle_surveys = frame, self._idle_surveys + 1


def _views_of_new_scene(rgb: np.ndarray) -> list[Region]:
    whole = whole_picture(rgb)
    return [
        whole,
        whole_picture(rgb, _CROP_ZOOM_OUT),
        *(tiles(rgb) if whole.edge > _TILED_PIXELS else ()),
    ]


def _large(blobs: np.ndarray, frame: Frame, least_share: float) -> np.ndarray:
    return blobs[blobs[:, AREA] > least_share * frame.rgb.shape[0] * frame.rgb.shape[1]]


def _unexplained(mask: np.ndarray, frame: Frame, hands: list[np.ndarray]) -> np.ndarray:
    mask = mask.copy()
    for hand in hands:
        mask[box_around(2 * hand - hand.mean(axis=0), frame.scale)] = False
    return _large(blobs_in(mask, frame.scale), frame, _LEAST_SHARE)


def _views_of(blob: np.ndarray, rgb: np.ndarray) -> list[Region]:
    """The likeliest first. The detector misses a palm that is small in its view, and one that fills it."""
    whole = whole_picture(rgb)
    least = max(_LEAST_VIEW * whole.edge, _LEAST_VIEW_PIXELS)
    edge = min(max(4.8 * float(np.sqrt(blob[XX:XY].max())), least), 1.2 * whole.edge)
    views = [Region(blob[X:XX], edge)]
    # What moves may be only the fingers of a near hand, or a whole distant person.
    if edge >= _DISTANT_VIEW * whole.edge:
        views.append(whole if edge < 0.8 * whole.edge else Region(blob[X:XX], 1.6 * edge))
    views.append(Region(blob[X:XX], edge / 2 if edge > 2 * least else 2.2 * edge))
    return views
