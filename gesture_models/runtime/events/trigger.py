"""What a stream hands to the trigger of each model, and gets back."""

from dataclasses import dataclass
from typing import Protocol

from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.differences import FrameDifference
from gesture_models.hands.tracking.live_tracker import LiveTracker, TrackedFrame
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model


@dataclass(frozen=True)
class TriggerInput:
    footage: Footage
    """The frame, and the hands in it."""
    change: FrameDifference
    step: TrackedFrame
    tracker: LiveTracker | None


@dataclass(frozen=True)
class TriggerOutput:
    answers: list[Answer]
    """How things look now."""
    fired: list[Answer]
    """The gestures that this frame completes."""


class Trigger(Protocol):
    """Turns one task's frames into one firing for each gesture. The model may differ from call to call."""

    def update(self, model: Model, given: TriggerInput) -> TriggerOutput: ...

    def finish(self, model: Model) -> list[Answer]:
        """What fires because no further frame will come."""
        ...
