"""A bundle: one model as plain data. bundle.json describes it, and holds a hash of every other file."""

import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import not_
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic_core import to_json

from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.files import file_digest, read_json, value_digest, write_atomically
from gesture_models.hands.settings import TrackerSpec
from gesture_models.runtime.controls import CONTROL_KEYS, Controls
from gesture_models.runtime.events.settings import Curve, EventSettings
from gesture_models.settings import Settings, explain

FORMAT_VERSION = 3
# Before this, a graph took features and not inputs.
FIRST_FORMAT_WITH_FEATURES = 3
SPEC_FILE = "bundle.json"
MODEL_FILE = "model.onnx"
NETWORKS_FOLDER = "hand_networks"


class BundleError(GestureError):
    """The bundle itself is at fault, not the way to it."""


class BundleSpec(Settings):
    format_version: int = 1
    task: str
    name: str
    architecture: str
    labels: list[str]
    input: InputSpec
    tracker: TrackerSpec = TrackerSpec()
    thresholds: dict[str, float] = {}
    """The score below which a label gives way to `none`."""
    usual_score: float = 0
    """What nine in ten of its right poses reach. One that is less sure is held for longer before it fires."""
    # Left out where empty, so that a model of one-handed poses keeps its `behaviour`.
    two_handed: list[str] = Field([], exclude_if=not_)
    """The labels that its samples showed with both hands."""
    need_both: list[str] = Field([], exclude_if=not_)
    """Those that it never answers for one hand alone."""
    trigger: Curve | None = None
    commands: dict[str, str] = {}
    events: EventSettings = EventSettings()
    files: dict[str, str] = {}

    @property
    def read_in_pairs(self) -> list[str]:
        return self.two_handed if self.input.kind.pairs else []

    @property
    def read_by_halves(self) -> list[str]:
        """The two-handed labels of which it sees only one hand."""
        return self.two_handed if self.input.needs_hands and not self.input.kind.pairs else []

    def for_app(self, commands: Mapping[str, str], events: EventSettings) -> "BundleSpec":
        """With its task's settings, which a bundle gets when it is registered."""
        return self.model_copy(update=vars(Controls(commands, events).for_labels(self.labels)))

    def awake(self) -> "BundleSpec":
        """As it is judged. No test clip begins with the wake gesture, so every one would be missed."""
        return self.model_copy(update={"events": self.events.model_copy(update={"wake": None})})


def spec_text(spec: BundleSpec | Mapping[str, Any]) -> bytes:
    return to_json(spec, indent=2) + b"\n"


def behaviour_of(stated: Mapping[str, Any]) -> str:
    """From bundle.json as it is written, so that a setting added by a later release changes no bundle's."""
    return value_digest(
        to_json({key: stated[key] for key in stated if key not in ("name", *CONTROL_KEYS)}).decode()
    )


@dataclass(frozen=True)
class Bundle:
    folder: Path
    spec: BundleSpec

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        spec_file = folder / SPEC_FILE
        try:
            stated = json.loads(spec_file.read_bytes())
            if (version := stated["format_version"]) > FORMAT_VERSION:
                raise GestureError(f"{spec_file}: format {version} needs a newer gesture-models")
            spec = BundleSpec.model_validate(stated)
            for name, digest in spec.files.items():
                if file_digest(folder / name).hex() != digest:
                    raise BundleError(f"{folder / name}: damaged (its hash is not the one in {SPEC_FILE})")
        except OSError as error:
            raise BundleError(f"{error.filename}: {error.strerror}") from error
        except ValidationError as error:
            raise BundleError(str(explain(error, spec_file))) from error
        except (ValueError, KeyError, TypeError) as error:
            raise BundleError(f"{spec_file}: not a bundle description ({error})") from error
        return cls(folder, spec)

    @classmethod
    def write(cls, folder: Path, spec: BundleSpec, model: bytes, networks: Iterable[Path] = ()) -> "Bundle":
        contents = {MODEL_FILE: model} | {
            f"{NETWORKS_FOLDER}/{file.name}": file.read_bytes() for file in networks
        }
        for name, content in contents.items():
            write_atomically(folder / name, content)
        return cls(folder, spec).amended(
            format_version=FORMAT_VERSION,
            files={name: file_digest(folder / name).hex() for name in contents},
        )

    def amended(self, **changes: object) -> "Bundle":
        spec = self.spec.model_copy(update=changes)
        write_atomically(self.folder / SPEC_FILE, spec_text(spec))
        return Bundle(self.folder, spec)

    def with_max_hands(self, max_hands: int | None) -> "Bundle":
        """As one app runs it. Nothing is written, and None keeps the number that it was trained with."""
        if max_hands is None:
            return self
        try:
            tracker = TrackerSpec.model_validate(self.spec.tracker.model_dump() | {"max_hands": max_hands})
        except ValidationError as error:
            raise GestureError(f"max_hands is {max_hands!r}: {error.errors()[0]['msg']}") from error
        return Bundle(self.folder, self.spec.model_copy(update={"tracker": tracker}))

    def copy_to(self, folder: Path) -> "Bundle":
        # Not the permissions: DVC may have left these files read-only.
        shutil.copytree(self.folder, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        return Bundle(folder, self.spec)

    @property
    def behaviour(self) -> str:
        """The same for two bundles that give the same labels and scores."""
        return behaviour_of(read_json(self.folder / SPEC_FILE))

    @property
    def megabytes(self) -> float:
        return sum((self.folder / name).stat().st_size for name in self.spec.files) / 1e6
