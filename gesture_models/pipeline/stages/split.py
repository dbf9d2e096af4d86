"""Gives each of a task's groups a side, checks its labels against each other, and supplies negatives."""

from gesture_models.console import say
from gesture_models.dataset.manifest import SUPPLIED, read_manifest, usable, write_manifest
from gesture_models.dataset.negatives.supplied import with_supplied, without_contradictions
from gesture_models.dataset.splits.grouping import split_note
from gesture_models.dataset.splits.sides import SIDES, split
from gesture_models.dataset.validation.checks import split_suites, twin_suite
from gesture_models.dataset.validation.report import split_tables
from gesture_models.dataset.validation.resemblance import resemblances
from gesture_models.errors import GestureError
from gesture_models.pipeline.checking import check
from gesture_models.workspace.project import Project


def run(project: Project, task: str) -> None:
    workspace, sources, settings = (
        project.workspace,
        project.params.sources_of(task),
        project.params.tasks[task],
    )
    rows = read_manifest(workspace.validated(task))
    if usable(rows).empty:
        raise GestureError(f"{task}: every sample is quarantined. See reports/{task}/data/index.html")
    ledger = read_manifest(workspace.ledger(task)) if workspace.ledger(task).exists() else None
    rows, ledger = split(rows, sources, settings.split, ledger)
    rows["resembles"] = resemblances(rows, project.cache(task))
    suites = list(split_suites(rows, sources, task, settings.split))
    rows = without_contradictions(rows)
    suites.append(twin_suite(rows, sources, settings))
    whole = with_supplied(rows, settings.clips) if settings.supply_negatives else rows
    check(project, task, "split", rows, suites, ["crossing"], split_tables(whole))
    write_manifest(workspace.ledger(task), ledger)
    write_manifest(workspace.split(task), whole)
    counts = ", ".join(f"{(rows['side'] == side).sum():,} {side}" for side in SIDES)
    say(f"{task}: {counts} (the test side: {split_note(rows[rows['side'] == 'test'])})")
    if supplied := (whole["source"] == SUPPLIED).sum():
        say(f"{task}: added {supplied:,} skeletons of other gestures, as “none”")
