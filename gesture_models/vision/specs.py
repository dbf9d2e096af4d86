"""How a model sees its input. Training and serving read the same spec, which a bundle carries."""

from typing import Annotated, Literal

from pydantic import Field

from gesture_models.settings import Settings

Reads = Literal["picture", "clip", "landmarks", "fingers", "fusion", "track", "trail"]
Channels = Literal["color", "gray", "depth", "confidence", "depth_confidence"]
Fraction = Annotated[float, Field(ge=0, le=1)]
Hsv = tuple[int, int, int]

APPEARANCE_SIZE = 1152
CHANNEL_COUNTS = {"color": 3, "gray": 1, "depth": 1, "confidence": 1, "depth_confidence": 2}


class InputSpec(Settings):
    """Only `reads` matters to a model that reads no pixels."""

    reads: Reads
    region: Literal["frame", "center", "hand", "box"] = "frame"
    box: tuple[Fraction, Fraction, Fraction, Fraction] = (0, 0, 1, 1)
    size: int = Field(128, ge=8, le=1024)
    frames: int = Field(1, ge=1, le=256)
    channels: Channels = "color"
    filter: Literal["none", "binary", "skin"] = "none"
    skin_range: tuple[Hsv, Hsv] = ((170, 40, 40), (20, 255, 255))
    """OpenCV's HSV, with hues to 179. Skin lies on both sides of red, so these hues run on through 0."""
    scale: Literal["unit", "inverted", "percentile"] = "unit"

    @property
    def reads_pixels(self) -> bool:
        return self.reads in ("picture", "clip")

    @property
    def reads_clips(self) -> bool:
        return self.reads in ("clip", "track", "trail")

    @property
    def reads_depth(self) -> bool:
        return self.reads_pixels and self.channels not in ("color", "gray")

    @property
    def needs_hands(self) -> bool:
        return not self.reads_pixels or self.region == "hand"

    @property
    def wraps_hues(self) -> bool:
        return self.filter == "skin" and self.skin_range[0][0] > self.skin_range[1][0]

    @property
    def pixel_shape(self) -> tuple[int, ...]:
        picture = (self.size, self.size, CHANNEL_COUNTS[self.channels] if self.filter == "none" else 1)
        return (self.frames, *picture) if self.reads_clips else picture


class TrackerSpec(Settings):
    max_hands: int = Field(2, ge=1, le=8)
    second_look: bool = True
