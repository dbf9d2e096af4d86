"""SQLite files."""

import sqlite3
from contextlib import closing
from pathlib import Path


def compact(file: Path) -> None:
    """What was deleted stays readable in a database's free pages and its log, until it is written anew."""
    with closing(sqlite3.connect(file, timeout=600)) as database:
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
