"""The `augment` block of a task. Importing this loads no numerical library."""

from pydantic import Field

from gesture_models.settings import Fraction, Settings


class Augmentation(Settings):
    """Each strength is a limit, and 0 turns that change off."""

    mirror: bool = True
    rotate: float = Field(15, ge=0, le=180)
    crop: float = Field(0.1, ge=0, le=0.5)
    zoom: float = Field(0.1, ge=0, le=0.5)
    distort: float = Field(0.1, ge=0, le=0.5)
    light: float = Field(0.25, ge=0, le=0.9)
    rehearse: Fraction = 0.7
    """How often `track_net` gets a fresh skeleton act in place of a rendered clip."""
    seed: int = Field(0, ge=0)
