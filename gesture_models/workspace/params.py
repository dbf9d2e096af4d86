"""params.yaml, typed. Every error names its key."""

from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, PositiveInt, ValidationError, field_validator, model_validator

from gesture_models.dataset.settings import Source, Task
from gesture_models.errors import GestureError
from gesture_models.hands.settings import TrackerSpec
from gesture_models.labels import plain, spelt_as
from gesture_models.paths import Workspace
from gesture_models.settings import Settings, explain, read_yaml
from gesture_models.sources.kinds import KINDS
from gesture_models.training.recipe import Recipe


def checked_name(name: str) -> str:
    """Names become parts of stage commands, paths and registry queries."""
    if not (name.isascii() and name.replace("_", "").replace("-", "").isalnum() and name[0].isalpha()):
        raise ValueError(f"{name!r} must start with a letter, and hold only letters, digits, _ and -")
    return name


Name = Annotated[str, Field(max_length=60), AfterValidator(checked_name)]


class StarterSet(Settings):
    people: int = Field(ge=1, le=1000)
    takes: int = Field(ge=1, le=1000)
    seed: int = Field(0, ge=0)


class Flows(Settings):
    parallel: PositiveInt | None = None
    retries: int = Field(2, ge=0)
    retry_seconds: float = Field(30, ge=0)
    ray_address: str | None = None
    notify_block: str | None = None


class Schedule(Settings):
    cron: str = "0 3 * * *"
    timezone: str = "UTC"
    candidates: list[str] | None = None
    budget_minutes: float | None = Field(None, gt=0)
    warm_start: bool = False
    prune_after_days: float | None = Field(None, ge=0)

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        """Programs disagree on what a sixth means. `gestures schedule` has Prefect read the fields."""
        if len(cron.split()) != (1 if cron.startswith("@") else 5):
            raise ValueError(
                f"{cron!r} is not a cron expression of five fields (minute, hour, day, month, weekday), "
                "or a name such as @daily"
            )
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except KeyError as error:
            raise ValueError(f"unknown time zone {name!r}; use a name such as Europe/Paris") from error


class Params(Settings):
    tasks: dict[Name, Task] = Field(min_length=1)
    sources: dict[Name, Source]
    models: dict[Name, Recipe]
    starter: dict[Name, StarterSet]
    tracker: TrackerSpec
    hand_networks: str | None = None
    flows: Flows = Flows()
    schedule: Schedule = Schedule()

    @model_validator(mode="after")
    def _consistent(self) -> "Params":
        if unknown := set(self.starter) - {"poses", "motions"}:
            raise ValueError(f"starter.{min(unknown)}: unknown key; the sets are poses and motions")
        for key, items in (("sources", self.sources), ("models", self.models)):
            for name, item in items.items():
                if item.task not in self.tasks:
                    raise ValueError(
                        f"{key}.{name}.task: {item.task!r} is not one of {', '.join(self.tasks)}"
                    )
            if lacking := set(self.tasks) - {item.task for item in items.values()}:
                raise ValueError(f"tasks.{min(lacking)}: none of the {key} names this task")
        for name, source in self.sources.items():
            self._check_source(name, source, self.tasks[source.task])
        for name, model in self.models.items():
            if model.spec.reads_clips != (task := self.tasks[model.task]).clips:
                raise ValueError(f"models.{name}.architecture: {model.architecture} cannot read {task.input}")
        if unknown := set(self.schedule.candidates or ()) - set(self.models):
            raise ValueError(f"schedule.candidates: {min(unknown)!r} is not one of the models")
        return self

    @staticmethod
    def _check_source(name: str, source: Source, task: Task) -> None:
        if KINDS[source.kind].clips not in (None, task.clips):
            raise ValueError(
                f"sources.{name}.kind: {source.kind} holds no {task.input}, as {source.task} needs"
            )
        named = {f"labels.{label}": target for label, target in source.labels.items()}
        named |= {f"cap.{label}": label for label in source.cap} if isinstance(source.cap, dict) else {}
        for key, label in named.items():
            if label is not None and spelt_as(label, task.labels) not in task.labels:
                raise ValueError(f"sources.{name}.{key}: {label!r} is not in tasks.{source.task}.labels")

    def sources_of(self, task: str) -> dict[str, Source]:
        return {name: source for name, source in self.sources.items() if source.task == task}

    def starter_sources(self, workspace: Workspace) -> list[str]:
        """Those that the render stage makes, whose labels are beyond doubt."""
        paths = {name: workspace.source_path(source.path) for name, source in self.sources.items()}
        return [name for name, path in paths.items() if path.is_relative_to(workspace.starter)]

    def label_named(self, task: str, given: str) -> str:
        """As the task spells it."""
        labels = {plain(label): label for label in self.tasks[task].labels}
        if plain(given) not in labels:
            raise GestureError(f"{task} has no label {given!r}, only {', '.join(labels.values())}")
        return labels[plain(given)]

    def models_of(self, task: str) -> dict[str, Recipe]:
        return {name: model for name, model in self.models.items() if model.task == task}


def parse_params(content: Any, file: Path) -> Params:
    try:
        return Params.model_validate(content)
    except ValidationError as error:
        raise explain(error, file) from error


def load_params(file: Path) -> Params:
    return parse_params(read_yaml(file), file)
