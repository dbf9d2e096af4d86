"""What an app does with a model: its task's `commands` and `events`. They are no part of the model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gesture_models.labels import spelt_as
from gesture_models.runtime.events.settings import EventSettings

CONTROL_KEYS = ("commands", "events")


@dataclass(frozen=True)
class Controls:
    commands: Mapping[str, str] = field(default_factory=dict)
    events: EventSettings = field(default_factory=EventSettings)

    @classmethod
    def of(cls, stated: Mapping[str, Any]) -> "Controls":
        """From a bundle.json, or a task's block in params.yaml."""
        commands = {str(label): str(name) for label, name in stated.get("commands", {}).items()}
        return cls(commands, EventSettings.model_validate(stated.get("events", {})))

    @property
    def stated(self) -> dict[str, Any]:
        """Default events are left out, as in the bundles from before there were any."""
        events = {} if self.events == EventSettings() else {"events": self.events.model_dump(mode="json")}
        return {"commands": dict(self.commands), **events}

    def written_into(self, spec: Mapping[str, Any]) -> dict[str, Any]:
        """A bundle.json with these controls, and all else as it is written."""
        rest = {key: spec[key] for key in spec if key != "events"}
        return rest | self.for_labels(spec["labels"]).stated

    def for_labels(self, labels: Sequence[str]) -> "Controls":
        """In a model's spelling and order. A wake gesture that it lacks stays, or no app would be gated."""

        def own(by_label: Mapping[str, Any]) -> dict[str, Any]:
            return {one: by_label[key] for one in labels if (key := spelt_as(one, by_label)) in by_label}

        events = {
            "repeat": own(self.events.repeat),
            "release": list(own(dict.fromkeys(self.events.release))),
            "wake": self.events.wake and spelt_as(self.events.wake, labels),
        }
        return Controls(own(self.commands), self.events.model_copy(update=events))

    def over(self, older: "Controls", labels: Collection[str]) -> "Controls":
        """These controls speak for `labels`. Any other label keeps what it has in `older`."""
        named = (*older.commands, *older.events.repeat, *older.events.release)
        kept = older.for_labels([one for one in named if spelt_as(one, labels) not in labels])
        events = {
            "repeat": kept.events.repeat | self.events.repeat,
            "release": kept.events.release + self.events.release,
        }
        return Controls({**kept.commands, **self.commands}, self.events.model_copy(update=events))

    def can_wake(self, labels: Collection[str]) -> bool:
        return not self.events.wake or spelt_as(self.events.wake, labels) in labels

    def changes_from(self, other: "Controls") -> str:
        return " and ".join(key for key in CONTROL_KEYS if getattr(self, key) != getattr(other, key))
