"""The tables that label a folder's files: by a column of labels, or by a column of 0 and 1 for each label."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.labels import composed, plain
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.tables import HEAD_ROWS, Row, read_records, read_rows, whole_number
from gesture_models.sources.timed.columns import time_columns

ROBOFLOW_TABLE = "_classes.csv"
TIMED_ADVICE = "which a `folder` source would ignore. Add it with --kind timed (`kind: timed` in params.yaml)"
COLUMNS = {
    "path": ("path", "file", "filename", "file_name", "filepath", "file_path", "image", "video", "clip"),
    "label": ("label", "gesture", "class"),
    "person": ("person", "subject", "user", "user_id"),
    "recording": ("recording", "session"),
    "split": ("split", "side"),
}
_MARKS = {"1": True, "true": True, "0": False, "false": False, "": False}
_NO_CLASS = "unlabeled"
_TOTALS = ("total", "totals", "grand_total", "subtotal", "sum", "count")

Labelled = tuple[Row, dict[str, str], list[str]]
"""A row, its fields and its labels. A row of marks may have none, or several."""


def tables_named(listing: Listing, table: str) -> list[str]:
    """The table at that path, or else each folder's own table of that name."""
    if (listing.root / table).is_file():
        return [Path(table).as_posix()]
    name = composed(table)
    found = [file for file in listing.files((Path(table).suffix.lower(),)) if _is_at(file, name)]
    if not found:
        raise GestureError(f"{listing.root / table}: there is no such table")
    return found


def has_roboflow_tables(listing: Listing) -> bool:
    return any(ROBOFLOW_TABLE in content.names for content in listing.folders.values())


def read_labels(file: Path) -> Iterator[Labelled]:
    rows = read_rows(file)
    head = list(islice(rows, HEAD_ROWS))
    header = next((row for row in head if _column(row, "path") is not None and len(row.cells) > 1), None)
    if header and _is_one_hot(header, body := head[head.index(header) + 1 :]):
        return _marked(header, [*body, *rows])
    if header and time_columns(header):
        raise header.error(f"has columns for a start and an end, {TIMED_ADVICE}")
    return _named(file)


def _named(file: Path) -> Iterator[Labelled]:
    for row, fields in read_records(file, COLUMNS):
        if not is_total(fields["path"]):
            if not (fields["path"] and fields["label"]):
                raise row.error(f"expected a path and a label, got {', '.join(row.cells)!r}")
            for name in ("label", "person", "recording"):
                if fields[name][:1].isdigit():
                    fields[name] = whole_number(fields[name])
            yield row, fields, [fields["label"]]


def _is_at(file: str, path: str) -> bool:
    return join("/", composed(file)).endswith(f"/{path}")


def _is_one_hot(header: Row, body: list[Row]) -> bool:
    body = [row for row in body if row.cells != header.cells and not any(map(is_total, row.cells))]
    of_marks = {at for at in range(len(header.cells)) if all(_mark(row, at) is not None for row in body)}
    label = _column(header, "label")
    if header.file.name == ROBOFLOW_TABLE and _column(header, "split") is None:
        # One of its classes may be named `gesture`.
        return label is None or (label in of_marks and len(header.cells) > 2)
    return label is None and len(of_marks - {_column(header, name) for name in COLUMNS}) > 1


def _marked(header: Row, rows: list[Row]) -> Iterator[Labelled]:
    path = _column(header, "path") or 0
    rows = [row for row in rows if row.cells != header.cells and not is_total(_cell(row, path))]
    classes = _classes(header, rows)
    positions = {name: index for name in COLUMNS if (index := _column(header, name)) not in (None, *classes)}
    for row in rows:
        if len(row.cells) > len(header.cells) or not _cell(row, path):
            raise row.error(f"expected a file and a 0 or 1 for each class, got {', '.join(row.cells)!r}")
        fields = {name: _cell(row, index) for name, index in positions.items() if index is not None}
        labels = [header.cells[index] for index in classes if _mark(row, index)]
        yield row, fields, [label for label in labels if plain(label) != _NO_CLASS]


def _classes(header: Row, rows: list[Row]) -> list[int]:
    """The columns of marks. One that is mostly something else holds notes, or counts the rows."""
    classes: dict[str, int] = {}
    for index, name in enumerate(header.cells):
        others = [row for row in rows if _mark(row, index) is None]
        if not name or 2 * len(others) > sum(bool(_cell(row, index)) for row in rows):
            continue
        if others:
            raise others[0].error(f"expected 0 or 1 under {name}, got {_cell(others[0], index)!r}")
        if classes.setdefault(composed(name), index) != index:
            raise header.error(f"two columns are named {name}")
    return list(classes.values())


def _column(header: Row, name: str) -> int | None:
    names = [plain(cell) for cell in header.cells]
    return next((names.index(spelling) for spelling in COLUMNS[name] if spelling in names), None)


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _mark(row: Row, index: int) -> bool | None:
    cell = _cell(row, index)
    return _MARKS[cell] if cell in _MARKS else _MARKS.get(whole_number(cell).lower())


def is_total(path: str) -> bool:
    return path.lower().rstrip(":").replace(" ", "_") in _TOTALS
