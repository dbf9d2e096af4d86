"""Retiring a run's versions at once, and erasing them when no app is sent to them any more."""

import shutil
import time

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from gesture_models.console import say
from gesture_models.databases import compact
from gesture_models.registry import aliases
from gesture_models.registry.history import RETIRE, Move, add_move, retired_numbers
from gesture_models.registry.store import TaskStore, search_versions
from gesture_models.registry.upkeep.integrity import MODEL, RETIRED_TAG
from gesture_models.registry.upkeep.prune import versions_by_run
from gesture_models.runtime.store.lookup import Reference, download_folder

SECONDS_TO_LET_GO = 3
"""For an app that looked an alias up just before it moved, and is reading the files."""


def retire(store: TaskStore, run: Run, versions: list[ModelVersion], why: str) -> None:
    """Its model alone stays, for the apps that an alias still sends there. A run with no version goes now."""
    if not versions:
        _erase(store, run.info.run_id)
        return
    for version in versions:
        store.confirm_turn()
        for key, value in ((RETIRED_TAG, why), ("verdict", f"retired; it {why}"), ("licences", "{}")):
            store.client.set_model_version_tag(version.name, version.version, key, value)
    for number in (str(one.version) for one in versions if one.name == store.name):
        if number not in retired_numbers(store):
            add_move(store, Move.now(RETIRE, number, "", f"it {why}"))
        if store.aliases().get("challenger") == number:
            store.set_alias("challenger", None)
        if store.aliases().get("previous") == number:
            champion = store.aliases().get("champion")
            store.set_alias("previous", aliases.way_back(store, [champion] if champion else []))
    # Or a candidate with the same key would be taken for this run.
    if "candidate" in run.data.tags and run.info.lifecycle_stage == "active":
        store.client.delete_tag(run.info.run_id, "candidate")
    files = store.files_of(run)
    for path in {one.path for one in files.list_artifacts()} - {MODEL}:
        files.delete_artifacts(path)


def erase_retired(store: TaskStore) -> list[Reference]:
    """In the whole registry, since a copy may have any name. Returns the aliases that keep some in use."""
    if not search_versions(store.client, f"tags.{RETIRED_TAG} LIKE '%'"):
        return []
    in_use, unused = [], dict[str, list[ModelVersion]]()
    for run_id, versions in versions_by_run(store).items():
        if any(RETIRED_TAG in one.tags for one in versions):
            in_use += (own := [alias for version in versions for alias in aliases_of(store, version)])
            unused |= {} if own else {run_id: versions}
    if unused:
        time.sleep(SECONDS_TO_LET_GO)
        for run_id, versions in unused.items():
            _erase(store, run_id)
            # Last, so that after a kill they still lead to whatever is left.
            for version in versions:
                shutil.rmtree(download_folder(version), ignore_errors=True)
                store.client.delete_model_version(version.name, version.version)
                say(f"{version.name}: the retired version {version.version} is erased")
        scrub_database(store)
    return in_use


def aliases_of(store: TaskStore, version: ModelVersion) -> list[Reference]:
    stated = store.client.get_registered_model(version.name).aliases
    return [
        Reference(version.name, one) for one, number in stated.items() if str(number) == str(version.version)
    ]


def scrub_database(store: TaskStore) -> None:
    if embedded := store.address.embedded:
        embedded.purge_deleted_versions()
        compact(embedded.database)


def _erase(store: TaskStore, run_id: str) -> None:
    try:
        run = store.client.get_run(run_id)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return
    store.files_of(run).delete_artifacts()
    if store.address.embedded:
        store.address.embedded.purge_run(run_id)
    elif run.info.lifecycle_stage == "active":
        store.client.delete_run(run_id)
