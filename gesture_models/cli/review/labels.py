"""Renaming and dropping labels."""

from typing import TYPE_CHECKING

import click

from gesture_models.console import printable, say
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    pass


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
