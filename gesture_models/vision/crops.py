"""Cutting the frames and the region that a pixel model reads."""

from dataclasses import dataclass

import cv2
import numpy as np

from gesture_models.vision.media import Media

HAND_MARGIN = 1.5


@dataclass(frozen=True)
class Crop:
    """Which pixels are kept. Models with the same crop share a cache."""

    region: str
    box: tuple[float, float, float, float]
    size: int
    frames: int
    depth: bool

    def cut(self, media: Media, hand_points: np.ndarray | None = None) -> np.ndarray:
        """Frames x size x size x 3 uint8. `hand_points` are what the `hand` region must hold."""
        moments = (np.arange(self.frames) + 0.5) / self.frames * media.seconds
        frames = media.at(moments) if self.frames > 1 else [media.middle]
        return np.stack([_crop(frame, self._bounds(*media.size, hand_points), self.size) for frame in frames])

    def _bounds(self, width: int, height: int, hand_points: np.ndarray | None) -> tuple[float, ...]:
        if self.region == "center":
            edge = min(width, height)
            return (width - edge) // 2, (height - edge) // 2, edge, edge
        if self.region == "hand":
            assert hand_points is not None
            points = hand_points.reshape(-1, 2)
            low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
            reach = max(float((high - low).max()) * HAND_MARGIN, 8)
            return *((low + high - reach) / 2), reach, reach
        left, top, box_width, box_height = self.box if self.region == "box" else (0, 0, 1, 1)
        return left * width, top * height, box_width * width, box_height * height


def _crop(frame: np.ndarray, bounds: tuple[float, ...], size: int) -> np.ndarray:
    height, width = frame.shape[:2]
    left, top = min(round(bounds[0]), width - 1), min(round(bounds[1]), height - 1)
    right, bottom = max(left + max(round(bounds[2]), 1), 1), max(top + max(round(bounds[3]), 1), 1)
    part = frame[max(top, 0) : bottom, max(left, 0) : right]
    overhang = (max(-top, 0), max(bottom - height, 0), max(-left, 0), max(right - width, 0))
    if any(overhang):
        part = cv2.copyMakeBorder(part, *overhang, cv2.BORDER_REPLICATE)
    shrinks = max(part.shape[:2]) > size
    return cv2.resize(part, (size, size), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
