"""Listing suspect labels, and deciding about samples."""

import json
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.options import json_option
from gesture_models.cli.review.tables import ROWS_SHOWN, shortened
from gesture_models.console import print_table, printable, say
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.review.queue import Entry
    from gesture_models.review.samples import TaskSamples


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
    from gesture_models.review.deciding import Request, decide
    from gesture_models.review.samples import TaskSamples
    from gesture_models.workspace.project import Project

    samples = TaskSamples(Project.of(Workspace.find()), task)
    requests = [Request("relabel", *pair) for pair in relabel]
    requests += [Request(action, name) for action in ("exclude", "confirm", "undo") for name in named[action]]
    if requests:
        for line in decide(samples, requests):
            say(printable(line))
        say(f"Next: dvc repro, or for this task alone: dvc repro register@{task}")
    elif as_json:
        for entries in _lists(samples, only).values():
            for entry in entries[:limit]:
                click.echo(json.dumps(vars(entry)))
    else:
        _show_lists(samples, _lists(samples, only), limit or ROWS_SHOWN)


def _lists(samples: "TaskSamples", only: str | None) -> "dict[str, list[Entry]]":
    from gesture_models.review import queue

    if only == "decided":
        return {"decided": queue.settled(samples)}
    if only == "all":
        return {"labels judged": queue.suspects(samples, least=0)}
    waiting = {"kept inputs waiting for a label": queue.waiting(samples)}
    if only:
        return waiting
    return {"suspect labels": queue.suspects(samples)} | {words: own for words, own in waiting.items() if own}


def _show_lists(samples: "TaskSamples", lists: "dict[str, list[Entry]]", limit: int) -> None:
    from gesture_models.review.queue import write_page

    for words, entries in lists.items():
        title = f"{samples.task}: {len(entries):,} {words}"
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
    advice = f"Decide with: gestures review {samples.task} --relabel ID LABEL, --exclude ID or --confirm ID"
    page = write_page(samples, [entry for entries in lists.values() for entry in entries[:limit]], advice)
    if any(lists.values()):
        say(f"Pictures: {printable(shortened(str(page)))}")
        say(advice)


def _cells(entry: "Entry") -> list[str]:
    score = None if entry.score is None else f"{entry.score:.2f}"
    cells = (
        entry.id,
        shortened(entry.path),
        entry.side,
        entry.label,
        entry.decision or entry.suggested,
        score,
    )
    return [cell or "" for cell in cells]
