"""Scoring models on labelled files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.layouts import given_settings, label_choices, layout_options
from gesture_models.cli.options import OUTPUT
from gesture_models.cli.review.tables import ROWS_SHOWN, shortened
from gesture_models.console import print_table
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.review.comparison import Comparison, Standing


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--kind", help="As for `sources add`. A folder, timed videos and landmark tables need none.")
@layout_options
@click.option("--out", type=OUTPUT, help="The page of samples on which the models differ.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object.")
def evaluate(
    models: tuple[str, ...],
    path: Path,
    maps: tuple[str, ...],
    skip: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score models on the labelled files or timed videos in PATH. Nothing is trained or registered."""
    from gesture_models.review.comparison import compare
    from gesture_models.review.labelled_files import Files
    from gesture_models.workspace.project import Project

    files = Files(path, given_settings(settings) | {"labels": label_choices(maps, skip)})
    workspace = Workspace.nearest()
    found = compare(models, files, Project.of(workspace) if workspace else None, out)
    if as_json:
        click.echo(json.dumps(found, default=vars))
    else:
        _show_scores(path, found)
        _show_differences(found)


def _show_scores(path: Path, found: "Comparison") -> None:
    headings = ("Model", "Samples", "Accuracy", "Macro-F1", "False fires", "Missed", "False/h", "Delay", "ms")
    print_table(str(path), headings, map(_figures, found.models), "\n".join(found.notes))
    shares = [one.scores.by_label for one in found.models]
    sizes = {label: share.samples for own in shares for label, share in own.items()}
    recalls = [
        (label, f"{size:,}", *(f"{own[label].accuracy:.1%}" if label in own else "" for own in shares))
        for label, size in sizes.items()
    ]
    print_table("Recall", ("Label", "Samples", *(one.model for one in found.models)), recalls)
    others = [
        (label, one.model, ", ".join(f"{answer} {count:,}" for answer, count in answers.items()))
        for one in found.models
        for label, answers in one.other_labels.items()
    ]
    if others:
        advice = "To score one, give --map LABEL=TARGET. A gesture to pass over is LABEL=none."
        print_table("Labels that no model has", ("Label", "Model", "Answers"), sorted(others), advice)


def _figures(standing: "Standing") -> list[str]:
    from gesture_models.pages import percent

    scores, events = standing.scores, standing.scores.events
    assert events
    interval = " ({:.0%} to {:.0%})".format(*scores.accuracy_interval) if scores.accuracy_interval else ""
    return [
        standing.model + (f", version {standing.version}" if standing.version else ""),
        f"{scores.samples:,}" + (f" ({scores.rendered:,} rendered)" if scores.rendered else ""),
        percent(scores.accuracy) + interval,
        percent(scores.macro_f1),
        percent(scores.false_fires),
        percent(events.point.missed if events.gestures else None),
        f"{events.point.false_an_hour:.0f} in {events.minutes:.1f} min",
        "" if events.point.delay is None else f"{events.point.delay} s",
        "" if standing.latency_ms is None else f"{standing.latency_ms:.0f}",
    ]


def _show_differences(found: "Comparison") -> None:
    from gesture_models.review.comparison import in_words

    if found.page:
        names = [one.model for one in found.models]
        rows = [
            (
                shortened(one.path),
                one.label,
                *(in_words(one.answers[name]) if name in one.answers else "" for name in names),
            )
            for one in found.differences[:ROWS_SHOWN]
        ]
        title = f"They differ on {len(found.differences):,}"
        print_table(title, ("Sample", "Label", *names), rows, f"Pictures: {shortened(found.page)}")
