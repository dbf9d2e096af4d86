"""Deleting old runs and versions, with their files."""

import time
from collections import defaultdict
from collections.abc import Collection

from mlflow.entities.model_registry import ModelVersion

from gesture_models.registry.store import TaskStore, search_versions


def prune(store: TaskStore, older_than_days: float, in_use: Collection[str]) -> tuple[int, int]:
    """Returns how many runs and versions went.

    An aliased version, one that has been copied, its copies, and the runs `in_use` always stay.
    """
    with store.turn():
        return _prune(store, older_than_days, in_use)


def _prune(store: TaskStore, older_than_days: float, in_use: Collection[str]) -> tuple[int, int]:
    aliased = set(store.aliases().values())
    cutoff_ms = (time.time() - older_than_days * 86_400) * 1000
    holders = versions_by_run(store)

    def is_needed(run_id: str) -> bool:
        return len(holders[run_id]) > 1 or any(
            one.name != store.name or str(one.version) in aliased or one.creation_timestamp >= cutoff_ms
            for one in holders[run_id]
        )

    old = (run for run in store.runs() if run.info.start_time < cutoff_ms)
    runs = [run for run in old if run.info.run_id not in in_use and not is_needed(run.info.run_id)]
    versions = [version for run in runs for version in holders[run.info.run_id]]
    for version in versions:
        store.confirm_turn()
        store.client.delete_model_version(store.name, version.version)
    for run in runs:
        store.files_of(run).delete_artifacts()
        store.client.delete_run(run.info.run_id)
    return len(runs), len(versions)


def versions_by_run(store: TaskStore) -> dict[str, list[ModelVersion]]:
    """Of every registered model, since a copy may have any name."""
    found = defaultdict(list)
    for version in search_versions(store.client):
        if run_id := store.run_of(version) or version.run_id:
            found[run_id].append(version)
    return found
