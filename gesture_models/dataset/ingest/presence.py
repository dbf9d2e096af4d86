"""Telling a source that was deleted from one that is out of this machine's reach."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from gesture_models.dataset.ingest.scan import open_stat_cache
from gesture_models.sources.listing import walk


def has_files(path: Path) -> bool:
    return path.exists() and any(files for _, files in walk(path))


def note_drive(given: str, path: Path, stat_cache: Path) -> None:
    """Remembers, on this machine alone, where the drive that holds the source is mounted."""
    real = path.resolve()
    mount = str(next(folder for folder in (real, *real.parents) if os.path.ismount(folder)))
    with closing(open_stat_cache(stat_cache)) as database, database:
        if _mount(database, given) != mount:
            database.execute("REPLACE INTO drives VALUES (?, ?)", (given, mount))


def why_out_of_reach(given: str, path: Path, stat_cache: Path) -> str | None:
    """For a source with no files. None where they may have been deleted."""
    with closing(open_stat_cache(stat_cache)) as database:
        if mount := _mount(database, given):
            return None if os.path.ismount(mount) else f"{mount} is not mounted"
        query = "SELECT 1 FROM folders WHERE substr(path, 1, length(:folder)) = :folder"
        was_here = path.exists() or database.execute(query, {"folder": f"{path}/"}).fetchone()
    return None if was_here else f"{path} is not on this machine"


def _mount(database: sqlite3.Connection, given: str) -> str | None:
    row = database.execute("SELECT mount FROM drives WHERE source = ?", (given,)).fetchone()
    return str(row[0]) if row else None
