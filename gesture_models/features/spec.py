"""How a model sees its input. Training and serving read the same spec, which a bundle carries."""

from typing import Annotated, Literal

from pydantic import Field

from gesture_models.features.kinds import INPUT_KINDS, InputKind
from gesture_models.settings import Fraction, Settings, one_of

Channels = Literal["color", "gray", "depth", "confidence", "depth_confidence"]
Hsv = tuple[int, int, int]

APPEARANCE_SIZE = 1152
CHANNEL_COUNTS = {"color": 3, "gray": 1, "depth": 1, "confidence": 1, "depth_confidence": 2}


class InputSpec(Settings):
    """Only `reads` matters to a model that reads no pixels."""

    reads: Annotated[str, one_of(INPUT_KINDS, "kind")]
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
    def kind(self) -> InputKind:
        return INPUT_KINDS[self.reads]

    @property
    def reads_pixels(self) -> bool:
        return self.kind.pixels

    @property
    def reads_clips(self) -> bool:
        return self.kind.clips

    @property
    def reads_depth(self) -> bool:
        return self.reads_pixels and self.channels not in ("color", "gray")

    @property
    def needs_hands(self) -> bool:
        return not self.reads_pixels or self.region == "hand"

    @property
    def pixel_shape(self) -> tuple[int, ...]:
        picture = (self.size, self.size, CHANNEL_COUNTS[self.channels] if self.filter == "none" else 1)
        return (self.frames, *picture) if self.reads_clips else picture
