"""What `forget` cannot reach, and files of the user's own that may still hold the person."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from gesture_models.dataset.forgetting.person import Person
from gesture_models.dataset.manifest import samples_in
from gesture_models.forgetting.change import counted, shown
from gesture_models.forgetting.dvc_state import DvcState
from gesture_models.paths import Workspace
from gesture_models.recording.kept import TRAFFIC_FOLDER
from gesture_models.runtime.bundle import SPEC_FILE
from gesture_models.runtime.store.lookup import Address

MOST_TEXT_BYTES = 64 * 2**20
FILES_SHOWN = 10
_TEXT = (".txt", ".md", ".log", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", ".html", ".dvc", ".ipynb")


def beyond_reach(workspace: Workspace, dvc: DvcState, address: Address) -> Iterator[str]:
    yield "Git's history and its remotes, if a table, params.yaml or dvc.lock that named them was committed"
    for remote in dvc.remotes:
        yield f"The DVC remote {remote}. After `dvc push`, `dvc gc -w --cloud` deletes all older data"
    if not address.embedded:
        yield f"Backups of {address}, and its deleted runs' metrics and tags until `mlflow gc` runs there"
        yield "Other workspaces that use this registry. It refuses their runs until `forget` is run in each"
        if (workspace.registry / "mlflow.db").exists():
            yield "registry/mlflow.db, which is not in use. Run this again without MLFLOW_TRACKING_URI"
    yield "Prefect's logs and reports outside the workspace: on a team's server, or in ~/.prefect"
    yield "Backups, clones, rebuilt workspaces, exported or downloaded bundles, and apps that follow no alias"
    waiting = len(list((workspace.home / TRAFFIC_FOLDER).glob("*/*.json")))
    kept = f", such as the {counted(waiting, 'input')} waiting in {TRAFFIC_FOLDER}" * bool(waiting)
    yield f"Samples that show them under no name or another one{kept}"


def still_to_look_at(workspace: Workspace, person: Person) -> list[str]:
    """Nothing that the pipeline made is among them, so they are not ours to change."""
    managed = {workspace.cache, workspace.registry / "artifacts", workspace.trained("any", "any").parents[1]}
    found = []
    for file in _files(workspace.home, managed):
        if file.name == SPEC_FILE:
            found.append(
                f"{shown(workspace, file.parent)}: a copy of a model, which may have learned from them"
            )
        elif person.is_mentioned_in(shown(workspace, file)) or _holds(file, person):
            found.append(shown(workspace, file))
    return found[:FILES_SHOWN] + [f"and {len(found) - FILES_SHOWN:,} more"] * (len(found) > FILES_SHOWN)


def _files(root: Path, skipped: Collection[Path]) -> Iterator[Path]:
    for folder, below, names in os.walk(root):
        below[:] = sorted(one for one in below if one[0] != "." and Path(folder, one) not in skipped)
        yield from (Path(folder, name) for name in sorted(names))


def _holds(file: Path, person: Person) -> bool:
    if file.suffix == ".parquet":
        return (rows := samples_in(file)) is not None and person.is_in(rows)
    with suppress(OSError):
        if file.suffix.lower() in _TEXT and file.stat().st_size <= MOST_TEXT_BYTES:
            return person.is_mentioned_in(file.read_text(encoding="utf-8", errors="replace"))
    return False
