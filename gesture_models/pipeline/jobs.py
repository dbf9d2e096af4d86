"""What the flows in flows/ do."""

import logging
import sys
from collections.abc import Callable

from gesture_models.console import say
from gesture_models.environment import quieten_libraries
from gesture_models.errors import GestureError
from gesture_models.extras import missing_extras_explained
from gesture_models.workspace import status

# Every flow imports this module first.
quieten_libraries()
with missing_extras_explained():
    from prefect import get_run_logger

    from gesture_models.pipeline import announcements, graph, housekeeping
    from gesture_models.pipeline.orchestration import DVC, BusyError, FlowRun, Limits, start_run


def _is_news(record: logging.LogRecord) -> bool:
    """A failed state already gives our own errors in full, and Prefect's traceback would bury them."""
    return not (record.exc_info and isinstance(record.exc_info[1], GestureError))


for _logger in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_is_news)


def run_as_script(flow: Callable[[], object]) -> None:
    """Ends as a command does: with the cause last, and its exit status."""
    try:
        flow()
    except GestureError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_status)


def run_step(step: str, workspace: str | None, limits: Limits | None = None) -> list[str]:
    """Returns the stages that had work to do."""
    with start_run(workspace, limits) as run:
        return _through(run, step)


def retrain(workspace: str | None, limits: Limits) -> list[str]:
    """Returns the stages that had work to do: none if nothing changed, or if another run is under way."""
    try:
        with start_run(workspace, limits) as run:
            try:
                return _retrain(run)
            except Exception as error:
                announcements.notify(
                    run.project, f"Retraining failed in {run.project.workspace.root.name}", str(error)
                )
                raise
    except BusyError as error:
        _skip(str(error))
        return []


def _skip(why: str) -> None:
    get_run_logger().info(f"Skipped: {why}")
    status.report("skipped", f"Skipped: {why}")


def _retrain(run: FlowRun) -> list[str]:
    project = run.project
    run.through("scan")
    # Before registering, so that a version's provenance holds the pointers to its recordings.
    if folders := housekeeping.recordings(project):
        run.here("version recordings", *DVC, "add", "--no-relink", "--", *map(str, folders))
    worked = _through(run, "summary")
    if not worked:
        _skip("nothing has changed")
    if graph.has_remote(project.workspace.root):
        run.here("push", *DVC, "push")
    if (days := project.params.schedule.prune_after_days) is not None:
        housekeeping.prune_registry(project, days)
    return worked


def _through(run: FlowRun, step: str) -> list[str]:
    has_failed = True
    try:
        worked = run.through(step)
        has_failed = False
    finally:
        # A run that the checks stopped is the one whose report is most wanted.
        if has_failed or any(stage.step in ("validate", "split") for stage in run.done):
            announcements.publish_data_reports(run.project)
        for task in (stage.entry for stage in run.done if stage.step == "register"):
            for verdict in announcements.publish_verdicts(run.project, task):
                if verdict.promoted:
                    subject = f"gesture-{task}: version {verdict.version} ({verdict.model}) is the champion"
                    announcements.notify(run.project, subject, f"{subject}\n{verdict.in_words}")
    return worked
