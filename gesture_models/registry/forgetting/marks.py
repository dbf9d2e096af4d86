"""The registry's own note of who was forgotten, so that another machine cannot register them again."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from gesture_models.console import printable
from gesture_models.dataset.forgetting.person import people_in
from gesture_models.errors import GestureError
from gesture_models.forgotten import Entry, Forgotten
from gesture_models.registry.store import TaskStore

MARK_TAG = "mlflow.gestures.forgotten."


def marks(store: TaskStore) -> Forgotten:
    experiment = store.client.get_experiment_by_name(store.name)
    tags = experiment.tags if experiment else {}
    return Forgotten(Entry.of_line(line) for key, line in tags.items() if key.startswith(MARK_TAG))


def mark(store: TaskStore, entry: Entry) -> None:
    """By name alone: a tag is too short for their files' digests."""
    line = replace(entry, contents=frozenset()).as_line()
    store.client.set_experiment_tag(store.experiment_id, MARK_TAG + entry.salt, line)


def unmark(store: TaskStore, entry: Entry) -> None:
    store.client.delete_experiment_tag(store.experiment_id, MARK_TAG + entry.salt)


def refuse_forgotten(
    store: TaskStore, here: Forgotten, rows: pd.DataFrame, seen: Iterable[pd.DataFrame]
) -> None:
    """Before anything is logged. A model may have `seen` more than the `rows`, through a warm start."""
    if not (forgotten := Forgotten([*here.entries, *marks(store).entries])):
        return
    people, digests = set(zip(rows["person"], rows["source"], strict=True)), set(rows["digest"])
    for own in seen:
        people |= {(person, "") for person in people_in(own).unique()}
        digests.update(own["digest"])
    named = [printable(person) for person, source in people if forgotten.has_name(person, source)]
    if named or digests & forgotten.contents:
        raise GestureError(
            f"{store.task}: this run holds samples of {min(named, default='someone')}, who was forgotten, so "
            "nothing was registered. Run `gestures forget` with that name in this workspace too."
        )
