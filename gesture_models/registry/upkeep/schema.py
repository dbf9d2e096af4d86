"""Creating the embedded store, and keeping its schema the one that the installed MLflow expects."""

import shutil
from importlib import resources
from pathlib import Path

import mlflow.db
from alembic.script import ScriptDirectory

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.runtime.store.embedded import EmbeddedStore


def prepare(store: EmbeddedStore) -> None:
    """Call this with the store's lock held, and before MLflow opens it: MLflow would migrate it in place."""
    # MLflow cannot open a store whose migrations were cut short, so they run on one aside.
    staged = EmbeddedStore(store.folder / ".staged")
    shutil.rmtree(staged.folder, ignore_errors=True)
    if not store.database.exists():
        say(f"Creating the registry in {store.folder}")
        _upgrade(staged)
        staged.database.replace(store.database)
    elif _is_behind(store):
        _migrate(store, staged)
    shutil.rmtree(staged.folder, ignore_errors=True)
    store.relocate(store.artifacts)


def stand_in(store: EmbeddedStore, scratch: Path) -> EmbeddedStore:
    """For a store that cannot be prepared in place: a prepared copy of its database, over its own files."""
    copy = EmbeddedStore(scratch)
    if store.database.exists():
        store.copy_to(copy.database)
    if not store.database.exists() or _is_behind(store):
        _upgrade(copy)
    copy.relocate(store.artifacts)
    return copy


def _is_behind(store: EmbeddedStore) -> bool:
    scripts = ScriptDirectory(str(resources.files("mlflow.store.db_migrations")))
    revision = store.revision()
    if revision not in (None, *(script.revision for script in scripts.walk_revisions())):
        raise GestureError(
            f"{store.database}: a newer MLflow than {mlflow.__version__} wrote this. Upgrade MLflow."
        )
    return revision != scripts.get_current_head()


def _migrate(store: EmbeddedStore, staged: EmbeddedStore) -> None:
    copy = store.folder / f"mlflow.{store.revision() or 'empty'}.db"
    say(f"Migrating the registry for MLflow {mlflow.__version__}. It is kept as it was in {copy}")
    staged.folder.mkdir()
    store.copy_to(staged.database)
    staged.database.replace(copy)
    store.copy_to(staged.database)
    try:
        _upgrade(staged)
    except Exception as error:  # Each of MLflow's migrations fails in its own way.
        raise GestureError(
            f"{store.database}: MLflow cannot migrate it, so it is unchanged: {error}"
        ) from error
    staged.copy_to(store.database)


def _upgrade(store: EmbeddedStore) -> None:
    store.folder.mkdir(exist_ok=True)
    mlflow.db.commands.main(["upgrade", store.uri], standalone_mode=False)
