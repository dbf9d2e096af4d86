"""The runs and versions that hold them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from gesture_models.dataset.forgetting.person import Person
from gesture_models.forgetting.change import Change, counted, delete, shown
from gesture_models.forgotten import Entry
from gesture_models.registry.forgetting.marks import mark, marks
from gesture_models.registry.forgetting.retirement import aliases_of
from gesture_models.registry.forgetting.runs import StoredRun
from gesture_models.registry.history import history, reword_reasons
from gesture_models.registry.store import TaskStore
from gesture_models.workspace.project import Project

Repointed = Callable[[Path], bytes | None]


def registry_changes(
    project: Project,
    stores: list[TaskStore],
    runs: list[StoredRun],
    person: Person,
    entry: Entry,
    repointed: Repointed,
) -> Iterator[Change]:
    for store in stores:
        is_marked = any((one.salt, one.names) == (entry.salt, entry.names) for one in marks(store).entries)
        if store.task in project.params.tasks and not is_marked:
            yield Change(store.name, "refuse any later run that holds them", partial(mark, store, entry))
        yield from _run_changes(store, [run for run in runs if run.store is store], person, repointed)
        if any(person.is_mentioned_in(move.reason) for move in history(store)):
            what = "replace their name in the history's reasons"
            yield Change(store.name, what, partial(reword_reasons, store, person.redacted))
    for copy in project.workspace.registry.glob("mlflow.*.db"):
        if person.is_mentioned_in(copy.read_bytes().decode(errors="replace")):
            what = "delete this copy from before a migration, which names them"
            yield Change(shown(project.workspace, copy), what, partial(delete, copy))


def _run_changes(
    store: TaskStore, runs: list[StoredRun], person: Person, repointed: Repointed
) -> Iterator[Change]:
    retired, cleaned = [], []
    for run in reversed(runs):
        if run.why_retired(person):
            retired.append(run)
        elif run.edits(person, repointed) or run.has_verdict_on(person):
            cleaned.append(run)
    for run in (one for one in retired if one.versions):
        names = ", ".join(f"{version.name}/{version.version}" for version in run.versions)
        held = "".join(
            f" @{alias.wanted}" for version in run.versions for alias in aliases_of(store, version)
        )
        yield Change(
            names + held, f"retire and erase: it {run.why_retired(person)}", partial(run.retire, person)
        )
    if unversioned := [one for one in retired if not one.versions]:
        what = f"erase {counted(len(unversioned), 'run')} with no version"
        yield Change(store.name, what, _each(partial(run.retire, person) for run in unversioned))
    if cleaned:
        what = f"remove them from the records of {counted(len(cleaned), 'run')} that did not learn from them"
        yield Change(store.name, what, _each(partial(run.clean, person, repointed) for run in cleaned))


def _each(steps: Iterable[Callable[[], object]]) -> Callable[[], object]:
    return lambda: [step() for step in steps]
