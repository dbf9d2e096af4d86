"""Scores one model's bundle on raw held-out files."""

from gesture_models.console import say
from gesture_models.files import write_json
from gesture_models.pipeline.isolation import isolated
from gesture_models.workspace.project import FAILURE_FILE, Project

HEADLINES = ("macro_f1", "accuracy", "false_fires", "synthetic", "real", "rendered")
EVENT_HEADLINES = ("missed", "false_an_hour", "delay")


def run(project: Project, name: str) -> None:
    workspace, task = project.workspace, project.params.models[name].task
    folder = workspace.evaluated(task, name)
    folder.mkdir(parents=True, exist_ok=True)
    write_json(workspace.report(task) / f"metrics/{name}.json", {})
    write_json(workspace.report(task) / f"confusion/{name}.json", [])
    if (workspace.trained(task, name) / FAILURE_FILE).exists():
        (folder / "not_trained").touch()
    else:
        isolated(name, lambda: _evaluate(project, name, task), folder)


def _evaluate(project: Project, name: str, task: str) -> None:
    from gesture_models.dataset.manifest import read_manifest
    from gesture_models.evaluation.evaluate import evaluate

    workspace = project.workspace
    metrics, answers = evaluate(
        workspace.trained(task, name),
        read_manifest(workspace.split(task)),
        project.cache(task),
        project.source_notes(task),
        workspace.evaluated(task, name),
        project.params.tasks[task].commands,
        project.params.tasks[task].events,
    )
    sides = {"val": metrics.val, "test": metrics.test}
    headlines = {side: {key: getattr(scores, key) for key in HEADLINES} for side, scores in sides.items()}
    for side, scores in sides.items():
        if scores.events:
            headlines[side] |= {key: getattr(scores.events.point, key) for key in EVENT_HEADLINES}
    costs = {"latency_ms": metrics.latency_ms, "size_mb": metrics.size_mb}
    write_json(workspace.report(task) / f"metrics/{name}.json", headlines | costs)
    write_json(
        workspace.report(task) / f"confusion/{name}.json", answers[["label", "predicted"]].to_dict("records")
    )
    say(f"{name}: test macro-F1 {metrics.test.macro_f1:.1%}, on {metrics.test.note}")
