"""Deleting old runs and versions, with their files."""

import time
from collections.abc import Collection

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from gesture_models.registry.store import TaskStore


def prune(store: TaskStore, older_than_days: float, in_use: Collection[str]) -> tuple[int, int]:
    """Returns how many runs and versions went. An aliased version and the runs `in_use` always stay."""
    with store.turn():
        return _prune(store, older_than_days, in_use)


def _prune(store: TaskStore, older_than_days: float, in_use: Collection[str]) -> tuple[int, int]:
    aliased = set(store.aliases().values())
    versions = store.versions()
    kept = {*in_use, *(version.run_id for version in versions if str(version.version) in aliased)}
    cutoff_ms = (time.time() - older_than_days * 86_400) * 1000
    runs = [
        run.info for run in store.runs() if run.info.run_id not in kept and run.info.start_time < cutoff_ms
    ]
    going = {run.run_id for run in runs}
    versions = [version for version in versions if version.run_id in going]
    for version in versions:
        store.confirm_turn()
        store.client.delete_model_version(store.name, version.version)
    for run in runs:
        get_artifact_repository(run.artifact_uri, tracking_uri=store.address.uri).delete_artifacts()
        store.client.delete_run(run.run_id)
    return len(runs), len(versions)
