"""Running a stage's checks, reporting on them, and stopping the run if one says so."""

import shutil
from collections.abc import Iterable, Mapping

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.validation.checks import Suite
from gesture_models.dataset.validation.expectations import run_suites
from gesture_models.dataset.validation.report import write_report
from gesture_models.errors import GestureError
from gesture_models.workspace.project import Project


def check(
    project: Project,
    task: str,
    subject: str,
    rows: pd.DataFrame,
    suites: Iterable[Suite],
    flags: list[str],
    tables: Mapping[str, pd.DataFrame],
) -> None:
    folder = project.workspace.report(task) / subject
    shutil.rmtree(folder, ignore_errors=True)
    failed = run_suites(suites, folder / "data_docs")
    write_report(folder, f"{task}: {subject} report", rows, flags, tables, failed, project.cache(task).roots)
    for notice in (one for one in failed if not one.stops):
        say(f"{task}: {notice.finding}")
    if stopping := [f"  {one.finding}" for one in failed if one.stops]:
        raise GestureError(
            "\n".join([f"{task} is stopped before training:", *stopping, f"See {folder}/index.html"])
        )
