"""Decides when footage is worth the palm detector's time, and where it should look."""

from collections.abc import Iterator

import numpy as np

from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.protocol import Palm
from gesture_models.hands.regions import Region, View, whole_picture
from gesture_models.hands.searching.reading import is_palm_of
from gesture_models.hands.searching.views import medium
from gesture_models.hands.tracking.blobs import AREA, LIMB_SHARE, XX, XY, X, blobs_in
from gesture_models.hands.tracking.differences import CLEAR_CHANGE, Frame, FrameDifference
from gesture_models.hands.tracking.pixel_motion import box_around
from gesture_models.hands.types import Hand

# A gesture gets a burst of looks. Someone who walks about soon uses that up, and gets a trickle.
_BURST = 8
_LOOKS_A_BUSY_SECOND = 1
_LOOKS_A_QUIET_SECOND = 3
_SECONDS_BETWEEN_LOOKS = 0.11
_SECONDS_BETWEEN_SPARE_LOOKS = 0.8
# In its first moments a movement is a blur at the edge, and tracing back makes up for a late find.
_ONSET_SECONDS = 0.2
_LEAST_VIEW = 0.24
_LEAST_VIEW_PIXELS = 112
_VIEW_DEVIATIONS = 4.8
_LEAST_PALM_SCORE = 0.2


class Search:
    """Looks at what moves. A new scene is searched as a still is, and so is what differs once it is quiet."""

    def __init__(self, finder: HandFinder) -> None:
        self._finder = finder
        self._looks_left = float(_BURST)
        self._time = self._looked_at = self._quiet_at = self._busy_at = self._moved_at = -np.inf
        self._misses = 0
        self._surveyed: Frame | None = None
        self._survey: Iterator[list[Hand]] = iter(())

    def palms(
        self, change: FrameDifference, hands: list[Hand], is_following: bool, lately: np.ndarray
    ) -> list[Region]:
        """Where to read for new hands. `lately` is the mask of what has changed in the last moments."""
        frame = change.frame
        blobs = _limbs(change.blobs, frame)
        elapsed, self._time = frame.time - self._time, frame.time
        rate = _LOOKS_A_BUSY_SECOND if len(blobs) else _LOOKS_A_QUIET_SECOND
        self._looks_left = min(self._looks_left + elapsed * rate, _BURST)
        if len(blobs):
            self._busy_at = frame.time
            self._moved_at = frame.time if frame.time - self._quiet_at >= _ONSET_SECONDS else self._moved_at
        elif frame.time - self._busy_at >= _ONSET_SECONDS or change.is_cut:
            self._quiet_at = frame.time
        wait = _SECONDS_BETWEEN_SPARE_LOOKS if is_following else _SECONDS_BETWEEN_LOOKS * (1 + len(hands))
        is_due = frame.time - self._looked_at >= wait and frame.time - self._quiet_at >= _ONSET_SECONDS
        if not is_due or self._looks_left < 1:
            return []
        if not len(blobs := _unexplained(change.mask, frame, hands) if is_following else blobs):
            return []
        # The largest movement may be a television, so the next largest gets a turn.
        views = _views_of(blobs[int(self._misses % 4 == 3 and len(blobs) > 1)], frame.rgb)
        is_distant = views[0].region.edge < whole_picture(frame.rgb).edge / 2
        view = views[self._misses % (2 + 2 * is_distant) == 1]
        self._looks_left, self._looked_at, self._misses = self._looks_left - 1, frame.time, self._misses + 1
        # A cushion that resembles a palm would otherwise be read at every look.
        palms = self._finder.networks.palms(frame.rgb, view, _LEAST_PALM_SCORE)
        moved = (palm for palm in palms if frame.share_of(lately, _corners(palm)) > CLEAR_CHANGE)
        return [palm.region for palm in moved if not is_palm_of(hands, palm)][:1]

    def survey(self, change: FrameDifference, hands: list[Hand]) -> list[Hand]:
        """One view a frame. Whatever differs from the last survey may be a hand, however slowly it came."""
        frame = change.frame
        if change.is_cut:
            self._surveyed, self._survey = frame, self._finder.search(frame.rgb, hands)
        elif frame.time - self._busy_at < _SECONDS_BETWEEN_LOOKS:
            return []
        elif self._surveyed and len(blobs := _unexplained(frame.changed(self._surveyed), frame, hands)):
            # A screen or drifting light changes the picture again and again, with never a hand in it.
            follows_movement = self._moved_at > self._surveyed.time
            wait = _SECONDS_BETWEEN_SPARE_LOOKS * (1 if follows_movement else 2) * (1 + len(hands))
            if frame.time - self._surveyed.time < wait or len(hands) >= self._finder.spec.max_hands:
                return []
            views = _views_of(blobs[0], frame.rgb)[: 1 + (follows_movement and not hands)]
            self._surveyed, self._survey = frame, self._finder.search_within(frame.rgb, hands, views)
        return next(self._survey, [])

    def found_hand(self) -> None:
        self._looks_left += 1
        self._misses = 0


def _limbs(blobs: np.ndarray, frame: Frame) -> np.ndarray:
    return blobs[blobs[:, AREA] > LIMB_SHARE * frame.rgb.shape[0] * frame.rgb.shape[1]]


def _unexplained(mask: np.ndarray, frame: Frame, hands: list[Hand]) -> np.ndarray:
    mask = mask.copy()
    for hand in hands:
        mask[box_around(2 * hand.landmarks - hand.landmarks.mean(axis=0), frame.scale)] = False
    return _limbs(blobs_in(mask, frame.scale), frame)


def _views_of(blob: np.ndarray, rgb: np.ndarray) -> list[View]:
    """The likelier first. The detector misses a palm that is small in its view, and one that fills it."""
    whole = whole_picture(rgb)
    least = max(_LEAST_VIEW * whole.edge, _LEAST_VIEW_PIXELS)
    edge = min(max(_VIEW_DEVIATIONS * float(np.sqrt(blob[XX:XY].max())), least), whole.edge)
    # What moves may be only the fingers of a near hand.
    wider = whole if whole.edge / 2 < edge < whole.edge else Region(blob[X:XX], 2 * edge)
    return [medium(Region(blob[X:XX], edge)), medium(wider)]


def _corners(palm: Palm) -> np.ndarray:
    return palm.center + np.array([[-1], [1]]) * palm.size / 2
