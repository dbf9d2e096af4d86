"""Giving a version's model other commands or events."""

import json
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import read_json, value_digest, write_atomically
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep import integrity
from gesture_models.registry.upkeep.repair import sound_copy
from gesture_models.runtime.bundle import BundleError, spec_text
from gesture_models.runtime.controls import CONTROL_KEYS, Controls

ORIGINAL_TAG = "model_of"
"""On a version made here: the version whose model it holds."""

_RECORDS = ("evaluation", "training", "provenance", "verdicts")


class NoWakeGestureError(GestureError):
    """The model could never wake. With the setting its apps would be deaf, and without it ungated."""


def controls_of(store: TaskStore, version: str) -> tuple[list[str], Controls] | None:
    """Its labels and its controls. None if the version is too damaged to tell."""
    tags = store.version(version).tags
    if integrity.COMMANDS_TAG in tags:
        return integrity.sealed_controls(tags)
    with suppress(BundleError), store.artifact(version, integrity.SPEC) as file:
        if integrity.is_sound(file, None, tags):
            stated = read_json(file)
            return stated["labels"], Controls.of(stated)
    return None


def changes_between(store: TaskStore, one: str, other: str) -> str:
    """What two versions of one model differ in, in words."""
    first, second = controls_of(store, one), controls_of(store, other)
    return (first and second and first[1].changes_from(second[1])) or "commands"


def with_controls(
    store: TaskStore, version: str, controls: Controls, speaking_for: Collection[str] | None = None
) -> str:
    """The version that has this one's model and these controls, made if there is none.

    If they are `speaking_for` only some labels, the model's others keep what they have.
    """
    with sound_copy(store, version) as files:
        stated = read_json(files / integrity.SPEC)
        if not controls.can_wake(stated["labels"]):
            wake = controls.events.wake
            raise NoWakeGestureError(
                f"Version {version} of {store.task} has no label for the wake gesture {wake!r}"
            )
        had = Controls.of(stated)
        wanted = (controls if speaking_for is None else controls.over(had, speaking_for)).written_into(stated)
        if not (changes := Controls.of(wanted).changes_from(had)):
            return version
        if existing := store.version_with(own := integrity.identity(wanted)):
            return existing
        write_atomically(files / integrity.SPEC, spec_text(wanted))
        tags = store.version(version).tags
        original = tags.get(ORIGINAL_TAG, version)
        tags = {key: value for key, value in tags.items() if key not in integrity.SEAL_TAGS}
        tags |= {"identity": own, ORIGINAL_TAG: original}
        tags["verdict"] = f"the model of version {original}, with new {changes}"
        run_id = _copy_of_run(store, version, Controls.of(wanted))
        return store.add_version(run_id, files / integrity.MODEL, tags)


def _copy_of_run(store: TaskStore, version: str, controls: Controls) -> str:
    """A run holds one model: apps cache it by the run's id, and `prune` deletes the two together."""
    run, stated = store.client.get_run(store.run_id(version)), controls.stated
    params = {
        key: value for key, value in run.data.params.items() if key.partition(".")[0] not in CONTROL_KEYS
    }
    metrics = [(key, value, 0) for key, value in run.data.metrics.items() if not key.startswith("epoch/")]
    with tempfile.TemporaryDirectory() as scratch:
        records = store.download(version, _RECORDS, Path(scratch))
        return store.log_run(
            value_digest(run.info.run_id, *stated.values()),
            str(run.info.run_name),
            params | {key: json.dumps(value, ensure_ascii=False) for key, value in stated.items()},
            metrics,
            run.data.tags | {ORIGINAL_TAG: version},
            {folder.name: [folder] for folder in records.iterdir()},
            run.inputs.dataset_inputs if run.inputs else (),
            (run.info.end_time - run.info.start_time) / 1000,
        )
