"""Tells DVC what it cannot see: changed code, a failure to retry, or a registry that needs the run."""

import time
from pathlib import Path

import gesture_models
from gesture_models.files import folder_digest, value_digest, write_atomically
from gesture_models.pipeline.project import FAILURE_FILE, Project
from gesture_models.pipeline.rebuilding.original import moves_no_alias
from gesture_models.registry.gates import load_gates
from gesture_models.registry.upkeep import champion_is_in_order
from gesture_models.registry.verdict import Verdicts
from gesture_models.runtime.lookup import Address
from gesture_models.sources.listing import SYNTHETIC_MARKER

CODE = {
    "render": ("synthetic",),
    "ingest": ("sources", "dataset", "vision"),
    "validate": ("dataset", "templates"),
    "split": ("dataset", "synthetic", "templates"),
    "augment": ("dataset",),
    "train": ("dataset", "vision", "architectures", "training", "synthetic"),
    "evaluate": ("dataset", "vision", "runtime", "evaluation", "templates"),
    "register": ("registry", "evaluation", "templates"),
}


def run(project: Project) -> None:
    workspace, params = project.workspace, project.params
    load_gates(workspace.gates, params.tasks)
    # `scan` depends on this folder, so it must hold something even when there is no starter data.
    _write(workspace.starter / SYNTHETIC_MARKER, "")
    package = Path(gesture_models.__file__).parent
    digests = {part: folder_digest(package / part) for part in set().union(*CODE.values())}
    shared = folder_digest(package, "*.py")
    for stage, parts in CODE.items():
        own = folder_digest(package / "pipeline/stages", f"{stage}.py")
        _write(
            workspace.stamps / "code" / stage, value_digest(shared, own, [digests[part] for part in parts])
        )
    for name, model in params.models.items():
        for stage, folder in (("train", workspace.trained), ("evaluate", workspace.evaluated)):
            _ask_again(workspace.stamps / stage / name, (folder(model.task, name) / FAILURE_FILE).exists())
    for task in params.tasks:
        # As DVC params, all models would stand in dvc.lock again for each task, and slow every run.
        recipes = {name: model.model_dump_json() for name, model in params.models_of(task).items()}
        _write(workspace.stamps / "models" / task, value_digest(recipes))
        _ask_again(workspace.stamps / "register" / task, _needs_registering(project, task))


def _needs_registering(project: Project, task: str) -> bool:
    workspace = project.workspace
    last, is_trial = Verdicts.load(workspace.verdicts(task)), moves_no_alias(workspace)
    if last.experiment and not is_trial:
        return True
    if not (entries := [(verdict.run_id, verdict.version) for verdict in last.verdicts]):
        return False
    if not Address.of(workspace).holds(task, entries):
        return True
    return not is_trial and not champion_is_in_order(workspace, task, project.params.tasks[task].commands)


def _ask_again(stamp: Path, again: bool) -> None:
    """A stamp changes only to ask for a rerun, so the rerun's success leaves nothing stale."""
    if again or not stamp.exists():
        _write(stamp, str(time.time_ns()) if again else "0")


def _write(stamp: Path, text: str) -> None:
    if not stamp.exists() or stamp.read_text() != text:
        write_atomically(stamp, text)
