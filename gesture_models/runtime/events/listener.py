"""A tracker's steps in, and firings out: live in a stream, and from the cache when a model is judged."""

from collections.abc import Sequence

from gesture_models.errors import GestureError
from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.steps import Step
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.events.curve import chosen_level, curve_of
from gesture_models.runtime.events.holds import Rule
from gesture_models.runtime.events.readers import Reader, Shown, reader_for
from gesture_models.runtime.events.trigger import Firing, Trigger
from gesture_models.runtime.model import Model


class Listener:
    """Each model fires at its chosen point, or there is a trigger for each of several lists of `levels`."""

    def __init__(self, levels: Sequence[Sequence[int] | None] = (None,)) -> None:
        self._levels = levels
        self._triggers = [Trigger() for _ in levels]
        self._rules: list[dict[str, Rule]] = []
        self._readers: dict[Model, Reader] = {}
        self._last: Step | None = None
        self._shown: dict[str, list[Shown]] = {}

    def use(self, models: Sequence[Model]) -> None:
        """The models may change between any two steps."""
        specs = [model.bundle.spec for model in models]
        for index, spec in enumerate(specs):
            if spec.input.reads_depth:
                raise GestureError(f"The {spec.task} model reads depth maps, and a stream has only colour")
            if any(spec.task == other.task for other in specs[:index]):
                raise GestureError(f"A stream takes one model for each task, and got two for {spec.task}")
        self._readers = {model: self._readers.get(model) or reader_for(model) for model in models}
        self._rules = [
            {
                spec.task: Rule(spec, curve_of(spec).points[level])
                for spec, level in zip(specs, levels or map(chosen_level, specs), strict=True)
            }
            for levels in self._levels
        ]

    def hear(self, step: Step, frame: Footage) -> list[list[Firing]]:
        """For each level."""
        cut_short = self._ended() if step.is_cut else [[] for _ in self._triggers]
        self._last = step
        for reader in self._readers.values():
            reader.add(step, frame)
        return [
            earlier + trigger.update(step, rules, self._read(trigger))
            for earlier, trigger, rules in zip(cut_short, self._triggers, self._rules, strict=True)
        ]

    def finish(self) -> list[list[Firing]]:
        """What fires because no further step will come."""
        return [own + one.let_all_go() for own, one in zip(self._ended(), self._triggers, strict=True)]

    def answers(self, model: Model) -> list[Answer]:
        """How things looked to a model at the last step."""
        return [shown.answer for shown in self._shown[model.bundle.spec.task]]

    def _ended(self) -> list[list[Firing]]:
        return [
            trigger.update(self._last, rules, self._read(trigger, is_over=True)) if self._last else []
            for trigger, rules in zip(self._triggers, self._rules, strict=True)
        ]

    def _read(self, trigger: Trigger, is_over: bool = False) -> dict[str, list[Shown]]:
        spent = trigger.spent
        self._shown = {
            model.bundle.spec.task: one.shown(spent, is_over) for model, one in self._readers.items()
        }
        return self._shown
