"""Senz3D's depth and confidence maps, as a picture that can be cut and augmented like any other."""

from pathlib import Path

import numpy as np

from gesture_models.errors import MediaError
from gesture_models.vision.filenames import depth_files
from gesture_models.vision.media import Media

WIDTH, HEIGHT = 320, 240
INVALID_FROM_MM = 32_000
# The hand is the nearest surface, and the body starts about this far behind it.
SPAN_MM = 400
FULL_CONFIDENCE = 4_000


def read_depth(color_file: Path) -> Media:
    """The maps beside `color_file`: channel 0 is nearness and channel 1 confidence."""
    names = depth_files(color_file.name)
    if names is None:
        raise MediaError(color_file, "a depth model needs N-color.png beside N-depth.bin and N-conf.bin")
    depth, confidence = (_read_map(color_file.with_name(name)) for name in names)
    valid = (depth > 0) & (depth < INVALID_FROM_MM)
    picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    if valid.any():
        nearest = np.percentile(depth[valid], 1)
        picture[..., 0] = valid * 255 * np.clip(1 - (depth - nearest) / SPAN_MM, 0, 1)
        picture[..., 1] = valid * 255 * np.sqrt(np.clip(confidence / FULL_CONFIDENCE, 0, 1))
    return Media.of([picture])


def _read_map(path: Path) -> np.ndarray:
    if not path.is_file():
        raise MediaError(path, "no such file")
    if (size := path.stat().st_size) != WIDTH * HEIGHT * 2:
        raise MediaError(path, f"{path.name} has {size:,} bytes, not {WIDTH}x{HEIGHT} 16-bit values")
    return np.fromfile(path, "<u2").reshape(HEIGHT, WIDTH).astype(np.float32)
