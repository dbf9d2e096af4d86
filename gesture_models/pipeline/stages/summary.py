"""The closing table: every model, its score and the gate's verdict."""

from gesture_models.console import print_table
from gesture_models.pipeline.project import Project
from gesture_models.registry.verdict import Verdict, Verdicts

HEADINGS = ("Model", "Val F1", "Test F1", "ms", "Verdict")


def run(project: Project) -> None:
    for task in project.params.tasks:
        last = Verdicts.load(project.workspace.verdicts(task))
        if verdicts := last.verdicts:
            champion = f"champion: version {last.champion}" if last.champion else "no champion yet"
            print_table(
                f"gesture-{task} ({champion})", HEADINGS, list(map(row, verdicts)), "\n".join(notes(verdicts))
            )


def row(verdict: Verdict) -> list[str]:
    outcome = verdict.outcome + (f", version {verdict.version}" if verdict.version else "")
    figures = ["", "", ""]
    if metrics := verdict.metrics:
        figures = [
            *(f"{metrics[side]['macro_f1']:.1%}" for side in ("val", "test")),
            f"{metrics['latency_ms']:.0f}",
        ]
    return [verdict.model, *figures, ": ".join(filter(None, (outcome, "; ".join(verdict.reasons))))]


def notes(verdicts: list[Verdict]) -> list[str]:
    """What must be said beside the scores."""
    lines = []
    for metrics in (verdict.metrics for verdict in verdicts if verdict.metrics):
        lines.append(f"Tested on: {metrics['test']['note']}.")
        if metrics["untested"]:
            is_all = set(metrics["test"]["by_label"]) <= set(metrics["untested"])
            untested = "every label" if is_all else ", ".join(metrics["untested"])
            lines.append(f"Untested on real data: {untested}.")
    return list(dict.fromkeys(lines))
