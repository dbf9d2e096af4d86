"""How much work a picture or clip may cause. Each is checked from headers, before anything is decoded."""

from gesture_models.errors import MediaError
from gesture_models.vision.media import Size

MAX_PIXELS = 120_000_000
MAX_EDGE = 65_535
MAX_MEMORY = 512 << 20
MAX_FRAMES = 3_600
MAX_CLIP_PIXELS = 8_000_000_000

_CUT_IT = "cut it into one clip per gesture"


def checked_memory(size: Size, bytes_a_pixel: float, name: object) -> int:
    """The bytes that a decoder needs for frames of this size."""
    most = min(MAX_PIXELS, int(MAX_MEMORY / bytes_a_pixel))
    if size[0] * size[1] > most or max(size) > MAX_EDGE:
        limit = f"{MAX_EDGE:,} pixels a side" if max(size) > MAX_EDGE else f"{most / 1e6:.0f} megapixels"
        raise MediaError(name, f"{size[0]}x{size[1]} is over the limit of {limit} for its format; shrink it")
    return int(size[0] * size[1] * bytes_a_pixel)


def check_length(frames: int, size: Size, name: object) -> None:
    if not frames:
        raise MediaError(name, "holds no frames")
    if frames > MAX_FRAMES:
        raise MediaError(name, f"over the limit of {MAX_FRAMES:,} frames; {_CUT_IT}")
    if frames * size[0] * size[1] > MAX_CLIP_PIXELS:
        most = MAX_CLIP_PIXELS // (size[0] * size[1])
        raise MediaError(name, f"over the limit of {most:,} frames at {size[0]}x{size[1]}; {_CUT_IT}")
