"""Screens a task's samples, and stops the run if a source is past a limit."""

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.columns import FLAGS
from gesture_models.dataset.manifest import read_manifest, usable, write_manifest
from gesture_models.dataset.validation import drift
from gesture_models.dataset.validation.checks import sample_suites
from gesture_models.dataset.validation.report import sample_tables
from gesture_models.dataset.validation.screening import screen
from gesture_models.files import read_json
from gesture_models.pipeline.checking import check
from gesture_models.runtime.bundle import BundleError
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.lookup import Address, ModelNotFoundError, Reference, fetch
from gesture_models.workspace.project import Project


def run(project: Project, task: str) -> None:
    workspace, sources = project.workspace, project.params.sources_of(task)
    rows = screen(pd.concat(read_manifest(workspace.manifest(task, name)) for name in sources))
    moved = drift.drift(drift.profile(usable(rows)), _champions_profile(project, task))
    left_out = {name: note["left_out"] for name, note in project.source_notes(task).items()}
    flags = [flag for flag in FLAGS if flag != "crossing"]
    check(
        project,
        task,
        "data",
        rows,
        sample_suites(rows, sources, moved),
        flags,
        sample_tables(rows, left_out, moved),
    )
    write_manifest(workspace.validated(task), rows)
    kept = len(usable(rows))
    say(f"{task}: {kept:,} usable, {len(rows) - kept:,} quarantined. See reports/{task}/data/index.html")


def _champions_profile(project: Project, task: str) -> drift.Profile:
    try:
        bundle, _ = fetch(Reference(MODEL_PREFIX + task, "champion"), Address.of(project.workspace))
        return dict(read_json(bundle / drift.PROFILE_FILE))
    # The register stage repairs a damaged champion, or says how to replace it.
    except (ModelNotFoundError, BundleError, FileNotFoundError, ValueError):
        return {}
