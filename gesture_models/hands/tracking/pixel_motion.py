"""Where and which way the pixels move: the cheap evidence that steers the hand networks."""

from collections.abc import Sequence

import cv2
import numpy as np

from gesture_models.hands.geometry import PARENTS, palm_size
from gesture_models.hands.regions import Region

_THUMBNAIL_PIXELS = 176
_CHANGE_LEVEL = 14

_SEARCH_PALMS = 7
_PIXELS_PER_PALM = 8
# Both in grey levels of mismatch, which is what they are weighed against.
_REWARD_FOR_CHANGE = 15
_COST_PER_PALM = 8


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
