"""The blocks of params.yaml that describe data."""

import re
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, StringConstraints, ValidationInfo, field_validator, model_validator

from gesture_models.features.augment.settings import Augmentation
from gesture_models.labels import NONE, composed, plain, spelt_as
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.settings import Fraction, Settings, one_of
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.patterns import compile_pattern
from gesture_models.sources.sample import Layout, Side

Label = Annotated[str, StringConstraints(min_length=1, max_length=100)]
WIDEST_ASPECT = 5


class Checks(Settings):
    """The largest share of a source's samples that may have each fault before the run stops."""

    max_unreadable: Fraction = 0.05
    max_absent: Fraction = 0.25
    max_missing_frames: Fraction = 0.1
    max_blank: Fraction = 0.1
    max_odd_size: Fraction = 0.25
    max_copies: Fraction = 0.9
    max_two_labels: Fraction = 0.05
    max_no_hand: Fraction = 0.5
    max_crossing: Fraction = 0.4
    max_drift: Fraction = 0.9


class Source(Settings):
    kind: Annotated[str, one_of(KINDS, "kind")]
    path: str
    task: str
    labels: dict[str, Label | None] = {}
    licence: str | None = None
    weight: float = Field(1, gt=0)
    cap: PositiveInt | dict[Label, PositiveInt] | None = None
    label: Label | None = None
    pattern: str | None = None
    table: str | None = None
    aspect: float | None = None
    person: str | None = None
    fps: float | None = Field(None, gt=0, le=1000)
    mirrored: bool = False
    track_hands: bool | None = None
    immutable: bool = False
    side: Side | None = None
    people: dict[str, Side] = {}
    official_split: bool = True
    group_by: Literal["auto", "recording", "block", "file", "likeness"] = "auto"
    block_size: PositiveInt | None = None
    checks: Checks = Checks()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, given: Any) -> Any:
        """Stored params may hold `supplement`, which asked for what every source now gets."""
        return {key: given[key] for key in given if key != "supplement"} if isinstance(given, dict) else given

    @field_validator("pattern")
    @classmethod
    def _valid_pattern(cls, pattern: str | None, info: ValidationInfo) -> str | None:
        if pattern:
            compile_pattern(pattern, has_label=not info.data.get("label"))
        return pattern

    @field_validator("person")
    @classmethod
    def _in_one_form(cls, person: str | None) -> str | None:
        return person and composed(person)

    @field_validator("aspect", mode="before")
    @classmethod
    def _width_over_height(cls, given: Any) -> float | None:
        if given is None:
            return None
        number = r"([0-9]+(?:[.,][0-9]+)?)"
        if match := re.fullmatch(rf"{number}(?: *[:x\u00d7/] *{number})?", str(given).strip().lower()):
            width, height = (float(part.replace(",", ".")) for part in match.groups("1"))
            if height and 1 / WIDEST_ASPECT <= width / height <= WIDEST_ASPECT:
                return width / height
        # YAML 1.1 reads a bare 16:9 as 969, and a tool that uses it writes that back.
        raise ValueError(
            f"{given!r} is not a picture's width over its height. Give '16:9' (in quotes), 1280x720 or 1.78"
        )

    @field_validator("people")
    @classmethod
    def _any_case(cls, people: dict[str, Side]) -> dict[str, Side]:
        """`Ann` and `ann` are one person, or her pictures could land on two sides."""
        return {composed(person).casefold(): side for person, side in people.items()}

    @model_validator(mode="after")
    def _one_layout(self) -> "Source":
        if self.kind == "timed":
            if self.pattern or plain(self.label or NONE) != NONE:
                raise ValueError("a `timed` source takes a `table`, or `label: none` if it shows no gesture")
        elif (self.label or self.pattern or self.table) and self.kind != "folder":
            raise ValueError("`label`, `pattern` and `table` are for the kind `folder`")
        if self.table and (self.pattern or self.label):
            raise ValueError(f"give `{'pattern' if self.pattern else 'label'}` or `table`, not both")
        if self.aspect and self.kind not in ("keypoints", "hagrid"):
            raise ValueError("`aspect` is for the kinds `keypoints` and `hagrid`; a picture has its own")
        return self

    def layout(self, clips: bool) -> Layout:
        return Layout(clips, self.pattern, self.table, self.aspect, self.label)

    @property
    def tracks_hands(self) -> bool:
        return KINDS[self.kind].trackable if self.track_hands is None else self.track_hands

    def cap_for(self, label: str) -> int | None:
        return self.cap.get(spelt_as(label, self.cap)) if isinstance(self.cap, dict) else self.cap


class Split(Settings):
    val: float = Field(0.15, gt=0, lt=0.5)
    test: float = Field(0.15, gt=0, lt=0.5)
    seed: int = 0
    min_train_per_label: PositiveInt = 5
    min_held_out_per_label: int = Field(0, ge=0)
    folds: Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10] = 3
    """How many further models are trained to judge the labels that have few real test samples."""


class Task(Settings):
    input: Literal["stills", "clips"]
    labels: list[Label] = Field(min_length=1)
    mirror_pairs: list[tuple[Label, Label]] = []
    distinct: list[tuple[Label, Label]] = []
    """Labels that differ, although they look alike and no source shows both."""
    two_handed: list[Label] | None = None
    """The poses that take both hands. Unless this is given, their samples say which."""
    supply_negatives: bool = True
    commands: dict[Label, str] = {}
    events: EventSettings = EventSettings()
    split: Split = Split()
    augment: Augmentation = Augmentation()

    @field_validator("labels")
    @classmethod
    def _distinct_with_none(cls, labels: list[str]) -> list[str]:
        labels = labels if NONE in labels else [*labels, NONE]
        spellings: dict[str, str] = {}
        for label in labels:
            # Stored params may list a label in both Unicode forms, which nobody could tell apart.
            first = spellings.get(plain(label))
            if first is not None and (first == label or composed(first) != composed(label)):
                raise ValueError(f"{first!r} and {label!r} are the same label")
            spellings.setdefault(plain(label), label)
        return list(spellings.values())

    @field_validator("mirror_pairs", "distinct")
    @classmethod
    def _pairs_as_listed(cls, pairs: list[tuple[str, str]], info: ValidationInfo) -> list[tuple[str, str]]:
        labels = info.data.get("labels", ())
        return [(spelt_as(first, labels), spelt_as(second, labels)) for first, second in pairs]

    @field_validator("two_handed")
    @classmethod
    def _each_as_listed(cls, labels: list[str] | None, info: ValidationInfo) -> list[str] | None:
        return labels and [spelt_as(label, info.data.get("labels", ())) for label in labels]

    @field_validator("commands")
    @classmethod
    def _keys_as_listed(cls, commands: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        return {spelt_as(label, info.data.get("labels", ())): name for label, name in commands.items()}

    @field_validator("events")
    @classmethod
    def _named_as_listed(cls, events: EventSettings, info: ValidationInfo) -> EventSettings:
        labels = info.data.get("labels", ())
        return events.model_copy(
            update={
                "repeat": {spelt_as(label, labels): every for label, every in events.repeat.items()},
                "release": [spelt_as(label, labels) for label in events.release],
                "wake": events.wake and spelt_as(events.wake, labels),
            }
        )

    @model_validator(mode="after")
    def _own_labels(self) -> "Task":
        for key, named in (
            ("mirror_pairs", chain(*self.mirror_pairs)),
            ("distinct", chain(*self.distinct)),
            ("two_handed", self.two_handed or ()),
            ("commands", self.commands),
            ("events", [*self.events.repeat, *self.events.release, *filter(None, [self.events.wake])]),
        ):
            if unknown := [label for label in named if label not in self.labels]:
                raise ValueError(f"{key} names {unknown[0]!r}, which is not in labels")
        if self.clips and (self.events.repeat or self.events.release):
            raise ValueError("events: `repeat` and `release` are for poses, and this task takes clips")
        if self.two_handed and (self.clips or NONE in self.two_handed):
            raise ValueError("two_handed is for poses: not for “none”, nor for a task that takes clips")
        if self.events.wake == NONE:
            raise ValueError("events: “none” is no gesture, so it cannot wake")
        return self

    @property
    def clips(self) -> bool:
        return self.input == "clips"
