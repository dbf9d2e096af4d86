"""From decoded frames to a pixel model's input: `cut`, then augmentation if training, then `finish`."""

from dataclasses import dataclass

import cv2
import numpy as np

from gesture_models.vision import filters
from gesture_models.vision.media import Media
from gesture_models.vision.specs import InputSpec

HAND_MARGIN = 1.5
# A mask or a dark frame has no spread between its percentiles, and is left at its own contrast.
LEAST_SPREAD = 8

_FIXED_SCALES = {"unit": (0, 255), "inverted": (255, -255)}
_DEPTH_CHANNELS = {"depth": slice(0, 1), "confidence": slice(1, 2), "depth_confidence": slice(0, 2)}


@dataclass(frozen=True)
class View:
    """The part of an input spec that decides which pixels are kept. Models with one view share a cache."""

    region: str
    box: tuple[float, float, float, float]
    size: int
    frames: int
    depth: bool

    @classmethod
    def of(cls, spec: InputSpec) -> "View":
        return cls(spec.region, spec.box, spec.size, spec.frames if spec.reads_clips else 1, spec.reads_depth)

    def cut(self, media: Media, hand_points: np.ndarray | None = None) -> np.ndarray:
        """Frames x size x size x 3 uint8. `hand_points` are what the `hand` region must hold."""
        moments = (np.arange(self.frames) + 0.5) / self.frames * media.times[-1]
        picks = np.abs(media.times - moments[:, None]).argmin(axis=1)
        if self.frames == 1:
            picks[0] = len(media.frames) // 2
        bounds = self._bounds(media.middle.shape[1], media.middle.shape[0], hand_points)
        return np.stack([_crop(media.frames[index], bounds, self.size) for index in picks])

    def _bounds(self, width: int, height: int, hand_points: np.ndarray | None) -> tuple[float, ...]:
        if self.region == "center":
            side = min(width, height)
            return (width - side) // 2, (height - side) // 2, side, side
        if self.region == "hand":
            assert hand_points is not None
            points = hand_points.reshape(-1, 2)
            low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
            reach = max(float((high - low).max()) * HAND_MARGIN, 8)
            return *((low + high - reach) / 2), reach, reach
        left, top, box_width, box_height = self.box if self.region == "box" else (0, 0, 1, 1)
        return left * width, top * height, box_width * width, box_height * height


def finish(frames: np.ndarray, spec: InputSpec, out: np.ndarray | None = None) -> np.ndarray:
    """Filter and scale cut frames to float32 of `spec.pixel_shape`."""
    out = np.empty(spec.pixel_shape, np.float32) if out is None else out
    kept = _channels(frames, spec)
    low, spread = _percentiles(kept) if spec.scale == "percentile" else _FIXED_SCALES[spec.scale]
    # Whole rows at a time: NumPy is several times slower along an axis of three channels.
    rows = out.reshape(len(kept), spec.size, -1)
    np.subtract(kept.reshape(rows.shape), low, out=rows, dtype=np.float32)
    rows *= 1 / spread
    return out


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


def _channels(frames: np.ndarray, spec: InputSpec) -> np.ndarray:
    if spec.filter == "binary":
        return np.stack([filters.binary(frame) for frame in frames])[..., None]
    if spec.filter == "skin":
        return np.stack([filters.skin(frame, spec.skin_range) for frame in frames])[..., None]
    if spec.channels == "gray":
        return np.stack([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames])[..., None]
    return frames if spec.channels == "color" else frames[..., _DEPTH_CHANNELS[spec.channels]].copy()


def _percentiles(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's 5th percentiles and their distance to the 95th, repeated along a row of pixels."""
    count, height, width, channels = frames.shape
    # Bytes have 256 levels, so a histogram gives their percentiles with no sorting.
    counts = [
        cv2.calcHist([frame], [at], None, [256], [0, 256]) for frame in frames for at in range(channels)
    ]
    below = np.array(counts).reshape(count, 1, channels, 256).cumsum(axis=3)
    low, high = (
        (below >= share * height * width).argmax(axis=3).astype(np.float32) for share in (0.05, 0.95)
    )
    spread = np.where(high - low < LEAST_SPREAD, np.float32(255), high - low)
    return np.tile(low, width), np.tile(spread, width)
