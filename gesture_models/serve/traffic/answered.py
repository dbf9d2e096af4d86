"""An input that has had its answer, in a form that a second model can read for next to nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gesture_models.hands.footage import Footage
from gesture_models.hands.searching.findings import LEAST_PRESENCE
from gesture_models.runtime.bundle import MODEL_FILE
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model

Via = Literal["upload", "stream"]


@dataclass(frozen=True)
class Answered:
    task: str
    via: Via
    model: Model
    footage: Footage
    answers: Callable[[], list[Answer]]
    """The model's own. There are none if it needs a hand and saw none."""

    @classmethod
    def of_frame(cls, task: str, model: Model, frame: Footage) -> "Answered":
        """With the hands that the stream's tracker holds, and that a model of stills is asked about."""
        footage = Footage(lambda: frame.media, model.finder)
        footage.hands = [hand for hand in frame.hands if hand.presence >= LEAST_PRESENCE]
        footage.is_settled = True
        return cls(task, "stream", model, footage, lambda: model.answers(footage))

    def answers_of(self, other: Model) -> list[Answer]:
        """What the other model would have answered, had it been asked alone."""
        is_shared = _hand_finding(other) in (None, _hand_finding(self.model))
        footage = self.footage.afresh() if is_shared else other.footage(self.footage.media)
        return other.answers(footage)


def _hand_finding(model: Model) -> object:
    spec = model.bundle.spec
    networks = {name: digest for name, digest in spec.files.items() if name != MODEL_FILE}
    return (spec.tracker, networks) if spec.input.needs_hands else None
