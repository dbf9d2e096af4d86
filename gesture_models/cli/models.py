"""Reading and steering the registry."""

import json
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.arguments import opened_version, unused
from gesture_models.cli.options import FOLDER, json_option
from gesture_models.console import print_table, say
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.registry.store import TaskStore


@click.command()
@click.argument("task", required=False)
@click.option("--history", is_flag=True, help="Show every move of the champion instead.")
@json_option
def models(task: str | None, history: bool, as_json: bool) -> None:
    """List the registry's versions, with their aliases and verdicts."""
    from gesture_models.registry.listing import version_rows
    from gesture_models.runtime.store.embedded import MODEL_PREFIX
    from gesture_models.runtime.store.lookup import Address

    workspace = Workspace.nearest()
    tasks = [one for one in Address.of(workspace).tasks() if task in (None, one)]
    for one in tasks:
        rows = (_moves if history else version_rows)(workspace, one)
        if as_json:
            for row in rows:
                click.echo(json.dumps({"task": one, **row}))
        else:
            (_print_moves if history else _print_versions)(MODEL_PREFIX + one, rows)
    if not tasks:
        say(f"No models{f' of {task}' if task else ''} yet. `dvc repro` makes them.")


def _moves(workspace: Workspace | None, task: str) -> list[dict[str, Any]]:
    from gesture_models.registry.history import history
    from gesture_models.registry.store import task_store

    with task_store(workspace, task, reading=True) as store:
        return list(map(asdict, history(store)))


def _print_moves(title: str, rows: list[dict[str, Any]]) -> None:
    keys = ("time", "action", "before", "after", "user", "reason")
    print_table(title, [key.title() for key in keys], [[row[key] or "" for key in keys] for row in rows])


def _print_versions(title: str, rows: list[dict[str, Any]]) -> None:
    cells = []
    for one in rows:
        aliases, f1 = ", ".join(one["aliases"]), one["test_macro_f1"]
        shown_f1 = "" if f1 is None else f"{f1:.1%}"
        cells.append((one["version"], aliases, one["model"], shown_f1, one["tested_on"], one["verdict"]))
    print_table(title, ("Version", "Alias", "Model", "Test F1", "Tested on", "Last verdict"), cells)


@click.command()
@click.argument("model")
@click.option("--reason", default="promoted by hand", help="Kept in the history.")
def promote(model: str, reason: str) -> None:
    """Make MODEL, such as pose/3 or pose@challenger, the champion."""
    from gesture_models.registry import aliases
    from gesture_models.registry.controls import controls_of
    from gesture_models.registry.forgetting.retirement import erase_retired

    with opened_version(model) as (store, version):
        move = aliases.promote_by_hand(store, version, reason)
        click.echo(_crowned(store, move.after) + f", after {move.before}" * bool(move.before))
        before, after = (controls_of(store, one) if one else None for one in (move.before, move.after))
        if before and after and (wake := before[1].events.wake) and not after[1].events.wake:
            say(f"This version has no wake gesture, so apps no longer wait for {wake!r}.")
        erase_retired(store)


@click.command()
@click.argument("task")
@click.option("--reason", default="rolled back by hand", help="Kept in the history.")
def rollback(task: str, reason: str) -> None:
    """Go back to TASK's previous model. No run promotes the withdrawn one again."""
    from gesture_models.registry import aliases
    from gesture_models.registry.forgetting.retirement import erase_retired

    with opened_version(task) as (store, _):
        move = aliases.rollback(store, reason)
        click.echo(f"{_crowned(store, move.after)}, and {move.before} is withdrawn")
        erase_retired(store)


def _crowned(store: "TaskStore", version: str) -> str:
    from gesture_models.registry.controls import ORIGINAL_TAG

    original = store.version(version).tags.get(ORIGINAL_TAG)
    note = f" (the model of version {original}, with other commands or events)" if original else ""
    return f"{store.name}: version {version} is the champion{note}"


@click.command()
@click.argument("model")
@click.option(
    "--save", metavar="DIR", type=FOLDER, help="Also write its params.yaml, dvc.lock and sample list."
)
def provenance(model: str, save: Path | None) -> None:
    """Print the commit, params and data that made MODEL, and its verdicts, as JSON."""
    from gesture_models.registry.listing import provenance_of

    with opened_version(model, reading=True) as (store, version):
        click.echo(json.dumps(provenance_of(store, version), indent=2))
        if save:
            with store.artifact(version, "provenance") as files:
                shutil.copytree(files, unused(save), dirs_exist_ok=True)


@click.command()
@click.argument("model")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def rebuild(model: str, folder: Path) -> None:
    """Make DIR a workspace that trains MODEL again, with the same params, gates, samples and sides."""
    from gesture_models.workspace.rebuilding import rebuild as rebuilding

    unused(folder)
    with tempfile.TemporaryDirectory() as scratch:
        with opened_version(model, reading=True) as (store, version):
            stored = rebuilding.Stored.of(store, version, Path(scratch))
        doubts = rebuilding.rebuild(stored, store.workspace, folder)
    say(f"Made a workspace in {folder}. `dvc repro` there trains {store.task}/{version} again.")
    if doubts:
        say("\n  ".join(["The bundle may come out otherwise:", *doubts]))


@click.command()
@click.option(
    "--older-than", "days", type=click.FloatRange(0), default=30, show_default=True, help="In days."
)
def prune(days: float) -> None:
    """Delete old runs and their versions. Aliased or copied versions and the latest results stay."""
    from gesture_models.pipeline.housekeeping import prune_registry
    from gesture_models.workspace.project import Project

    for task, (runs, versions) in prune_registry(Project.of(Workspace.find()), days).items():
        click.echo(f"{task}: deleted {runs} runs and {versions} versions")


COMMANDS = (models, promote, rollback, provenance, rebuild, prune)
