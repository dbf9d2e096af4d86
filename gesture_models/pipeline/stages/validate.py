"""Applies review's decisions, screens a task's samples, and stops the run if a source is past a limit."""

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.columns import FLAGS
from gesture_models.dataset.manifest import read_manifest, usable, write_manifest
from gesture_models.dataset.review.decisions import load_decisions
from gesture_models.dataset.review.suspects import screened, suspicions
from gesture_models.dataset.validation import drift
from gesture_models.dataset.validation.checks import sample_suites
from gesture_models.dataset.validation.report import sample_tables
from gesture_models.dataset.validation.suspected import SUSPECT, review_tables, suspect_suite, with_suspects
from gesture_models.files import read_json
from gesture_models.pipeline.checking import check
from gesture_models.runtime.bundle import BundleError
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.lookup import Address, ModelNotFoundError, Reference, fetch
from gesture_models.workspace.project import Project


def run(project: Project, task: str) -> None:
    workspace, sources = project.workspace, project.params.sources_of(task)
    given = pd.concat((read_manifest(workspace.manifest(task, name)) for name in sources), ignore_index=True)
    decisions = load_decisions(workspace, task, project.params.tasks[task].labels)
    rows = screened(given, decisions)
    trusted = project.params.starter_sources(workspace)
    # For the report alone. Nothing that a model learns from depends on them.
    judged = suspicions(rows, project.cache(task), decisions, trusted, most_parts=1)
    rows = rows.drop(columns="print")
    reported = with_suspects(rows, judged, decisions)
    moved = drift.drift(drift.profile(usable(rows)), _champions_profile(project, task))
    left_out = {name: note["left_out"] for name, note in project.source_notes(task).items()}
    check(
        project,
        task,
        "data",
        reported,
        [*sample_suites(rows, sources, moved), suspect_suite(reported, task)],
        [*(flag for flag in FLAGS if flag != "crossing"), SUSPECT],
        sample_tables(rows, left_out, moved, given["label"]) | review_tables(reported),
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
