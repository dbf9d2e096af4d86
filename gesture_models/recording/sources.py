"""Entering a folder that we fill ourselves in params.yaml."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.paths import Workspace
from gesture_models.recording.layout import folder_name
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


@contextmanager
def registering(project: Project, name: str, entry: dict[str, Any], label: str) -> Iterator[None]:
    """Checks the edit of params.yaml before the caller's file is written, and saves it afterwards."""
    task, source, folder = entry["task"], project.params.sources.get(name), folder_name(label)
    for key in ("kind", "path", "task", "pattern", "mirrored"):
        if source and getattr(source, key) != entry[key]:
            raise GestureError(
                f"params.yaml: sources.{name}.{key} must be {entry[key]} to take recordings. "
                "Change it back, or give that source another name."
            )
    is_new_label = label not in project.params.tasks[task].labels
    needs_mapping = folder != label and not (source and folder in source.labels)
    if source and not is_new_label and not needs_mapping:
        yield
        return
    draft = ParamsDraft(project.workspace)
    draft.add_labels(task, [label] * is_new_label)
    if not source:
        draft.add("sources", name, entry)
    if needs_mapping:
        draft.document["sources"][name].setdefault("labels", {})[folder] = label
    text, _ = draft.checked()
    yield
    write_atomically(project.workspace.params, text)
