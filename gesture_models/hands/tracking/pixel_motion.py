"""Where and which way the pixels of a clip move: the cheap evidence that steers the hand networks."""

from collections.abc import Sequence

import cv2
import numpy as np

from gesture_models.hands.geometry import PARENTS, palm_size
from gesture_models.hands.regions import Region

STILL_HAND_CHANGE = 0.03
"""A hand need not be read again until this share of its box has changed."""

_THUMBNAIL_PIXELS = 176
_CHANGE_LEVEL = 14

_SEARCH_PALMS = 7
_PIXELS_PER_PALM = 8
# Both in grey levels of mismatch, which is what they are weighed against.
_REWARD_FOR_CHANGE = 15
_COST_PER_PALM = 8


class PixelMotion:
    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self._frames = frames
        self._scale = thumbnail_scale(frames[0])
        small = [thumbnail(frame) for frame in frames]
        # A webcam changes its exposure when a hand comes into view, and that is not movement.
        samples = np.array([one[::6, ::6, 1].ravel() for one in small]) + 8.0
        self._gains = np.median(samples[len(frames) // 2] / samples, axis=1).tolist()
        self._thumbnails = [cv2.convertScaleAbs(s, alpha=g) for s, g in zip(small, self._gains, strict=True)]
        self.amounts = np.array([self._moving(step).mean() for step in range(len(frames))])
        """The share of the picture that moves at each step."""

    def changed(self, first: int, second: int) -> np.ndarray:
        """A thumbnail's mask of what differs between two frames."""
        return differs(self._thumbnails[first], self._thumbnails[second])

    def share_changed(self, first: int, second: int, landmarks: np.ndarray) -> float:
        """How much of the box around these landmarks differs between two frames."""
        box = box_around(landmarks, self._scale)
        before, after = self._thumbnails[first][box], self._thumbnails[second][box]
        return float(differs(before, after).mean()) if before.size else 0.0

    def busy_region(self, step: int) -> Region:
        """A view of what moves at a step whose amount is above zero."""
        rows, columns = np.nonzero(self._moving(step))
        low, high = np.percentile([columns, rows], (3, 97), axis=1) / self._scale
        least_edge = 0.3 * max(self._frames[0].shape[:2])
        return Region((low + high) / 2, max(1.4 * float((high - low).max()), least_edge))

    def shift(self, first: int, second: int, landmarks: np.ndarray) -> np.ndarray:
        frames, gains = (self._frames[first], self._frames[second]), (self._gains[first], self._gains[second])
        return hand_shift(frames, gains, landmarks)

    def _moving(self, step: int) -> np.ndarray:
        return self.changed(max(step - 1, 0), step) | self.changed(step, min(step + 1, len(self._frames) - 1))


def thumbnail_scale(frame: np.ndarray) -> float:
    return min(_THUMBNAIL_PIXELS / max(frame.shape[:2]), 1)


def thumbnail(frame: np.ndarray) -> np.ndarray:
    """Small and soft, so that sensor noise averages out."""
    height, width = frame.shape[:2]
    scale = thumbnail_scale(frame)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    if scale < 0.5:
        # Area averaging is quick only at a whole ratio. Any smoother first step would wake OpenCV's
        # threads, whose spinning costs several times the work.
        frame = cv2.resize(frame, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
    return cv2.blur(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), (3, 3))


def box_around(landmarks: np.ndarray, scale: float) -> tuple[slice, slice]:
    """The rows and columns that a hand covers in a thumbnail."""
    margin = 0.15 * np.ptp(landmarks, axis=0).max()
    corners = np.array([landmarks.min(axis=0) - margin, landmarks.max(axis=0) + margin]) * scale
    (left, top), (right, bottom) = corners.clip(0).astype(int)
    return np.s_[top : bottom + 1, left : right + 1]


def differs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    difference = cv2.absdiff(before, after)
    return np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2]) > _CHANGE_LEVEL


def hand_shift(frames: Sequence[np.ndarray], gains: Sequence[float], landmarks: np.ndarray) -> np.ndarray:
    """How far the hand with these landmarks travels from the first of two frames to the second.

    Matches the hand's own pixels, since optical flow locks onto the background once a hand moves
    half a palm in a frame.
    """
    size = _SEARCH_PALMS * _PIXELS_PER_PALM
    view = Region(landmarks.mean(axis=0), _SEARCH_PALMS * float(palm_size(landmarks)))
    before, after = (
        view.cut(frame, size, cv2.BORDER_REPLICATE) * np.float32(gain)
        for frame, gain in zip(frames, gains, strict=True)
    )
    joints = np.round((landmarks - view.center) / view.edge * size + (size - 1) / 2).astype(np.int32)
    mask = np.zeros((size, size), np.uint8)
    cv2.polylines(mask, list(np.stack([joints, joints[PARENTS]], axis=1)), False, [1], 2)
    left, top, width, height = cv2.boundingRect(mask)
    box = np.s_[top : top + height, left : left + width]
    hand = mask[box].astype(np.float32)

    squares = cv2.matchTemplate(after, before[box], cv2.TM_SQDIFF, mask=hand).clip(0)
    # A face matches a hand's colour too, but only where the hand arrives do the pixels change.
    arrivals = (np.where(differs(before, after), 1, -1) * (mask == 0)).astype(np.float32)
    change = cv2.matchTemplate(arrivals, hand, cv2.TM_CCORR) / hand.sum()
    down, right = np.indices(squares.shape) - np.array([top, left])[:, None, None]
    palms = np.hypot(right, down) / _PIXELS_PER_PALM
    cost = np.sqrt(squares / (3 * hand.sum())) - _REWARD_FOR_CHANGE * change + _COST_PER_PALM * palms
    return np.array([right.flat[cost.argmin()], down.flat[cost.argmin()]]) * view.edge / size
