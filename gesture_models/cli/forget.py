"""Removing a person."""

from typing import TYPE_CHECKING

import click

from gesture_models.console import print_table, printable, say
from gesture_models.errors import GestureError
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.forgetting.plan import Plan


@click.command()
@click.argument("person")
@click.option("--yes", is_flag=True, help="Remove them. This cannot be taken back.")
@click.option(
    "--source",
    "sources",
    metavar="NAME",
    multiple=True,
    help="Only here is that name theirs. May be repeated.",
)
@click.option("--undo", is_flag=True, help="Let them into later runs again. Nothing comes back.")
def forget(person: str, yes: bool, sources: tuple[str, ...], undo: bool) -> None:
    """Show what the workspace and the registry hold of PERSON, and with --yes remove it.

    Versions that learned from them are retired, and a champion trained without them takes over.
    """
    from gesture_models.forgetting import forget as forgetting

    workspace = Workspace.find()
    if not person.strip():
        raise GestureError("The person's name is empty")
    if undo:
        forgetting.let_in_again(workspace, person, sources)
        say(f"Later runs take samples of {printable(person)} again.")
    elif not yes:
        _show(plan := forgetting.preview(workspace, person, sources))
        _list("Out of reach", plan.beyond_reach)
        say("\nNothing was changed. --yes does all this, and trains the tasks that held them again.")
    else:
        outcome = forgetting.forget(workspace, person, sources, _show)
        _list("Out of reach", outcome.plan.beyond_reach)
        _list("Files of your own that may still hold them", outcome.to_look_at)
        if outcome.unfinished:
            raise GestureError("\n  ".join(["Their samples are removed, but:", *outcome.unfinished]))
        say(f"\n{printable(person)} is forgotten. Commit {workspace.forgotten.name}, which keeps them out.")


def _show(plan: "Plan") -> None:
    found = plan.found
    rows = [
        (source, name or "no name, but the same content", count) for source, name, count in found.counts()
    ]
    notes = [
        f"{count:,} of these are also filed under {other}, and stay there."
        for other, count in found.shared_with.items()
    ]
    if len({source for source, name, _ in found.counts() if name}) > 1 and not found.person.sources:
        notes.append("One name is one person in every source. If these are several people, give --source.")
    if rows:
        print_table(
            "Their samples, now or earlier", ("Source", "Filed under", "Samples"), rows, "\n".join(notes)
        )
    if plan.changes:
        print_table("Changes", ("Where", "What"), [(one.place, one.what) for one in plan.changes])
    else:
        click.echo("Nothing of theirs is left to remove.")


def _list(title: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([f"\n{title}:", *map(printable, lines)]))


COMMANDS = (forget,)
