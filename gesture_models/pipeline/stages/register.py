"""Logs a task's models to MLflow, gates them, and settles the champion."""

import os
import subprocess
from functools import partial

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.manifest import fingerprint, read_manifest
from gesture_models.errors import GestureError
from gesture_models.evaluation.records import METRICS_FILE
from gesture_models.files import read_json, write_json
from gesture_models.forgotten import Forgotten
from gesture_models.pages import write_page
from gesture_models.paths import in_experiment
from gesture_models.pipeline.stages import summary
from gesture_models.pipeline.together import company
from gesture_models.registry.candidate import Candidate, Provenance
from gesture_models.registry.datasets import datasets_of
from gesture_models.registry.forgetting.marks import refuse_forgotten
from gesture_models.registry.gate.floors import load_gates
from gesture_models.registry.gate.renames import with_former_labels
from gesture_models.registry.gate.verdict import Verdicts
from gesture_models.registry.register import Registration
from gesture_models.registry.store import task_store
from gesture_models.runtime.controls import Controls
from gesture_models.training.outputs import RECIPE_FILE
from gesture_models.training.recipe import Recipe
from gesture_models.workspace.project import Project
from gesture_models.workspace.rebuilding.original import compare_with_original, moves_no_alias


def run(project: Project, task: str) -> None:
    workspace, params = project.workspace, project.params
    rows = read_manifest(workspace.split(task))
    gate = load_gates(workspace.gates, params.tasks)[task]
    if gate.target_source not in (None, *params.sources_of(task)):
        raise GestureError(
            f"{workspace.gates}: {task}.target_source: {task} has no source {gate.target_source!r}"
        )
    provenance = _provenance(project, task, rows)
    candidates = _current_candidates(project, task, provenance.tags["data_fingerprint"])
    compare_with_original(workspace, provenance.tags["data_fingerprint"])
    is_trial = moves_no_alias(workspace)
    leaderboard = workspace.report(task) / "leaderboard.html"
    with task_store(workspace, task) as store, store.turn():
        seen = (one.entrant.seen for one in candidates if not one.failure)
        refuse_forgotten(store, Forgotten.load(workspace.forgotten), rows, seen)
        settings, cache, others = params.tasks[task], project.cache(task), partial(company, project, task)
        controls = with_former_labels(Controls(settings.commands, settings.events), gate.renamed)
        registration = Registration(store, gate, provenance, controls, rows, cache, others)
        verdicts = registration.run(candidates, is_trial)
        write_page(leaderboard, "leaderboard.html", title=f"{task}: leaderboard", verdicts=verdicts)
        for verdict in verdicts:
            store.client.log_artifact(verdict.run_id, str(leaderboard))
        champion = store.aliases().get("champion")
    outcome = Verdicts(is_trial, champion, verdicts)
    write_json(workspace.verdicts(task), outcome)
    summary.show(task, outcome)
    if all(verdict.outcome == "failed" for verdict in verdicts):
        causes = "".join(f"\n  {verdict.model}: {verdict.reasons[0]}" for verdict in verdicts)
        raise GestureError(f"{task}: no model could be trained{causes}")


def _current_candidates(project: Project, task: str, data_fingerprint: str) -> list[Candidate]:
    """A run limited to some models leaves the others' results on disk, from older data or params."""
    candidates = []
    for name, recipe in project.params.models_of(task).items():
        trained, evaluated = project.workspace.trained(task, name), project.workspace.evaluated(task, name)
        if (failure := project.failure(name)) or (
            (evaluated / METRICS_FILE).exists()
            and (trained / RECIPE_FILE).exists()
            and read_json(evaluated / METRICS_FILE)["data_fingerprint"] == data_fingerprint
            and Recipe.model_validate(read_json(trained / RECIPE_FILE)).model_dump_json()
            == recipe.model_dump_json()
        ):
            candidates.append(Candidate(name, recipe, trained, evaluated, failure))
        else:
            say(f"{name} is left out: it has not been trained on this data")
    return candidates


def _provenance(project: Project, task: str, rows: pd.DataFrame) -> Provenance:
    workspace = project.workspace

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", *arguments], cwd=workspace.root, capture_output=True, text=True
        ).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD") or "none"
    changed = git(
        "status", "--porcelain", "--", "params.yaml", "dvc.yaml", "registry/gates.yaml", "decisions"
    )
    tags = {"data_fingerprint": fingerprint(rows), "git_commit": commit, "mlflow.source.git.commit": commit}
    tags["git_dirty"] = str(bool(changed)).lower()
    if in_experiment():
        tags["dvc_experiment"] = os.environ["DVC_EXP_NAME"]
    files = [workspace.params, workspace.gates, workspace.root / "dvc.lock", workspace.split(task)]
    files += workspace.home.glob("data/raw/*.dvc")
    settings = project.params.tasks[task].model_dump(exclude={"input"}) | {
        "tracker": project.params.tracker.model_dump()
    }
    return Provenance(tags, settings, [file for file in files if file.exists()], datasets_of(task, rows))
