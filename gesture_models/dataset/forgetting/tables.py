"""A raw table without one person's rows. Every other line stays as it is, byte for byte."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gesture_models.dataset.forgetting.person import Person
from gesture_models.errors import GestureError
from gesture_models.files import value_digest
from gesture_models.labels import composed
from gesture_models.sources.landmarks.clips import clips_of
from gesture_models.sources.landmarks.samples import samples_of
from gesture_models.sources.landmarks.table import Table, read_table
from gesture_models.sources.sample import Layout
from gesture_models.sources.tables import (
    TABLE_SUFFIXES,
    Row,
    positions_in,
    read_document,
    read_rows,
    whole_number,
)
from gesture_models.sources.timed.table import TIMED_COLUMNS


def is_table(name: str) -> bool:
    return name.lower().endswith((*TABLE_SUFFIXES, ".json"))


def cells_for(paths: Iterable[str]) -> set[str]:
    """A table may name a file from its own folder, in any case, and with no suffix."""
    cells = set()
    for path in map(_as_cell, paths):
        for parts in (path.split("/"), path.removesuffix(PurePosixPath(path).suffix).split("/")):
            cells |= {"/".join(parts[start:]) for start in range(len(parts))}
    return cells


def without_rows(file: Path, name: str, person: Person, source: str) -> bytes | None:
    """None if it has no row of theirs, or is no table that a reader takes. Empty if it has no other."""
    with suppress(GestureError):
        if name.lower().endswith(".json"):
            return _without_records(file, person, source)
        rows = list(read_rows(file))
        if table := read_table(file):
            theirs, count = _landmark_lines(table, person, source), len(table.lines)
        else:
            theirs, count = _listed_lines(rows, person, source)
        if theirs:
            return _without_lines(file, rows, theirs) if len(theirs) < count else b""
    return None


def _without_records(file: Path, person: Person, source: str) -> bytes | None:
    """HaGRID's, by the id of each photo."""
    if not isinstance(records := read_document(file), dict):
        return None

    def is_theirs(photo: str, record: object) -> bool:
        return isinstance(record, dict) and (
            person.is_named(str(record.get("user_id") or ""), source)
            or value_digest(photo.lower()) in person.contents
        )

    kept = {photo: record for photo, record in records.items() if not is_theirs(photo, record)}
    if len(kept) == len(records):
        return None
    return json.dumps(kept, ensure_ascii=False).encode() if kept else b""


def _landmark_lines(table: Table, person: Person, source: str) -> set[int]:
    def by_content(clips: bool) -> set[int]:
        """The row that each sample of theirs is named after."""
        samples = samples_of("", table, [], Layout(clips))
        numbers = {int(one.path[1:]) for one in samples if value_digest(one.landmarks) in person.contents}
        return {row for row, number in enumerate(table.numbers) if number in numbers}

    rows = {row for row, name in enumerate(table.field("person")) if person.is_named(name, source)}
    rows |= by_content(clips=False)
    # Most tables hold no clips.
    with suppress(GestureError):
        if firsts := by_content(clips=True):
            clips = clips_of(table, table.field("label"))
            rows.update(*(clip.rows for clip in clips if firsts.intersection(clip.rows)))
    return {table.lines[row] for row in rows}


def _listed_lines(rows: list[Row], person: Person, source: str) -> tuple[set[int], int]:
    """Of a table that names files: their lines, and how many it has below its header."""
    for at, header in enumerate(rows):
        if {"path", "person"} & set(positions := positions_in(header, TIMED_COLUMNS)):
            if "path" not in positions and "label" not in positions:
                break
            body = {row.line: row.cells for row in rows[at + 1 :] if row.cells != header.cells}
            paths, people = (
                {line: "".join(cells[positions.get(name, len(cells)) :][:1]) for line, cells in body.items()}
                for name in ("path", "person")
            )
            named = {line for line, one in people.items() if person.is_named(whole_number(one), source)}
            # Any one row may say who is in a video.
            files = (person.cells | {_as_cell(paths[line]) for line in named}) - {""}
            unnamed = {line for line, path in paths.items() if not people[line] and _as_cell(path) in files}
            return named | unnamed, len(body)
    return set(), 0


def _without_lines(file: Path, rows: list[Row], theirs: set[int]) -> bytes:
    """A row is known by its last line, and a quoted cell may span several."""
    lines, kept, start = file.read_bytes().splitlines(keepends=True), [], 0
    for row in rows:
        own = lines[start : row.line]
        if row.line in theirs:
            own = own[: next((at for at, line in enumerate(own) if line.count(b'"') % 2), len(own) - 1)]
        kept += own
        start = row.line
    return b"".join(kept + lines[start:])


def _as_cell(path: str) -> str:
    return composed(path).lower().replace("\\", "/").removeprefix("./").rstrip("/")
