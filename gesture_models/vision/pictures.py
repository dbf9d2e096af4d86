"""Decoding still pictures, with Pillow."""

import math
from typing import IO

import numpy as np
import pi_heif
from PIL import Image

from gesture_models.vision.limits import checked_memory
from gesture_models.vision.media import Size, Turn, shrink

# Only its primary picture is wanted, and not the depth maps and previews that a phone adds.
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

# Measured peaks. The first of these decode straight into Pillow's four bytes, and the rest by way of copies.
_BYTES_A_PIXEL = {"JPEG": 4, "PNG": 4, "BMP": 4, "GIF": 4, "TIFF": 8, "HEIF": 9, "AVIF": 12, "WEBP": 17}
# A progressive JPEG is held whole, as two bytes for each sample, however small it is decoded.
_PROGRESSIVE_BYTES_A_SAMPLE = 2
_BAND_ROWS = 32
_ORIENTATION = 0x0112
_TURNS = {
    2: Turn(False, True, False),
    3: Turn(False, True, True),
    4: Turn(False, False, True),
    5: Turn(True, False, False),
    6: Turn(True, True, False),
    7: Turn(True, True, True),
    8: Turn(True, False, True),
}


def open_picture(file: IO[bytes]) -> Image.Image:
    """Reads only the header."""
    return Image.open(file, formats=tuple(_BYTES_A_PIXEL))


def is_animation(image: Image.Image) -> bool:
    # A phone's JPEG or HEIC, and a TIFF, can hold further pictures and are still stills.
    return image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False)


def picture_memory(image: Image.Image, name: object) -> int:
    if image.info.get("progressive"):
        samples = sum(across * down for _, across, down, _ in image.layer)  # type: ignore[attr-defined]
        densest = max(across * down for _, across, down, _ in image.layer)  # type: ignore[attr-defined]
        return checked_memory(image.size, _PROGRESSIVE_BYTES_A_SAMPLE * samples / densest + 1, name)
    return checked_memory(image.size, _BYTES_A_PIXEL.get(str(image.format), 4), name)


def decode_picture(image: Image.Image, edge: int) -> tuple[np.ndarray, Size]:
    stored = image.size
    if max(stored) >= 2 * edge:
        scale = edge / max(stored)
        is_drafted = image.draft(None, (math.ceil(stored[0] * scale), math.ceil(stored[1] * scale)))
    else:
        is_drafted = None
    image.load()
    # Some formats turn themselves upright as they load.
    size = stored if is_drafted else image.size
    turn = _TURNS.get(image.getexif().get(_ORIENTATION, 1), Turn())
    return turn.upright(shrink(_reduced(image, max(image.size) // edge), edge), size)


def opaque(image: Image.Image) -> Image.Image:
    """8-bit RGB, on white."""
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _reduced(image: Image.Image, factor: int) -> np.ndarray:
    """A band at a time, so that no second copy of a large picture is ever made."""
    if factor < 2:
        return np.asarray(opaque(image))
    rows = factor * _BAND_ROWS
    boxes = ((0, top, image.width, min(top + rows, image.height)) for top in range(0, image.height, rows))
    return np.concatenate([np.asarray(opaque(image.crop(box)).reduce(factor)) for box in boxes])
