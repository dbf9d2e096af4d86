"""Giving a version's model other commands."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gesture_models.files import read_json, value_digest, write_atomically
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep import integrity
from gesture_models.registry.upkeep.repair import sound_copy
from gesture_models.runtime.bundle import BundleError, behaviour_of, spec_text

ORIGINAL_TAG = "model_of"
"""On a version made here: the version whose model it holds."""

_RECORDS = ("evaluation", "training", "provenance", "verdicts")


def commands_of(store: TaskStore, version: str) -> dict[str, str | None]:
    """Every label with its command or None. Empty if the version is too damaged to tell."""
    if sealed := store.version(version).tags.get(integrity.COMMANDS_TAG):
        return dict(json.loads(sealed))
    with suppress(BundleError), store.artifact(version, integrity.SPEC) as file:
        if integrity.is_sound(file, None, store.version(version).tags):
            stated = read_json(file)
            return {label: stated["commands"].get(label) for label in stated["labels"]}
    return {}


def with_commands(store: TaskStore, version: str, commands: Mapping[str, str | None]) -> str:
    """The version that has this one's model and these commands, made if there is none.

    A label that `commands` lacks keeps its command, and one that it maps to None has none.
    """
    with sound_copy(store, version) as files:
        stated = read_json(files / integrity.SPEC)
        wanted = integrity.commands_for(stated["labels"], {**stated["commands"], **commands})
        if wanted == stated["commands"]:
            return version
        own = integrity.identity(behaviour_of(stated), wanted)
        if existing := store.version_with(own):
            return existing
        write_atomically(files / integrity.SPEC, spec_text(stated | {"commands": wanted}))
        tags = store.version(version).tags
        original = tags.get(ORIGINAL_TAG, version)
        tags = {
            key: value
            for key, value in tags.items()
            if key not in (integrity.FILES_TAG, integrity.COMMANDS_TAG)
        }
        tags |= {"identity": own, ORIGINAL_TAG: original}
        tags["verdict"] = f"the model of version {original}, with other commands"
        return store.add_version(_copy_of_run(store, version, wanted), files / integrity.MODEL, tags)


def _copy_of_run(store: TaskStore, version: str, commands: dict[str, str]) -> str:
    """A run holds one model: apps cache it by the run's id, and `prune` deletes the two together."""
    run = store.client.get_run(store.run_id(version))
    params = {key: value for key, value in run.data.params.items() if key.partition(".")[0] != "commands"}
    metrics = [(key, value, 0) for key, value in run.data.metrics.items() if not key.startswith("epoch/")]
    with tempfile.TemporaryDirectory() as scratch:
        records = store.download(version, _RECORDS, Path(scratch))
        return store.log_run(
            value_digest(run.info.run_id, commands),
            str(run.info.run_name),
            params | {"commands": json.dumps(commands, ensure_ascii=False)},
            metrics,
            run.data.tags | {ORIGINAL_TAG: version},
            {folder.name: [folder] for folder in records.iterdir()},
        )
