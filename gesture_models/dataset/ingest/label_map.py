"""From a dataset's labels to a task's. Always by name, and never by guesswork."""

from collections.abc import Iterable, Mapping

import pandas as pd

from gesture_models.dataset.settings import Source
from gesture_models.labels import composed, plain, spelt_as
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.sample import SourceKind


def map_labels(
    found: Iterable[str], task_labels: list[str], chosen: Mapping[str, str | None], kind: SourceKind
) -> dict[str, str | None]:
    """The task's label for each one found, or None for one left out on purpose. Unmapped ones are absent.

    The user's choice comes first, then a task label of the same name, then the dataset's usual meaning.
    """
    in_task = {plain(label): label for label in task_labels}
    usual = {plain(label): target for label, target in kind.labels.items() if target in task_labels}
    known: dict[str, str | None] = {**usual, **in_task}
    chosen = {composed(label): target and spelt_as(target, task_labels) for label, target in chosen.items()}
    known |= {plain(label): target for label, target in chosen.items()}
    return {label: chosen.get(label, known[plain(label)]) for label in found if plain(label) in known}


def labels_today(
    rows: pd.DataFrame, sources: Mapping[str, Source], task_labels: list[str]
) -> list[str | None]:
    """The label that its source gives each row under these params. None where it is skipped or unmapped."""
    meant = {
        name: map_labels(found.unique(), task_labels, sources[name].labels, KINDS[sources[name].kind])
        for name, found in rows.groupby("source")["source_label"]
    }
    return [meant[name].get(found) for name, found in zip(rows["source"], rows["source_label"], strict=True)]
