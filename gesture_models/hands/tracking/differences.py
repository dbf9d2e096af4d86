"""What changes from one frame of a stream to the next. This is all that an idle camera costs."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from gesture_models.hands.tracking.blobs import NO_BLOBS, blobs_in
from gesture_models.hands.tracking.pixel_motion import box_around, differs, thumbnail, thumbnail_scale

SLIGHT_CHANGE, CLEAR_CHANGE = 0.04, 0.15
"""Shares of a hand's box. Noise alone changes a little of it."""

# Frames are compared across this long, so that a fast camera sees as much change as a slow one.
_COMPARED_SECONDS = 0.055
_LONGEST_STEP_SECONDS = 0.75
_MOST_GAIN = 1.35
_BLACK, _WHITE = 12, 250
_SUDDEN_CUT_SHARE = 0.35
_SURE_CUT_SHARE = 2 * _SUDDEN_CUT_SHARE


class Frame:
    """A frame, and the thumbnail that it is compared by."""

    def __init__(self, rgb: np.ndarray, time: float) -> None:
        self.rgb = rgb
        self.time = time
        self.scale = thumbnail_scale(rgb)
        self.thumbnail = thumbnail(rgb)
        self.samples = self.thumbnail[::6, ::6, 1].ravel()

    def gain_to(self, other: "Frame") -> float:
        """A webcam changes its exposure when a hand comes into view, and that is not movement."""
        # Black bars and blown highlights stay as they are, whatever the exposure.
        telling = (self.samples > _BLACK) & (self.samples < _WHITE)
        if not telling.any():
            return 1.0
        ratios = np.sort(other.samples[telling] / self.samples[telling])
        return min(max(float(ratios[len(ratios) // 2]), 1 / _MOST_GAIN), _MOST_GAIN)

    def changed(self, earlier: "Frame") -> np.ndarray:
        """A thumbnail's mask."""
        return differs(cv2.convertScaleAbs(earlier.thumbnail, alpha=earlier.gain_to(self)), self.thumbnail)

    def share_of(self, mask: np.ndarray, landmarks: np.ndarray) -> float:
        """How much of the box around these landmarks a thumbnail's mask covers."""
        part = mask[box_around(landmarks, self.scale)]
        return np.count_nonzero(part) / max(part.size, 1)


@dataclass(frozen=True)
class FrameDifference:
    frame: Frame
    mask: np.ndarray
    blobs: np.ndarray
    is_cut: bool
    """The frame does not follow on from the last: it is the first, or another scene, size or time."""


class FrameDifferencer:
    def __init__(self) -> None:
        self._recent: deque[Frame] = deque()
        self._share = 0.0

    def sense(self, rgb: np.ndarray, time: float) -> FrameDifference:
        """Times must rise."""
        frame, recent = Frame(rgb, time), self._recent
        while len(recent) > 1 and time - recent[1].time >= _COMPARED_SECONDS:
            recent.popleft()
        if recent and recent[0].rgb.shape == rgb.shape and time - recent[-1].time < _LONGEST_STEP_SECONDS:
            mask = frame.changed(recent[0])
            lit = np.maximum(frame.samples, recent[0].samples) > _BLACK
            share = np.count_nonzero(mask) / mask.size / max(np.count_nonzero(lit) / lit.size, 0.1)
            # Even a hand that fills the view takes a few frames to get there.
            if share < min(max(_SUDDEN_CUT_SHARE, 4 * self._share), _SURE_CUT_SHARE):
                self._share = share
                recent.append(frame)
                return FrameDifference(frame, mask, blobs_in(mask, frame.scale), is_cut=False)
        self._recent, self._share = deque([frame]), 0.0
        return FrameDifference(frame, np.zeros(frame.thumbnail.shape[:2], bool), NO_BLOBS, is_cut=True)
