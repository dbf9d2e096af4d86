"""The closing table: every model, its score and the gate's verdict."""

from gesture_models.console import print_table
from gesture_models.pipeline.together import report_together
from gesture_models.registry.gate.verdict import Verdict, Verdicts
from gesture_models.workspace.project import Project

HEADINGS = ("Model", "Val F1", "Test F1", "Missed", "False/h", "Real", "Rendered", "ms", "Verdict")


def run(project: Project) -> None:
    for task in project.params.tasks:
        show(task, Verdicts.load(project.workspace.verdicts(task)))
    if len(project.params.tasks) > 1:
        report_together(project)


def show(task: str, last: Verdicts) -> None:
    if verdicts := last.verdicts:
        champion = f"champion: version {last.champion}" if last.champion else "no champion yet"
        print_table(
            f"gesture-{task} ({champion})", HEADINGS, list(map(row, verdicts)), "\n".join(notes(verdicts))
        )


def row(verdict: Verdict) -> list[str]:
    outcome = verdict.outcome + (f", version {verdict.version}" if verdict.version else "")
    figures = [""] * 7
    if metrics := verdict.metrics:
        val, test = metrics.val, metrics.test
        point = test.events.point if test.events else None
        figures = [f"{val.macro_f1:.1%}", f"{test.macro_f1:.1%}"]
        figures += [f"{point.missed:.1%}", f"{point.false_an_hour:.0f}"] if point else ["", ""]
        figures += [f"{test.real:,}", f"{test.rendered:,}", f"{metrics.latency_ms:.0f}"]
    return [verdict.model, *figures, ": ".join(filter(None, (outcome, "; ".join(verdict.reasons))))]


def notes(verdicts: list[Verdict]) -> list[str]:
    """What must be said beside the scores."""
    lines = []
    for metrics in (verdict.metrics for verdict in verdicts if verdict.metrics):
        lines.append(f"Tested on: {metrics.test.note}.")
        if metrics.renders_only and metrics.test.real:
            labels = ", ".join(f"“{label}”" for label in metrics.renders_only)
            lines.append(f"Labels tested on renders alone: {labels}.")
    halves = {one.model: one.metrics.read_by_halves for one in verdicts if one.metrics}
    if models := [model for model, labels in halves.items() if labels]:
        labels = ", ".join(f"“{label}”" for label in halves[models[0]])
        lines.append(
            f"Shown with both hands: {labels}. Only one is read by {', '.join(models)}, so half of such a "
            "pose can fire it there. A model with `architecture: hand_pair` reads both."
        )
    return list(dict.fromkeys(lines))
