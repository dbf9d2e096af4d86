"""Entering a folder that we fill ourselves in params.yaml."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from filelock import FileLock

from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.labels import composed, plain
from gesture_models.paths import Workspace
from gesture_models.recording.layout import folder_name
from gesture_models.registry.gate.floors import load_gates
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project


def locked(workspace: Workspace) -> FileLock:
    return FileLock(workspace.root / ".dvc/tmp/recordings.lock")


def tracks_hands(project: Project, task: str) -> bool:
    return any(model.spec.needs_hands for model in project.params.models_of(task).values())


def source_entry(project: Project, name: str, task: str, pattern: str, mirrored: bool) -> dict[str, Any]:
    return {
        "kind": "folder",
        "path": f"data/raw/{name}",
        "task": task,
        "pattern": pattern,
        "mirrored": mirrored,
        # Held out whole, the one person who recorded a gesture could leave it with nothing to train on.
        "group_by": "likeness",
    } | ({} if tracks_hands(project, task) else {"track_hands": False})


def former_folders(project: Project, task: str) -> dict[str, str | None]:
    """The folders of labels that were renamed or dropped, and what each counts as now."""
    gate, labels = (
        load_gates(project.workspace.gates, project.params.tasks)[task],
        project.params.tasks[task].labels,
    )
    dropped = (label for label in gate.allow_dropping if label not in labels)
    former = {**dict.fromkeys(dropped), **{old: new for old, new in gate.renamed.items() if new in labels}}
    return {folder_name(old): new for old, new in former.items()}


def label_of(project: Project, name: str, task: str, named_for: str) -> str | None:
    """What the source's folder that is named for some label counts as. None if it is skipped."""
    return _meanings(project, name, task).get(plain(folder_name(named_for)), named_for)


def _meanings(project: Project, name: str, task: str) -> dict[str, str | None]:
    source = project.params.sources.get(name)
    stated = source.labels if source else former_folders(project, task)
    return {plain(folder): label for folder, label in stated.items()}


@contextmanager
def registering(project: Project, name: str, entry: dict[str, Any], label: str) -> Iterator[str]:
    """Gives the label's folder. Checks the edit of params.yaml before the caller's file is written, and
    saves it afterwards.
    """
    task, source = entry["task"], project.params.sources.get(name)
    for key in ("kind", "path", "task", "pattern", "mirrored"):
        if source and getattr(source, key) != entry[key]:
            raise GestureError(
                f"params.yaml: sources.{name}.{key} must be {entry[key]} to take recordings. "
                "Change it back, or give that source another name."
            )
    # A name that is in use again must not join the recordings of the gesture that once had it.
    meanings = _meanings(project, name, task)
    folders = (folder_name(label) + f" {number}" * (number > 1) for number in count(1))
    folder = next(
        one for one in folders if composed(meanings.get(plain(one), label) or "") == composed(label)
    )
    is_new_label = label not in project.params.tasks[task].labels
    needs_mapping = folder != label and not (source and folder in source.labels)
    if source and not is_new_label and not needs_mapping:
        yield folder
        return
    draft = ParamsDraft(project.workspace)
    draft.add_labels(task, [label] * is_new_label)
    if not source:
        former = former_folders(project, task)
        draft.add("sources", name, entry | ({"labels": former} if former else {}))
    if needs_mapping:
        draft.document["sources"][name].setdefault("labels", {})[folder] = label
    text, _ = draft.checked()
    yield folder
    write_atomically(project.workspace.params, text)
