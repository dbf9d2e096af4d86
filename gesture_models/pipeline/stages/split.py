"""Gives each of a task's groups a side."""

from gesture_models.console import say
from gesture_models.dataset.checks import split_suites
from gesture_models.dataset.grouping import split_note
from gesture_models.dataset.manifest import held_out, read_manifest, usable, write_manifest
from gesture_models.dataset.report import split_tables
from gesture_models.dataset.split import SIDES, split
from gesture_models.errors import GestureError
from gesture_models.pipeline.checking import check
from gesture_models.pipeline.project import Project


def run(project: Project, task: str) -> None:
    workspace, sources = project.workspace, project.params.sources_of(task)
    settings = project.params.tasks[task].split
    rows = read_manifest(workspace.validated(task))
    if usable(rows).empty:
        raise GestureError(f"{task}: every sample is quarantined. See reports/{task}/data/index.html")
    ledger = read_manifest(workspace.ledger(task)) if workspace.ledger(task).exists() else None
    rows, ledger = split(rows, sources, settings, ledger)
    check(
        project,
        task,
        "split",
        rows,
        split_suites(rows, sources, task, settings),
        ["crossing"],
        split_tables(rows),
    )
    write_manifest(workspace.ledger(task), ledger)
    write_manifest(workspace.split(task), rows)
    counts = ", ".join(f"{(rows['side'] == side).sum():,} {side}" for side in SIDES)
    say(f"{task}: {counts} (the test side: {split_note(held_out(rows, 'test'))})")
