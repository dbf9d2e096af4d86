"""Pictures and clips: cropped, varied if training, then filtered and scaled.

That is OpenCV's work on bytes, so a bundle states it in its spec, and not in its graph.
"""

from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np

from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import MEMORY_BYTES, ModelInput, Samples, Stored
from gesture_models.features.spec import InputSpec
from gesture_models.hands.footage import Footage
from gesture_models.vision import filters
from gesture_models.vision.crops import Crop

# A mask or a dark frame has no spread between its percentiles, and is left at its own contrast.
LEAST_SPREAD = 8

_FIXED_SCALES = {"unit": (0, 255), "inverted": (255, -255)}
_DEPTH_CHANNELS = {"depth": slice(0, 1), "confidence": slice(1, 2), "depth_confidence": slice(0, 2)}


class Pixels(ModelInput):
    def __init__(self, spec: InputSpec) -> None:
        super().__init__(spec)
        self.shape = spec.pixel_shape
        self.crop = Crop(
            spec.region, spec.box, spec.size, spec.frames if spec.reads_clips else 1, spec.reads_depth
        )
        self.crops = (self.crop,)

    def read(self, footage: Footage) -> np.ndarray:
        regions: list[np.ndarray | None] = [None]
        if self.spec.needs_hands and self.spec.reads_clips:
            regions = [footage.places()]
        elif self.spec.needs_hands:
            regions = [hand.landmarks for hand in footage.hands]
        media = footage.depth if self.spec.reads_depth else footage.media
        return np.stack([finish(self.crop.cut(media, points), self.spec) for points in regions])

    def samples(self, stored: Stored) -> Samples:
        fits_in_memory = len(stored.labels) * self.crop.frames * self.crop.size**2 * 3 <= MEMORY_BYTES
        frames = lru_cache(None if fits_in_memory else 0)(lambda pick: stored.frames(pick, self.crop))

        def finished(samples: Iterable[np.ndarray], count: int) -> np.ndarray:
            batch = np.empty((count, *self.shape), np.float32)
            for sample, target in zip(samples, batch, strict=True):
                finish(sample, self.spec, target)
            return batch

        def varied(
            picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
        ) -> np.ndarray:
            # Albumentations takes most of a second to import, and an app does not have it.
            from gesture_models.features.augment.frames import vary_frames

            settings = settings.model_copy(update={"light": 0}) if self.spec.reads_depth else settings
            pairs = zip(picks, mirror, strict=True)
            return finished(
                (vary_frames(frames(pick), bool(flip), settings, rng) for pick, flip in pairs), len(picks)
            )

        return Samples(lambda picks: finished(map(frames, picks), len(picks)), varied)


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
