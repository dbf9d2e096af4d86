"""Tables of a label and 21 landmarks a row."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from gesture_models.errors import GestureError
from gesture_models.labels import plain
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, Sample, SourceKind, side_named
from gesture_models.sources.tables import HEAD_ROWS, TABLE_SUFFIXES, Row, read_rows, whole_number

_AXES_BY_WIDTH = {43: 2, 64: 3}
_COORDINATE = re.compile(r"(?P<axis>[xy])_?(?P<point>\d+)|\D*(?P<point_first>\d+)_?(?P<axis_last>[xy])")
_FIELDS = {"label": "label", "class": "label", "gesture": "label"} | {
    name: name for name in ("person", "recording", "split")
}


@dataclass(frozen=True)
class ColumnMap:
    coordinates: list[int]
    fields: dict[str, int]
    width: int
    heading: list[str] = field(default_factory=list)


def read(listing: Listing, layout: Layout) -> Iterator[Sample]:
    tables = list(listing.files(TABLE_SUFFIXES))
    for table in tables:
        rows = read_rows(listing.root / table)
        head = list(islice(rows, HEAD_ROWS))
        start = next((index for index, row in enumerate(head) if len(row.cells) >= 42), None)
        if start is None:
            continue
        columns = _columns(head[start])
        names = _label_names(listing, table, tables)
        body = (row for row in chain(head[start:], rows) if row.cells != columns.heading)
        for number, row in enumerate(body, 1):
            yield _sample(f"{table}#{number}", row, columns, names)


def _columns(first: Row) -> ColumnMap:
    width = len(first.cells)
    is_number = [not math.isnan(_number(cell)) for cell in first.cells]
    counts_columns = first.cells[1:4] in (["0", "1", "2"], ["1", "2", "3"])
    is_header = sum(is_number) < width / 2 or counts_columns
    headings = [plain(cell) for cell in first.cells] if is_header else []
    fields = {_FIELDS[name]: index for index, name in enumerate(headings) if name in _FIELDS}
    named = sorted(
        (int(match["point"] or match["point_first"]), match["axis"] or match["axis_last"], index)
        for index, name in enumerate(headings)
        if (match := _COORDINATE.fullmatch(name))
    )
    if len(named) == len({key[:2] for key in named}) == 42 and "label" in fields:
        return ColumnMap([index for *_, index in named], fields, width, first.cells)
    if width not in _AXES_BY_WIDTH or named:
        raise first.error(
            f"expected a label and 21 x (x, y) or (x, y, z), got {width} cells. "
            "With other columns, add a header: label, x0, y0 ... x20, y20"
        )
    label = fields.get("label", width - 1 if all(is_number[:-1]) and first.cells[-1][0].isalpha() else 0)
    values = [index for index in range(width) if index != label]
    coordinates = [index for at, index in enumerate(values) if at % _AXES_BY_WIDTH[width] < 2]
    return ColumnMap(coordinates, {"label": label}, width, first.cells if is_header else [])


def _sample(path: str, row: Row, columns: ColumnMap, names: list[str]) -> Sample:
    cells = row.cells + [""] * (columns.width - len(row.cells))
    fields = {name: cells[index] for name, index in columns.fields.items()}
    label = whole_number(fields["label"])
    if not label or (not label.isdecimal() and not math.isnan(_number(label))):
        raise row.error(f"expected a label, got {label!r}")
    if names and label.isdecimal():
        if int(label) >= len(names):
            raise row.error(f"label {label} has no name: the label file lists only {len(names)}")
        label = names[int(label)]
    points = tuple(_number(cells[index]) for index in columns.coordinates)
    problem = ""
    if len(cells) > columns.width:
        problem = f"line {row.line} has {len(cells)} cells, not {columns.width}"
    elif faulty := [cells[at] for at, x in zip(columns.coordinates, points, strict=True) if not abs(x) < 1e9]:
        problem = f"line {row.line} has {faulty[0]!r} where a number belongs"
    elif len(set(points)) < 3:
        problem = f"line {row.line} has all its landmarks at one point"
    return Sample(
        path,
        label,
        "landmarks",
        person=fields.get("person", ""),
        recording=fields.get("recording", ""),
        official_side=side_named(fields.get("split", "")),
        landmarks=() if problem else points,
        problem=problem,
    )


def _label_names(listing: Listing, table: str, tables: list[str]) -> list[str]:
    """`keypoint.csv` may number its labels, and name them one a line in `keypoint*label*.csv`."""
    stem = table.rsplit(".", 1)[0]
    files = [other for other in tables if other.startswith(stem) and "label" in other[len(stem) :].lower()]
    if len(files) > 1:
        raise GestureError(f"{listing.root / table}: both {files[0]} and {files[1]} could name its labels")
    rows = list(read_rows(listing.root / files[0])) if files else []
    for row in rows:
        if len(row.cells) > 1:
            raise row.error("expected one label name a line")
    return [row.cells[0] for row in rows if plain(row.cells[0]) not in ("label", "labels")]


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


KIND = SourceKind(read, expects="a CSV file of a label and 21 x (x, y) or (x, y, z) a row")
