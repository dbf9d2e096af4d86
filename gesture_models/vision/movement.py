"""Where and which way the pixels of a clip move: the cheap evidence that steers the hand networks."""

from collections.abc import Sequence

import cv2
import numpy as np

from gesture_models.vision.regions import Region

_THUMBNAIL_PIXELS = 176
_CHANGE_LEVEL = 14
_FLOW_PIXELS = 64


class Movement:
    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self._frames = frames
        height, width = frames[0].shape[:2]
        self._scale = min(_THUMBNAIL_PIXELS / max(width, height), 1)
        size = (max(round(width * self._scale), 1), max(round(height * self._scale), 1))
        self._thumbnails = [
            cv2.blur(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), (3, 3)) for frame in frames
        ]
        self.amounts = np.array([self._moving(step).mean() for step in range(len(frames))])
        """The share of the picture that moves at each step."""
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(0)
        self._flow.setVariationalRefinementIterations(0)

    def changed(self, first: int, second: int) -> np.ndarray:
        """A thumbnail's mask of what differs between two frames."""
        return _differs(self._thumbnails[first], self._thumbnails[second])

    def share_changed(self, first: int, second: int, landmarks: np.ndarray) -> float:
        """How much of the box around these landmarks differs between two frames."""
        margin = 0.15 * np.ptp(landmarks, axis=0).max()
        corners = np.array([landmarks.min(axis=0) - margin, landmarks.max(axis=0) + margin]) * self._scale
        (left, top), (right, bottom) = corners.clip(0).astype(int)
        before, after = (
            self._thumbnails[step][top : bottom + 1, left : right + 1] for step in (first, second)
        )
        return float(_differs(before, after).mean()) if before.size else 0.0

    def _moving(self, step: int) -> np.ndarray:
        return self.changed(max(step - 1, 0), step) | self.changed(step, min(step + 1, len(self._frames) - 1))

    def busy_region(self, step: int) -> Region:
        """A view of what moves at a step whose amount is above zero."""
        rows, columns = np.nonzero(self._moving(step))
        low, high = np.percentile([columns, rows], (3, 97), axis=1) / self._scale
        least_side = 0.3 * max(self._frames[0].shape[:2])
        return Region((low + high) / 2, max(1.4 * float((high - low).max()), least_side))

    def shift(self, first: int, second: int, landmarks: np.ndarray) -> np.ndarray:
        """How far the pixels under these landmarks travel from one frame to another."""
        view = Region(landmarks.mean(axis=0), max(3 * float(np.ptp(landmarks, axis=0).max()), 8))
        before, after = (
            view.cut(self._frames[step], _FLOW_PIXELS, cv2.BORDER_REPLICATE) for step in (first, second)
        )
        flow = self._flow.calc(*(cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY) for cut in (before, after)), None)
        middle = np.s_[_FLOW_PIXELS // 3 : -_FLOW_PIXELS // 3, _FLOW_PIXELS // 3 : -_FLOW_PIXELS // 3]
        moving = flow[middle][_differs(before[middle], after[middle])]
        if len(moving) < 0.1 * flow[middle][..., 0].size:
            return np.zeros(2)
        # Background shows through a blurred hand and holds the flow back, so trust the faster half.
        speeds = np.linalg.norm(moving, axis=1)
        return np.median(moving[speeds >= np.median(speeds)], axis=0) * view.side / _FLOW_PIXELS


def _differs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    difference = cv2.absdiff(before, after)
    return np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2]) > _CHANGE_LEVEL
