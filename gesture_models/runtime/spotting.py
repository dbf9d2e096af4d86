"""What a stream hands to the spotter of each model, and gets back."""

from dataclasses import dataclass
from typing import Protocol

from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.vision.changes import Change
from gesture_models.vision.live import LiveTracker, Step
from gesture_models.vision.scene import Scene


@dataclass(frozen=True)
class Moment:
    scene: Scene
    """The frame, and the hands in it."""
    change: Change
    step: Step
    tracker: LiveTracker | None


@dataclass(frozen=True)
class Spotted:
    answers: list[Answer]
    """How things look at this moment."""
    fired: list[Answer]
    """The gestures that this moment completes."""


class Spotter(Protocol):
    """Turns one task's moments into one firing for each gesture. The model may differ from call to call."""

    def spot(self, model: Model, moment: Moment) -> Spotted: ...

    def finish(self, model: Model) -> list[Answer]:
        """What fires because no further frame will come."""
        ...
