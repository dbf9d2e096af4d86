"""Turned squares of a picture: where the hand networks look."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

# Fingertips move most, so a region that ignores them is steady from one pose to the next.
_STEADY_LANDMARKS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
# For more, OpenCV wakes its threads, and their spinning afterwards costs five times the work itself.
_MOST_PIXELS_A_CALL = 16_000
# A little over 9/16, so that one row covers a widescreen picture.
_HALF_TILE = 0.57


@dataclass(frozen=True)
class Region:
    center: np.ndarray
    edge: float
    angle: float = 0.0
    """Radians clockwise from the picture's up to the region's up."""

    @classmethod
    def around_palm(cls, center: np.ndarray, size: float, wrist: np.ndarray, knuckle: np.ndarray) -> "Region":
        angle = _angle_of(knuckle - wrist)
        return cls(center + _turn(angle) @ (0, -0.5 * size), 2.6 * size, angle)

    @classmethod
    def around_landmarks(cls, landmarks: np.ndarray) -> "Region":
        angle = angle_of_hand(landmarks)
        upright = landmarks[_STEADY_LANDMARKS] @ _turn(angle)
        low, high = upright.min(axis=0), upright.max(axis=0)
        center = (low + high) / 2 - (0, 0.1 * (high[1] - low[1]))
        return cls(_turn(angle) @ center, max(2 * float((high - low).max()), 1.0), angle)

    @property
    def axes(self) -> np.ndarray:
        """The rotation from the region's axes to the picture's."""
        return _turn(self.angle)

    def is_close_to(self, other: "Region", most_shift: float = 0.1, least_zoom: float = 0.75) -> bool:
        """Both limits are shares of this region's edge."""
        return bool(
            np.linalg.norm(self.center - other.center) < most_shift * self.edge
            and least_zoom < other.edge / self.edge < 1.35
            and math.cos(self.angle - other.angle) > 0.93
        )

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """Picture pixels of points that run from 0 to 1 across the region."""
        return (points - 0.5) * self.edge @ self.axes.T + self.center

    def cut(self, rgb: np.ndarray, size: int, border: int) -> np.ndarray:
        """The region, upright, as `size` x `size` pixels. `border` is OpenCV's way to fill past the edge."""
        step = self.edge / size
        # Sampling a large photo sparsely would turn its grain and fine patterns into false detail.
        oversampling = min(max(int(step), 1), 3)
        dense = size * oversampling
        linear = self.axes * step / oversampling
        # OpenCV puts a pixel's centre, not its corner, at whole coordinates.
        offset = self.center - 0.5 - linear @ np.full(2, (dense - 1) / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = np.empty((dense, dense, *rgb.shape[2:]), rgb.dtype)
        rows = max(_MOST_PIXELS_A_CALL // dense, 1)
        for top in range(0, dense, rows):
            strip, matrix = cut[top : top + rows], np.column_stack([linear, offset + top * linear[:, 1]])
            cv2.warpAffine(rgb, matrix, strip.shape[1::-1], strip, flags=flags, borderMode=border)
        return cut if dense == size else cv2.resize(cut, (size, size), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class View:
    """An upright part of a picture, as a detector is shown it."""

    center: np.ndarray
    scale: float
    """Its own pixels for each of the picture's."""
    width: int
    height: int

    @classmethod
    def of(cls, region: Region, width: int, height: int) -> "View":
        """The region's edge spans the longer side."""
        return cls(region.center, max(width, height) / region.edge, width, height)

    @property
    def region(self) -> Region:
        return Region(self.center, max(self.width, self.height) / self.scale)

    def cut(self, rgb: np.ndarray) -> np.ndarray:
        size = np.array([self.width, self.height])
        corner = np.round(self.center - size / self.scale / 2).astype(int)
        low, high = (np.clip(one, 0, rgb.shape[1::-1]) for one in (corner, corner + size / self.scale))
        (left, top), (right, bottom) = (
            np.round((one - corner) * self.scale).astype(int) for one in (low, high)
        )
        cut = np.zeros((self.height, self.width, 3), np.uint8)
        if right > left and bottom > top:
            part = rgb[low[1] : round(high[1]), low[0] : round(high[0])]
            cut[top:bottom, left:right] = _resized(part, right - left, bottom - top)
        return cut

    def to_picture(self, offsets: np.ndarray) -> np.ndarray:
        """Of offsets from the view's middle, in its own pixels."""
        return offsets / self.scale + self.center

    def holds(self, point: np.ndarray) -> bool:
        x, y = (point - self.center) * self.scale
        return bool(2 * abs(x) < self.width and 2 * abs(y) < self.height)


def whole_picture(rgb: np.ndarray, zoom_out: float = 1.0) -> Region:
    height, width = rgb.shape[:2]
    return Region(np.array([width / 2, height / 2]), zoom_out * max(width, height))


def tiles(rgb: np.ndarray, share: float = _HALF_TILE) -> list[Region]:
    """Overlapping squares that cover the picture, each a share of its length."""
    height, width = rgb.shape[:2]
    edge = share * max(width, height)

    def centers(length: int) -> list[float]:
        count = math.ceil((length - edge) / (0.8 * edge)) + 1
        return [length / 2] if length <= edge else list(np.linspace(edge / 2, length - edge / 2, count))

    return [Region(np.array([x, y]), edge) for y in centers(height) for x in centers(width)]


def angle_of_hand(landmarks: np.ndarray) -> float:
    return _angle_of((landmarks[5] + 2 * landmarks[9] + landmarks[13]) / 4 - landmarks[0])


def _resized(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    """Nearly as smooth as a mean over areas, in a fifth of the time."""
    if rgb.shape[1] < 2 * width:
        return cv2.resize(rgb, (width, height))
    return cv2.resize(cv2.resize(rgb, (2 * width, 2 * height)), (width, height), interpolation=cv2.INTER_AREA)


def _angle_of(up: np.ndarray) -> float:
    return math.atan2(up[0], -up[1])


def _turn(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])
