"""Previewing, forgetting, and letting someone in again."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from gesture_models.console import printable, say
from gesture_models.errors import GestureError, TransientError
from gesture_models.forgetting.dvc_state import dvc_held_still
from gesture_models.forgetting.leftovers import still_to_look_at
from gesture_models.forgetting.plan import Plan, plan
from gesture_models.forgetting.products import clean_stat_cache, tasks_on_disk
from gesture_models.forgotten import Forgotten
from gesture_models.paths import Workspace
from gesture_models.pipeline import graph
from gesture_models.recording.sources import locked
from gesture_models.registry import aliases
from gesture_models.registry.forgetting.marks import marks, unmark
from gesture_models.registry.forgetting.retirement import erase_retired, scrub_database
from gesture_models.registry.store import TaskStore, open_registry
from gesture_models.runtime.store.lookup import Address, Reference
from gesture_models.workspace.project import Project


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    to_look_at: list[str]
    unfinished: list[str]
    """In words, each with what to do."""


def preview(workspace: Workspace, name: str, sources: Collection[str]) -> Plan:
    project = Project.of(workspace)
    with _stores(project, reading=True) as stores, tempfile.TemporaryDirectory() as scratch:
        return plan(project, name, sources, stores, Path(scratch))


def forget(
    workspace: Workspace, name: str, sources: Collection[str], announce: Callable[[Plan], None]
) -> Outcome:
    with _no_flow(workspace):
        graph.repair(workspace.root)
        with dvc_held_still(workspace.root), locked(workspace), _stores(Project.of(workspace)) as stores:
            planned = _remove(Project.of(workspace), name, sources, stores, announce)
            lacking = {store.task for store in stores if _has_retired_champion(store)}
            _erase(stores)
        project = Project.of(workspace)
        unfinished = list(_train_again(project, lacking))
        with _stores(project) as stores:
            trained = [store for store in stores if store.task in project.params.tasks]
            unfinished += [_still_in_use(alias, trained) for alias in _erase(stores)]
    return Outcome(planned, still_to_look_at(workspace, planned.found.person), unfinished)


def let_in_again(workspace: Workspace, name: str, sources: Collection[str]) -> None:
    forgotten = Forgotten.load(workspace.forgotten)
    theirs = forgotten.entries_of(name, sources)
    with _stores(Project.of(workspace)) as stores:
        marked = [(store, entry) for store in stores for entry in marks(store).entries_of(name, sources)]
        if not theirs and not marked:
            raise GestureError(f"{printable(name)} is not among the forgotten, so nothing was changed.")
        for store, entry in marked:
            unmark(store, entry)
    if theirs:
        Forgotten(one for one in forgotten.entries if one not in theirs).save(workspace.forgotten)


def _remove(
    project: Project,
    name: str,
    sources: Collection[str],
    stores: list[TaskStore],
    announce: Callable[[Plan], None],
) -> Plan:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as turns:
        for store in stores:
            turns.enter_context(store.turn())
        announce(planned := plan(project, name, sources, stores, Path(scratch)))
        for change in planned.changes:
            change.make()
    clean_stat_cache(project.workspace, planned.found)
    return planned


@contextmanager
def _stores(project: Project, reading: bool = False) -> Iterator[list[TaskStore]]:
    """A shared server may hold other teams' tasks, with other people of that name."""
    workspace = project.workspace
    if Address.of(workspace).is_absent_file:
        yield []
        return
    with open_registry(workspace, reading) as (client, address):
        tasks = set(tasks_on_disk(project))
        if address.embedded:
            tasks |= {folder.name for folder in address.embedded.folder.glob("artifacts/[!.]*")}
        yield [TaskStore(client, address, task, workspace) for task in sorted(tasks)]


@contextmanager
def _no_flow(workspace: Workspace) -> Iterator[None]:
    try:
        lock = FileLock(workspace.flow_lock, timeout=0).acquire()
    except Timeout as error:
        raise TransientError(
            f"A flow is running in {workspace.root}, so nothing was changed. Try again when it has ended."
        ) from error
    with lock:
        yield


def _has_retired_champion(store: TaskStore) -> bool:
    return bool((champion := store.aliases().get("champion")) and store.is_retired(champion))


def _erase(stores: list[TaskStore]) -> list[Reference]:
    """Any store will do, since both steps are for the whole registry."""
    if not stores:
        return []
    in_use = erase_retired(stores[0])
    scrub_database(stores[0])
    return in_use


def _train_again(project: Project, lacking: Collection[str]) -> Iterator[str]:
    """Yields why a task could not be."""
    workspace = project.workspace
    for task in project.params.tasks:
        if task in lacking or (workspace.ledger(task).exists() and not workspace.verdicts(task).exists()):
            say(f"\nTraining {task} without them. Its champion answers meanwhile.")
            try:
                graph.run_command(
                    workspace.root, ("dvc", "--wait-for-lock", "repro", f"register@{task}"), say, {}
                )
            except GestureError:
                yield f"{task} could not be trained again. Mend what stopped it above, and run `dvc repro`."


def _still_in_use(alias: Reference, stores: list[TaskStore]) -> str:
    store = next((one for one in stores if one.name == alias.name), None)
    if not store or alias.wanted != "champion":
        return f"{alias} names a retired version. Move or delete that alias in MLflow, and run this again."
    earlier = aliases.way_back(store, [store.aliases()["champion"]])
    return (
        f"{alias} is retired and still answers, since no model without them has passed the floors. "
        "It is erased when one does: add samples and run `dvc repro`"
        + (f", or go back to version {earlier} with `gestures rollback {store.task}`." if earlier else ".")
    )
