"""The logs and reports that the workspace's own Prefect server keeps."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from gesture_models.databases import compact
from gesture_models.dataset.forgetting.person import Person
from gesture_models.forgetting.change import Change, shown
from gesture_models.paths import Workspace

# Not every column: a name may be one of Prefect's own words.
_FREE_TEXT = {
    "log": ("message",),
    "artifact": ("data", "description"),
    "artifact_collection": ("data", "description"),
    "flow_run_state": ("message", "data"),
    "task_run_state": ("message", "data"),
    "task_run": ("name", "task_key"),
    "events": ("resource", "related", "payload"),
    "event_resources": ("resource",),
}


def prefect_changes(workspace: Workspace, person: Person) -> Iterator[Change]:
    what = "replace their name in its logs and reports"
    if (file := workspace.prefect / "prefect.db").exists():
        with _opened(file, person) as database:
            queries = (f"SELECT 1 FROM {table} WHERE {mentions}" for table, _, mentions in _columns(database))
            if any(database.execute(query).fetchone() for query in queries):
                yield Change(shown(workspace, file), what, partial(_redact_database, file, person))
    if (log := workspace.prefect / "server.log").exists() and person.is_mentioned_in(_text(log)):
        # In place, since the server may be writing to it.
        yield Change(
            shown(workspace, log), what, lambda: log.write_text(person.redacted(_text(log)), "utf-8")
        )


def _redact_database(file: Path, person: Person) -> None:
    with _opened(file, person) as database, database:
        for table, column, mentions in _columns(database):
            database.execute(f"UPDATE {table} SET {column} = redacted({column}) WHERE {mentions}")
    compact(file)


def _opened(file: Path, person: Person) -> "closing[sqlite3.Connection]":
    database = sqlite3.connect(file, timeout=600)
    database.create_function("mentions", 1, person.is_mentioned_in)
    database.create_function("redacted", 1, person.redacted)
    return closing(database)


def _columns(database: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    for table, wanted in _FREE_TEXT.items():
        for _, column, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
            if column in wanted:
                yield table, column, f"typeof({column}) = 'text' AND mentions({column})"


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
