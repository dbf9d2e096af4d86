"""What a user says of a task's events, and what training found out about them. A bundle carries both."""

from pydantic import Field, PositiveFloat

from gesture_models.settings import Fraction, Settings


class EventSettings(Settings):
    caution: float = Field(1, ge=0.001, le=1000)
    """Above 1, fewer false commands and more missed ones. Below it, the reverse."""
    repeat: dict[str, PositiveFloat] = {}
    """For each pose that fires again while it is held, the seconds in between."""
    release: list[str] = []
    """The poses that also give an event when they are let go."""
    wake: str | None = None
    """A gesture without which no other fires."""
    wake_seconds: float = Field(5, gt=0)


class OperatingPoint(Settings):
    """A label fires once it has had this score for this long. The counts are from validation streams."""

    score: Fraction
    seconds: float = Field(ge=0)
    missed: int = 0
    false: dict[str, int] = {}
    """By the label that fired."""


class Curve(Settings):
    """From the boldest point to the most cautious."""

    points: list[OperatingPoint] = Field(min_length=1)
    gestures: int = 0
    hours: float = 0
