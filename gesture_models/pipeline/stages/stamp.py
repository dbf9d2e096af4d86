"""Tells DVC what it cannot see: changed code, a failure to retry, or a registry that needs the run."""

import time
from pathlib import Path

from gesture_models.dataset.review.decisions import decisions_stamp
from gesture_models.files import value_digest, write_atomically
from gesture_models.forgotten import Forgotten
from gesture_models.pipeline.code_digests import code_digest
from gesture_models.registry.gate.floors import Gate, load_gates
from gesture_models.registry.gate.renames import with_former_labels
from gesture_models.registry.gate.verdict import Verdicts
from gesture_models.registry.upkeep.champion import champion_is_in_order
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.store.lookup import Address
from gesture_models.sources.listing import SYNTHETIC_MARKER
from gesture_models.workspace.project import FAILURE_FILE, Project
from gesture_models.workspace.rebuilding.original import moves_no_alias

STAMPED = ("render", "ingest", "validate", "split", "augment", "train", "evaluate", "register")


def run(project: Project) -> None:
    workspace, params = project.workspace, project.params
    gates = load_gates(workspace.gates, params.tasks)
    # `scan` depends on this folder, so it must hold something even when there is no starter data.
    _write(workspace.starter / SYNTHETIC_MARKER, "")
    # A table that is not ours to change is read again without the rows of whoever was forgotten.
    settings_of = {"ingest": Forgotten.load(workspace.forgotten).stamp}
    for stage in STAMPED:
        _write(workspace.stamps / "code" / stage, code_digest(stage) + settings_of.get(stage, ""))
    for name, model in params.models.items():
        trained, evaluated = (one(model.task, name) for one in (workspace.trained, workspace.evaluated))
        _ask_again(workspace.stamps / "train" / name, (trained / FAILURE_FILE).exists())
        # Which events count, and where the model fires, follow from these.
        settings = params.tasks[model.task]
        in_use = value_digest(sorted(settings.commands), settings.events.caution)
        _ask_again(workspace.stamps / "evaluate" / name, (evaluated / FAILURE_FILE).exists(), in_use)
    for task in params.tasks:
        # As DVC params, all models would stand in dvc.lock again for each task, and slow every run.
        recipes = {name: model.model_dump_json() for name, model in params.models_of(task).items()}
        _write(workspace.stamps / "models" / task, value_digest(recipes))
        _write(workspace.stamps / "decisions" / task, decisions_stamp(workspace, task) or "none")
        _ask_again(workspace.stamps / "register" / task, _needs_registering(project, task, gates[task]))


def _needs_registering(project: Project, task: str, gate: Gate) -> bool:
    workspace = project.workspace
    last, is_trial = Verdicts.load(workspace.verdicts(task)), moves_no_alias(workspace)
    if last.experiment and not is_trial:
        return True
    if not (entries := [(verdict.run_id, verdict.version) for verdict in last.verdicts]):
        return False
    if not Address.of(workspace).holds(task, entries):
        return True
    settings = project.params.tasks[task]
    controls = with_former_labels(Controls(settings.commands, settings.events), gate.renamed)
    return not is_trial and not champion_is_in_order(workspace, task, controls)


def _ask_again(stamp: Path, again: bool, settings: str = "") -> None:
    """A stamp changes only to ask for a rerun, so the rerun's success leaves nothing stale."""
    asked = stamp.read_text().partition(" ")[0] if stamp.exists() else "0"
    _write(stamp, f"{time.time_ns() if again else asked} {settings}".strip())


def _write(stamp: Path, text: str) -> None:
    if not stamp.exists() or stamp.read_text() != text:
        write_atomically(stamp, text)
