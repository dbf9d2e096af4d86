"""Whether a version's stored files are the ones that it was made with. Importing this loads nothing heavy.

A version is sealed, with a tag that holds its files' hashes, when it is first found sound. Until then
its bundle is checked against its identity, and its other files only for their form.
"""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gesture_models.evaluation.records import METRICS_FILE, PROBES_FOLDER
from gesture_models.files import file_digest, read_json, value_digest
from gesture_models.runtime.bundle import SPEC_FILE, behaviour_of
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.store.lookup import BUNDLE_IN_MODEL
from gesture_models.training.outputs import FOLDS_FILE, RECIPE_FILE, SEEN_FILE, WEIGHTS_FILE

FILES_TAG = "files"
COMMANDS_TAG = "commands"
"""Every label, with its command or null."""
EVENTS_TAG = "events"
"""Only where they are not the defaults."""
SEAL_TAGS = (EVENTS_TAG, COMMANDS_TAG, FILES_TAG)
"""Written in this order, so that a seal that was cut short never passes for default events."""
RETIRED_TAG = "retired"
"""Why no alias may go to this version again."""

MODEL = "model"
BUNDLE = f"{MODEL}/{BUNDLE_IN_MODEL}"
SPEC = f"{BUNDLE}/{SPEC_FILE}"
METRICS = f"evaluation/{METRICS_FILE}"
PROBES = f"evaluation/{PROBES_FOLDER}"
FOLDS = f"training/{FOLDS_FILE}"
PARTS = (
    MODEL,
    METRICS,
    PROBES,
    FOLDS,
    *(f"training/{name}" for name in (SEEN_FILE, RECIPE_FILE, WEIGHTS_FILE)),
)
"""What an app, a contest, a rollback or a warm start reads of a version's run."""

_PROBE_ANSWERS = f"{PROBES}/answers.json"
_ALWAYS_THERE = (
    SPEC,
    f"{BUNDLE}/data_profile.json",
    f"{MODEL}/MLmodel",
    METRICS,
    _PROBE_ANSWERS,
    f"training/{SEEN_FILE}",
    f"training/{RECIPE_FILE}",
)
# MLflow writes this into a local model's folder whenever it loads the model.
_NOT_OURS = "registered_model_meta"

Tags = Mapping[str, str]


def identity(stated: Mapping[str, Any]) -> str:
    """The same for two bundles that are one version. From bundle.json as it is written."""
    return value_digest(behaviour_of(stated), *(stated[key] for key in Controls.of(stated).stated))


def seal(folder: Path) -> dict[str, str]:
    """The tags for a sound version whose run's files are in `folder`."""
    spec = read_json(folder / SPEC)
    digests = {name: file_digest(folder / name).hex() for name in files_in(folder) if name != SPEC}
    commands = {label: spec["commands"].get(label) for label in spec["labels"]}
    tags = Controls.of(spec).stated | {COMMANDS_TAG: commands, FILES_TAG: digests}
    return {key: json.dumps(tags[key]) for key in SEAL_TAGS if key in tags}


def sealed_controls(tags: Tags) -> tuple[list[str], Controls]:
    """A sealed version's labels and controls."""
    by_label = json.loads(tags[COMMANDS_TAG])
    commands = {label: command for label, command in by_label.items() if command is not None}
    events = json.loads(tags.get(EVENTS_TAG, "{}"))
    return list(by_label), Controls.of({"commands": commands, "events": events})


def files_in(folder: Path) -> list[str]:
    paths = (path for part in PARTS for path in (folder / part, *(folder / part).rglob("[!.]*")))
    return sorted(
        path.relative_to(folder).as_posix() for path in paths if path.is_file() and path.name != _NOT_OURS
    )


def damaged(folder: Path, tags: Tags) -> dict[str, str | None]:
    """The files that are missing or changed, each with its hash if that is known."""
    expected: dict[str, str | None] = dict.fromkeys(_ALWAYS_THERE)
    if is_sound(folder / _PROBE_ANSWERS, None, tags):
        expected |= {f"{PROBES}/{name}": None for name in read_json(folder / _PROBE_ANSWERS)}
    expected |= json.loads(tags[FILES_TAG]) if FILES_TAG in tags else dict.fromkeys(files_in(folder))
    if is_sound(folder / SPEC, None, tags):
        expected |= {f"{BUNDLE}/{name}": digest for name, digest in read_json(folder / SPEC)["files"].items()}
    return {name: digest for name, digest in expected.items() if not is_sound(folder / name, digest, tags)}


def is_sound(file: Path, digest: str | None, tags: Tags) -> bool:
    try:
        return file_digest(file).hex() == digest if digest else _is_well_formed(file, tags)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, zipfile.BadZipFile):
        return False


def _is_well_formed(file: Path, tags: Tags) -> bool:
    if file.name == SPEC_FILE:
        stated = read_json(file)
        own = identity(stated)
        return isinstance(stated["name"], str) and own == tags.get("identity", own)
    if file.name == METRICS_FILE:
        return bool(read_json(file)["behaviour"] == tags.get("behaviour"))
    if file.suffix == ".json":
        return isinstance(read_json(file), dict | list)
    if file.suffix in (".npz", ".whl"):
        with zipfile.ZipFile(file) as archive:
            return archive.testzip() is None
    if file.suffix == ".parquet":
        content = file.read_bytes()
        return content[:4] == content[-4:] == b"PAR1"
    return file.stat().st_size > 0
