"""An embedded store that an older or a newer MLflow wrote."""

import sqlite3
import sys
from contextlib import closing
from importlib import resources

import pytest
import sqlalchemy
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from mlflow import MlflowClient
from workspaces import run

from gesture_models.errors import GestureError
from gesture_models.registry.store import open_registry
from gesture_models.registry.upkeep.schema import stand_in
from gesture_models.runtime.store.embedded import EmbeddedStore

KILLED_WHILE_MIGRATING = """
import os, signal, sqlalchemy
from gesture_models.registry.store import open_registry
from gesture_models.paths import Workspace

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "before_cursor_execute")
def kill(connection, cursor, statement, *rest):
    if statement.startswith("UPDATE alembic_version"):
        os.kill(os.getpid(), signal.SIGKILL)

with open_registry(Workspace.find()):
    pass
"""


def content(file):
    with closing(sqlite3.connect(file)) as database:
        return list(database.iterdump())


def undo_last_migration(store):
    scripts = ScriptDirectory(str(resources.files("mlflow.store.db_migrations")))
    last = scripts.get_revision("head")
    engine = sqlalchemy.create_engine(store.uri)
    with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
        last.module.downgrade()
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = ?", (last.down_revision,))
    engine.dispose()
    return last.down_revision


def test_an_older_store_is_copied_and_migrated_and_a_kill_leaves_it_as_it_was(with_empty_registry, tmp_path):
    workspace = with_empty_registry(tmp_path)
    workspace.params.touch()
    store = EmbeddedStore(workspace.registry)
    with closing(sqlite3.connect(store.database)) as database, database:
        database.execute("INSERT INTO registered_models (name) VALUES ('gesture-pose')")
    revision = undo_last_migration(store)
    before = content(store.database)

    run(tmp_path, sys.executable, "-c", KILLED_WHILE_MIGRATING, status=-9)
    assert content(store.database) == before
    with open_registry(workspace) as (client, _):
        assert client.get_registered_model("gesture-pose") and not client.search_runs(["0"])
    assert store.revision() != revision
    assert content(workspace.registry / f"mlflow.{revision}.db") == before


def test_an_older_store_that_is_read_only_is_read_through_a_migrated_stand_in(with_empty_registry, tmp_path):
    store = EmbeddedStore(with_empty_registry(tmp_path).registry)
    with closing(sqlite3.connect(store.database)) as database, database:
        database.execute("INSERT INTO registered_models (name) VALUES ('gesture-pose')")
    undo_last_migration(store)
    before = content(store.database)
    (tmp_path / "scratch").mkdir()
    uri = stand_in(store, tmp_path / "scratch").uri
    assert MlflowClient(uri, uri).get_registered_model("gesture-pose") and content(store.database) == before


def test_a_newer_store_is_left_alone(with_empty_registry, tmp_path):
    workspace = with_empty_registry(tmp_path)
    with closing(sqlite3.connect(workspace.registry / "mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(GestureError, match=r"mlflow\.db: a newer MLflow"), open_registry(workspace):
        pass
