"""The table that says when each gesture starts and ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.labels import NONE, composed, plain
from gesture_models.sources.label_tables import COLUMNS, is_total
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import side_named
from gesture_models.sources.tables import (
    HEAD_ROWS,
    TABLE_SUFFIXES,
    Row,
    positions_in,
    read_rows,
    whole_number,
)
from gesture_models.sources.timed.columns import time_columns

WHO = ("person", "recording", "split")
TIMED_COLUMNS = COLUMNS | {
    "path": (*COLUMNS["path"], "video_path", "video_file", "video_name", "video_id"),
    "label": (*COLUMNS["label"], "action", "command", "annotation"),
}
_SECONDS = re.compile(r"([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+][0-9]{1,2})? ?(?:s|secs?)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:([0-9]{1,3}):(?=[0-5]?[0-9]:))?([0-9]{1,4}):([0-5][0-9](?:[.,][0-9]+)?)")


@dataclass(frozen=True)
class Entry:
    row: Row
    path: str
    label: str
    times: tuple[float, float] | None
    """A `none` may have no times, and then only says who is in its video."""
    who: dict[str, str]


def timed_tables(listing: Listing) -> list[str]:
    """The tables that have columns for a start and an end."""
    return [file for file in listing.files(TABLE_SUFFIXES) if _is_timed(listing.root / file)]


def read_entries(file: Path) -> Iterator[Entry]:
    rows = read_rows(file)
    header = _header_among(rows)
    if header is None:
        raise GestureError(f"{file}: no header names the columns start and end, as in `path,start,end,label`")
    positions = positions_in(header, TIMED_COLUMNS) | _in_seconds(header)
    if "label" not in positions:
        raise header.error(f"the header has no column named {' or '.join(TIMED_COLUMNS['label'])}")
    for row in rows:
        if row.cells != header.cells and not is_total(row.cells[0]):
            if len(row.cells) > len(header.cells) and _has_split_time(row, positions):
                raise row.error("has more cells than the header. Put a time with a decimal comma in quotes")
            cells = {name: row.cells[at] for name, at in positions.items() if at < len(row.cells)}
            yield _entry(row, dict.fromkeys((*TIMED_COLUMNS, "start", "end"), "") | cells)


def _is_timed(file: Path) -> bool:
    try:
        return _header_among(read_rows(file)) is not None
    except GestureError:
        return False


def _header_among(rows: Iterator[Row]) -> Row | None:
    return next((row for row in islice(rows, HEAD_ROWS) if time_columns(row)), None)


def _in_seconds(header: Row) -> dict[str, int]:
    positions = {}
    for name, columns in time_columns(header).items():
        fitting = [at for at, unit in columns.items() if unit == "seconds"]
        if not fitting:
            at, unit = next(iter(columns.items()))
            raise header.error(f"{header.cells[at]} is in {unit}. Give seconds or mm:ss, in a column {name}")
        if len(fitting) > 1 and plain(header.cells[fitting[0]]) == plain(header.cells[fitting[1]]):
            raise header.error(f"two columns are named {header.cells[fitting[0]]}")
        positions[name] = fitting[0]
    return positions


def _has_split_time(row: Row, positions: dict[str, int]) -> bool:
    """A note beside the last column is harmless. A bare number after the times has shifted every cell."""
    return row.cells[max(positions["start"], positions["end"]) + 1].isdecimal()


def _entry(row: Row, cells: dict[str, str]) -> Entry:
    label, *who = (composed(whole_number(cells[name])) for name in ("label", *WHO))
    if not label:
        raise row.error(f"expected a label, got {', '.join(row.cells)!r}")
    if cells["split"] and not side_named(cells["split"]):
        raise row.error(f"the split {cells['split']!r} is not train, val or test")
    label, times = NONE if plain(label) == NONE else label, None
    if label != NONE or cells["start"] or cells["end"]:
        times = _seconds(row, "start", cells["start"]), _seconds(row, "end", cells["end"])
        if times[1] <= times[0]:
            raise row.error(f"the end, {cells['end']}, is not after the start, {cells['start']}")
    path = cells["path"].replace("\\", "/").removeprefix("./")
    return Entry(row, path, label, times, dict(zip(WHO, who, strict=True)) | {"split": side_named(who[-1])})


def _seconds(row: Row, name: str, cell: str) -> float:
    if match := _SECONDS.fullmatch(cell):
        return round(float(match[1].replace(",", ".") + (match[2] or "")), 3)
    if match := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
        return round(3600 * hours + 60 * minutes + seconds, 3)
    raise row.error(f"the {name}, {cell!r}, is not a time. Give seconds, as 75.5, or [h:]mm:ss, as 1:15.5")
