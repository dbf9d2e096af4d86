"""Making a kept input a sample of its task."""

import shutil
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.recording import sources
from gesture_models.recording.kept import KeptInput, KeptInputs
from gesture_models.sources.traffic import source_name
from gesture_models.workspace.project import Project


def label_kept(workspace: Workspace, kept: KeptInput, label: str) -> Path:
    """Moves it into the task's traffic source, which the first adds to params.yaml. Gives its new path."""
    with sources.locked(workspace):
        project = Project.of(workspace)
        project.require("tasks", kept.task)
        label, name = project.params.label_named(kept.task, label), source_name(kept.task)
        entry = sources.source_entry(project, name, kept.task, "{label}/*", mirrored=False)
        # Picked for being hard, they would fail any model at the floors, and be unfair to the champion.
        entry["side"] = "train"
        folder = workspace.source_path(entry["path"])
        with sources.registering(project, name, entry, label) as label_folder:
            file = folder / label_folder / kept.path.name
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                shutil.move(kept.path, file)
            except FileNotFoundError as error:
                raise GestureError(f"{kept.path}: no longer kept") from error
        # The same input may have come again since it was given another label.
        for earlier in set(folder.glob(f"*/{file.name}")) - {file}:
            earlier.unlink()
    KeptInputs(kept.path.parents[1]).discard([kept])
    return file
