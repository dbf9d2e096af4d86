"""Scoring models on labelled files, and mending labels."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.layouts import given_settings, label_choices, layout_options
from gesture_models.cli.options import OUTPUT, json_option
from gesture_models.console import print_table, printable, say
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.review.comparison import Comparison, Standing
    from gesture_models.review.queue import Entry, Review

ROWS_SHOWN = 30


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
                _near(one.path),
                one.label,
                *(in_words(one.answers[name]) if name in one.answers else "" for name in names),
            )
            for one in found.differences[:ROWS_SHOWN]
        ]
        title = f"They differ on {len(found.differences):,}"
        print_table(title, ("Sample", "Label", *names), rows, f"Pictures: {_near(found.page)}")


def _sample_option(name: str, words: str) -> Any:
    return click.option(name, multiple=True, metavar="SAMPLE", help=words)


@click.command()
@click.argument("task")
@click.option("--relabel", nargs=2, multiple=True, metavar="SAMPLE LABEL", help="Give it this label.")
@_sample_option("--exclude", "Leave it out of every run, or discard a kept input.")
@_sample_option("--confirm", "Its label is right. A kept input takes the suggested one.")
@_sample_option("--undo", "Take a decision back.")
@click.option("--all", "only", flag_value="all", help="List every sample that was judged, however sound.")
@click.option("--waiting", "only", flag_value="waiting", help="List only the inputs kept from traffic.")
@click.option("--decided", "only", flag_value="decided", help="List what has been decided.")
@click.option("--limit", type=click.IntRange(1), help=f"Of each list: {ROWS_SHOWN}, or with --json all.")
@json_option
def review(
    task: str,
    relabel: tuple[tuple[str, str], ...],
    only: str | None,
    limit: int | None,
    as_json: bool,
    **named: tuple[str, ...],
) -> None:
    """List the labels of TASK that are likeliest to be wrong, or decide about samples.

    SAMPLE is a listed id, a sample's path, or a folder in a source. Raw files are never changed.
    """
    from gesture_models.review.queue import Request, Review
    from gesture_models.workspace.project import Project

    session = Review(Project.of(Workspace.find()), task)
    requests = [Request("relabel", *pair) for pair in relabel]
    requests += [Request(action, name) for action in ("exclude", "confirm", "undo") for name in named[action]]
    if requests:
        for line in session.decide(requests):
            say(printable(line))
        say(f"Next: dvc repro, or for this task alone: dvc repro register@{task}")
    elif as_json:
        for entries in _lists(session, only).values():
            for entry in entries[:limit]:
                click.echo(json.dumps(vars(entry)))
    else:
        _show_lists(session, _lists(session, only), limit or ROWS_SHOWN)


def _lists(session: "Review", only: str | None) -> "dict[str, list[Entry]]":
    if only == "decided":
        return {"decided": session.decided()}
    if only == "all":
        return {"labels judged": session.suspects(least=0)}
    waiting = {"kept inputs waiting for a label": session.waiting()}
    if only:
        return waiting
    return {"suspect labels": session.suspects()} | {words: own for words, own in waiting.items() if own}


def _show_lists(session: "Review", lists: "dict[str, list[Entry]]", limit: int) -> None:
    for words, entries in lists.items():
        title = f"{session.task}: {len(entries):,} {words}"
        if not entries:
            click.echo(title)
            continue
        rows = map(_cells, entries[:limit])
        headings = (
            "Id",
            "Sample",
            "Side",
            "Label",
            "Decision" if entries[0].decision else "Suggested",
            "Score",
        )
        print_table(title, headings, rows, f"These are the first {limit}." * (len(entries) > limit))
    page = session.write_page([entry for entries in lists.values() for entry in entries[:limit]])
    if any(lists.values()):
        say(f"Pictures: {printable(_near(str(page)))}")
        say(session.how_to_decide)


def _cells(entry: "Entry") -> list[str]:
    score = None if entry.score is None else f"{entry.score:.2f}"
    cells = (entry.id, _near(entry.path), entry.side, entry.label, entry.decision or entry.suggested, score)
    return [cell or "" for cell in cells]


def _near(path: str) -> str:
    """From here, if it lies below."""
    return path.removeprefix(os.getcwd() + os.sep)


@click.group()
def labels() -> None:
    """Rename and drop a task's labels, in params.yaml and for the gate. Raw files are never changed."""


@labels.command()
@click.argument("task")
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="NEW is a label already, or `none`, and takes the samples in.")
def rename(task: str, old: str, new: str, merge: bool) -> None:
    """Call the label OLD of TASK by the name NEW."""
    from gesture_models.review.renaming import rename_label

    _done(task, f"{old} is now {new}", rename_label(Workspace.find(), task, old, new, merge))


@labels.command()
@click.argument("task")
@click.argument("label")
def drop(task: str, label: str) -> None:
    """Take LABEL out of TASK, and leave its samples out.

    To teach the model to pass that gesture over instead: gestures labels rename TASK LABEL none --merge
    """
    from gesture_models.review.renaming import drop_label

    _done(task, f"{label} is dropped, and its samples are skipped", drop_label(Workspace.find(), task, label))


def _done(task: str, what: str, notes: list[str]) -> None:
    for line in (f"{task}: {what}. params.yaml says so, and registry/gates.yaml agrees.", *notes):
        say(printable(line))
    say(f"Apps get it with the next champion: dvc repro, or for this task alone: dvc repro register@{task}")


COMMANDS = (evaluate, review, labels)
