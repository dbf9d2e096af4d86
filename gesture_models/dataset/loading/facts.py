"""What the checks need to know of a picture or clip, measured once when it is decoded."""

from typing import Any

import cv2
import numpy as np

from gesture_models.vision.media import Media

PRINT_BYTES = 1024
BLANK_RANGE = 4


def measure(media: Media) -> dict[str, Any]:
    grays = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame, _ in media)
    small = np.stack([cv2.resize(gray, (32, 32), interpolation=cv2.INTER_AREA) for gray in grays])
    return {
        "width": media.original_size[0],
        "height": media.original_size[1],
        "frames": len(small),
        "blank_share": float((np.ptp(small, axis=(1, 2)) < BLANK_RANGE).mean()),
        "brightness": float(small.mean()),
        "contrast": float(small.std()),
        "print": _print(small).hex(),
    }


def _print(small: np.ndarray) -> bytes:
    """A thumbnail with its light evened out, which resizing and re-encoding barely change.

    A perceptual hash is too coarse here: two poses in one room differ in a few percent of the pixels.
    """
    if len(small) > 1:
        moments = small[((np.arange(4) + 0.5) / 4 * len(small)).astype(int)]
        small = moments.reshape(4, 16, 2, 16, 2).mean(axis=(2, 4))
    evened = (small - small.mean()) / max(float(small.std()), 16) * 40 + 128
    return np.clip(evened.round(), 0, 255).astype(np.uint8).tobytes()
