"""The embedded MLflow store, read without MLflow, whose import alone takes two seconds.

This is the one place that knows MLflow's schema.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.runtime.store.locations import resolved

MODEL_PREFIX = "gesture-"

_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@dataclass(frozen=True)
class EmbeddedStore:
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / "mlflow.db"

    @property
    def uri(self) -> str:
        return "sqlite:///" + str(self.database).replace("%", "%25").replace("?", "%3F")

    @property
    def artifacts(self) -> str:
        return (self.folder / "artifacts").as_uri()

    @property
    def is_read_only(self) -> bool:
        """SQLite needs the folder too, for its journal."""
        return any(path.exists() and not os.access(path, os.W_OK) for path in (self.folder, self.database))

    def find(self, name: str, alias_or_version: str) -> tuple[str, str] | None:
        """The URI of the model's folder, and its version number."""
        if not self.database.exists():
            return None
        with self._connection() as database:
            # A copy's source is the version that it was made from, which may be gone.
            found = database.execute(
                "SELECT coalesce(storage_location, source), version FROM model_versions WHERE name = :name "
                "AND current_stage != 'Deleted_Internal' AND (CAST(version AS TEXT) = :wanted OR version = "
                "(SELECT version FROM registered_model_aliases WHERE name = :name AND alias = :wanted))",
                {"name": name, "wanted": alias_or_version},
            ).fetchone()
            if found is None:
                return None
            location = resolved(found[0], partial(self._files_of_run, database))
            return location.replace(self._stated_artifacts(database), self.artifacts, 1), str(found[1])

    def names(self) -> list[str]:
        if not self.database.exists():
            return []
        with self._connection() as database:
            return [name for (name,) in database.execute("SELECT name FROM registered_models")]

    def versions(self, name: str) -> list[tuple[int, int, dict[str, str]]]:
        """Each one's number, time of making in milliseconds, and tags."""
        with self._connection() as database:
            found = database.execute(
                "SELECT version, creation_time, (SELECT json_group_object(key, value) "
                "FROM model_version_tags WHERE name = own.name AND version = own.version) "
                "FROM model_versions AS own WHERE name = ? AND current_stage != 'Deleted_Internal' "
                "ORDER BY version",
                (name,),
            )
            return [(number, made, json.loads(tags)) for number, made, tags in found]

    def aliases(self, name: str) -> dict[str, str]:
        with self._connection() as database:
            query = "SELECT alias, CAST(version AS TEXT) FROM registered_model_aliases WHERE name = ?"
            return dict(database.execute(query, (name,)))

    def has_run(self, run_id: str) -> bool:
        if not self.database.exists():
            return False
        with self._connection() as database:
            query = "SELECT 1 FROM runs WHERE run_uuid = ? AND lifecycle_stage = 'active'"
            return database.execute(query, (run_id,)).fetchone() is not None

    def revision(self) -> str | None:
        """The last of MLflow's migrations that it has had."""
        with self._connection() as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
                return None
            return next((str(one) for (one,) in database.execute("SELECT * FROM alembic_version")), None)

    def copy_to(self, file: Path) -> None:
        """In one transaction, so that a kill leaves `file` as it was, and its readers see all or nothing."""
        with self._connection() as database, closing(sqlite3.connect(file, timeout=60)) as copy:
            database.backup(copy)

    def relocate(self, artifacts: str) -> None:
        """MLflow stores absolute paths, so a moved store would fail and a copy would use the original."""
        with self._connection() as database, database:
            if (stated := self._stated_artifacts(database)) != artifacts:
                for table, column in _LOCATIONS:
                    database.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": stated, "new": artifacts},
                    )

    def purge_run(self, run_id: str) -> None:
        """MLflow only hides a run that it deletes, and `mlflow gc` would take others' hidden ones too."""
        own_inputs = "SELECT input_uuid FROM inputs WHERE destination_id = ?"
        with self._connection() as database, database:
            database.execute(f"DELETE FROM input_tags WHERE input_uuid IN ({own_inputs})", (run_id,))
            database.execute("DELETE FROM inputs WHERE destination_id = ?", (run_id,))
            for table in ("metrics", "latest_metrics", "params", "tags", "runs"):
                database.execute(f"DELETE FROM {table} WHERE run_uuid = ?", (run_id,))

    def purge_deleted_versions(self) -> None:
        """Their tags, which MLflow keeps. Their numbers stay taken."""
        with self._connection() as database, database:
            database.execute(
                "DELETE FROM model_version_tags WHERE (name, version) IN "
                "(SELECT name, version FROM model_versions WHERE current_stage = 'Deleted_Internal')"
            )

    def _files_of_run(self, database: sqlite3.Connection, run_id: str) -> str:
        found = database.execute("SELECT artifact_uri FROM runs WHERE run_uuid = ?", (run_id,)).fetchone()
        if found is None:
            raise GestureError(f"{self.database}: this version's files are in run {run_id}, which is gone")
        return str(found[0])

    def _stated_artifacts(self, database: sqlite3.Connection) -> str:
        query = (
            "SELECT artifact_location FROM experiments WHERE name LIKE ? AND artifact_location LIKE 'file:%'"
        )
        found = database.execute(query, (f"{MODEL_PREFIX}%",)).fetchone()
        return str(found[0].rpartition("/")[0]) if found else self.artifacts

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.database, timeout=60)) as database:
                yield database
        except sqlite3.DatabaseError as error:
            raise GestureError(f"{self.database}: {error}") from error
