"""Every change that forgetting a person takes, in an order after which a kill loses no trace of them."""

import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from gesture_models.console import printable
from gesture_models.dataset.forgetting.person import Person
from gesture_models.dataset.forgetting.settings import lock_without, params_without
from gesture_models.errors import GestureError
from gesture_models.files import read_text
from gesture_models.forgetting import products
from gesture_models.forgetting.change import Change, counted, delete, is_inside, rewriting, shown
from gesture_models.forgetting.dvc_cache import CleanedCache, Objects, pointed_to_in_git, pointers_in
from gesture_models.forgetting.dvc_state import DvcState
from gesture_models.forgetting.holdings import Holding, holdings
from gesture_models.forgetting.leftovers import beyond_reach
from gesture_models.forgetting.prefect_state import prefect_changes
from gesture_models.forgetting.raw_files import raw_files
from gesture_models.forgetting.registry_changes import registry_changes
from gesture_models.forgetting.search import Found, find
from gesture_models.forgotten import Entry, Forgotten, evened
from gesture_models.paths import Workspace
from gesture_models.registry.forgetting.runs import stored_runs
from gesture_models.registry.store import TaskStore
from gesture_models.runtime.store.lookup import Address
from gesture_models.settings import read_yaml
from gesture_models.workspace.project import Project

MOST_YAML_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Plan:
    found: Found
    entry: Entry
    changes: list[Change]
    beyond_reach: list[str]


def plan(
    project: Project, name: str, sources: Collection[str], stores: list[TaskStore], scratch: Path
) -> Plan:
    workspace, dvc = project.workspace, DvcState.of(project.workspace.root)
    forgotten, tasks = Forgotten.load(workspace.forgotten), products.tasks_on_disk(project)
    held, objects = holdings(project, scratch), Objects(dvc.objects)
    runs = [run for store in stores for run in stored_runs(store, scratch)]

    def stored() -> Iterator[pd.DataFrame]:
        yield from (rows for task in tasks for rows in products.tables_of(workspace, task))
        yield from (rows for run in runs if (rows := run.split) is not None)
        yield from objects.tables()

    entry = forgotten.entry_for(name, sources)
    named = Person(evened(name), frozenset(sources), frozenset({name}), entry.contents)
    person = (found := find(project, named, held, stored)).person
    if found.rows.empty and all(one.salt != entry.salt for one in forgotten.entries):
        raise _nobody(name, person)
    _require_others(project, person)
    entry = replace(entry, contents=person.contents)

    raw, listed = raw_files(workspace, found, held), products.listed_files(workspace, found)
    affected = [task for task in tasks if _holds(project, task, person, listed)]
    erased = [path for task in affected for path in products.outputs_of(workspace, task)]
    erased += [*map(workspace.ledger, affected), *(file.parent for file in listed), *raw.touched]
    lock = _read(workspace.root / "dvc.lock")
    new_lock = lock_without(lock, person, lambda out: any(map((workspace.root / out).is_relative_to, erased)))

    pointers, owns_cache = pointers_in(workspace), is_inside(workspace, dvc.objects)
    cache = CleanedCache(
        objects if owns_cache else Objects(scratch / "no cache"),
        found,
        [*pointers, *(pointer for run in runs for pointer in run.pointers)],
        pointed_to_in_git(workspace.root),
        {folder.name for folder in raw.folders if folder.parent == workspace.raw},
    )
    changes = []
    if entry not in forgotten.entries:
        what = "keep them out of later runs, by hashes of their name and files"
        save = partial(forgotten.with_entry(entry).save, workspace.forgotten)
        changes.append(Change(shown(workspace, workspace.forgotten), what, save))
    changes += cache.additions()
    changes += registry_changes(project, stores, runs, person, entry, cache.repointed)
    changes += products.cache_changes(project, found, bool(affected))
    changes += _pointer_changes(workspace, pointers, cache)
    if new_lock != lock:
        changes.append(rewriting(workspace, workspace.root / "dvc.lock", "drop their stages", new_lock))
    if owns_cache and (affected or cache.holds_them or any(map(person.is_in, objects.tables()))):
        files = cache.unneeded(new_lock)
        what = f"delete {counted(len(files), 'file')}: theirs, and the outputs of earlier runs"
        changes.append(Change(".dvc/cache", what, partial(delete, dvc.runs, *dvc.temporary, *files)))
    changes += raw.changes
    changes += _params_changes(workspace, person)
    changes += products.listing_changes(workspace, listed)
    changes += prefect_changes(workspace, person)
    changes += (change for task in affected for change in products.output_changes(workspace, task, person))

    beyond = [*raw.outside, *_out_of_reach(project, found, held)]
    beyond += [f"DVC's cache in {dvc.objects}, which other projects may share"] * (not owns_cache)
    beyond += [
        f"{version.name}/{version.version}, which has no record of what it learned from"
        for run in runs
        if run.is_unknown
        for version in run.versions
    ]
    return Plan(found, entry, changes, [*beyond, *beyond_reach(workspace, dvc, Address.of(workspace))])


def _holds(project: Project, task: str, person: Person, listed: Collection[Path]) -> bool:
    """Its reports name even the files that it passed over."""
    listings = map(project.workspace.listing, project.params.sources_of(task))
    tables = products.tables_of(project.workspace, task)
    return any(one in listed for one in listings) or any(map(person.is_in, tables))


def _nobody(name: str, person: Person) -> GestureError:
    alike = ", ".join(map(printable, difflib.get_close_matches(person.name, person.others, 5, 0.5)))
    where = f" in {', '.join(sorted(person.sources))}" if person.sources else ""
    return GestureError(
        f"No sample{where} is or was of {printable(name)}, so nothing was changed."
        + f" The nearest names are {alike}." * bool(alike)
    )


def _require_others(project: Project, person: Person) -> None:
    for task in project.params.tasks:
        if person.whole_sources.issuperset(project.params.sources_of(task)):
            raise GestureError(
                f"{task} has nobody else's samples, so nothing was changed. First add a source to it, or "
                "remove it from params.yaml with its sources and models."
            )


def _params_changes(workspace: Workspace, person: Person) -> Iterator[Change]:
    if (edited := params_without(text := _read(workspace.params), person)) != text:
        gone = sorted(person.whole_sources.intersection(read_yaml(workspace.params)["sources"]))
        what = ", ".join(
            ["remove their name", *(f"and sources.{name}, which is all theirs" for name in gone)]
        )
        yield rewriting(workspace, workspace.params, what, edited)


def _out_of_reach(project: Project, found: Found, held: list[Holding]) -> Iterator[str]:
    absent = set(project.params.sources) - {one.name for one in held if one.source}
    for name in sorted(absent.intersection(found.rows["source"]) - found.person.whole_sources):
        yield f"{project.params.sources[name].path}, which is not here now. Run this again when it is"


def _pointer_changes(workspace: Workspace, pointers: list[Path], cache: CleanedCache) -> Iterator[Change]:
    for pointer in pointers:
        if content := cache.repointed(pointer):
            yield rewriting(workspace, pointer, "point to the data without theirs", content)
        elif content is not None:
            yield Change(shown(workspace, pointer), "delete", partial(delete, pointer))


def _read(file: Path) -> str:
    return read_text(file, MOST_YAML_BYTES) if file.exists() else ""
