"""Writing a source's listing, hashing only the files whose size or times have changed."""

import filecmp
import json
import os
import sqlite3
import time
from collections.abc import Collection
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from gesture_models.console import progress
from gesture_models.files import DIGEST_BYTES, file_digest, joined_digest
from gesture_models.sources.listing import join, walk
from gesture_models.workers import core_count

UNREADABLE = bytes(DIGEST_BYTES).hex()
# A file rewritten within one tick of the clock keeps its stamp, so a fresh stamp is not trusted.
SETTLED_NS = 20_000_000
# Below this size, handing a file to a thread costs more than hashing it.
THREAD_WORTHY_BYTES = 100_000
FOLDERS_PER_COMMIT = 500

Hashed = dict[str, list[str]]
"""File name to its stamp and digest."""


def open_stat_cache(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file, timeout=600)
    database.execute("CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, files TEXT)")
    database.execute("CREATE TABLE IF NOT EXISTS drives (source TEXT PRIMARY KEY, mount TEXT)")
    return database


def content_digest(listed: str) -> str:
    """From a file's digest as it is listed, that of a sample which is this file alone."""
    return joined_digest([bytes.fromhex(listed)])


def listing_line(folder: str, names: list[str], digests: str) -> str:
    return json.dumps([folder, names, digests], ensure_ascii=False) + "\n"


def write_listing(
    path: Path,
    listing_file: Path,
    stat_cache: Path,
    withheld: Collection[str] = (),
    withheld_contents: Collection[str] = (),
) -> int:
    """Returns the number of files. Neither the listing nor the cache names one that is withheld."""
    listing_file.parent.mkdir(parents=True, exist_ok=True)
    partial = listing_file.with_suffix(".partial")
    count = 0
    with (
        closing(open_stat_cache(stat_cache)) as database,
        ThreadPoolExecutor(core_count()) as pool,
        partial.open("w", encoding="utf-8") as output,
    ):
        for done, (folder, entries) in enumerate(progress(walk(path), f"Listing {path.name}", None), 1):
            key = f"{path}/{folder}"
            row = database.execute("SELECT files FROM folders WHERE path = ?", (key,)).fetchone()
            known = json.loads(row[0]) if row else {}
            wanted = (
                [one for one in entries if join(folder, one.name) not in withheld] if withheld else entries
            )
            hashed = _hash_changed(wanted, known, pool)
            if withheld_contents:
                hashed = {
                    name: own
                    for name, own in hashed.items()
                    if content_digest(own[1]) not in withheld_contents
                }
            if entries and not hashed:
                database.execute("DELETE FROM folders WHERE path = ?", (key,))
                continue
            if hashed != known:
                database.execute("REPLACE INTO folders VALUES (?, ?)", (key, json.dumps(hashed)))
            if done % FOLDERS_PER_COMMIT == 0:
                database.commit()
            digests = "".join(digest for _, digest in hashed.values())
            output.write(listing_line(folder, list(hashed), digests))
            count += len(hashed)
        database.commit()
    # An untouched file spares DVC hashing it again.
    if listing_file.exists() and filecmp.cmp(partial, listing_file, shallow=False):
        partial.unlink()
    else:
        partial.replace(listing_file)
    return count


def _hash_changed(entries: list[os.DirEntry[str]], known: Hashed, pool: Executor) -> Hashed:
    hashed: Hashed = {}
    running: dict[str, Future[list[str]]] = {}
    settled = time.time_ns() - SETTLED_NS
    for entry in entries:
        hashed[entry.name] = ["", UNREADABLE]
        try:
            stat = entry.stat()
        except OSError:
            continue
        stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" if stat.st_ctime_ns < settled else ""
        if stamp and entry.name in known and known[entry.name][0] == stamp:
            hashed[entry.name] = known[entry.name]
        elif stat.st_size < THREAD_WORTHY_BYTES:
            hashed[entry.name] = _hash(entry.path, stamp)
        else:
            running[entry.name] = pool.submit(_hash, entry.path, stamp)
    return hashed | {name: future.result() for name, future in running.items()}


def _hash(path: str, stamp: str) -> list[str]:
    try:
        return [stamp, file_digest(path).hex()]
    except OSError:
        # Listed all the same, so that ingest quarantines it by name.
        return ["", UNREADABLE]
