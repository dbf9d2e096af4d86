"""Annotation files, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from gesture_models.errors import GestureError
from gesture_models.files import read_text
from gesture_models.labels import plain

MAX_TABLE_BYTES = 512 * 2**20
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
HEAD_ROWS = 30

# Of separators that fit equally, the first wins: `1,5;2,5` has decimal commas, not three cells.
_SEPARATORS = ("\t", ";", "|", ",")


class Row(NamedTuple):
    file: Path
    line: int
    cells: list[str]

    def error(self, cause: str) -> GestureError:
        return GestureError(f"{self.file}, line {self.line}: {cause}")


def read_document(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise GestureError(f"{path}: the key {repeated!r} appears twice")
        return mapping

    try:
        return json.loads(read_text(path, MAX_TABLE_BYTES), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise GestureError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise GestureError(f"{path}: its JSON is nested too deeply to be an annotation file") from error
    except ValueError as error:
        raise GestureError(f"{path}: holds a number too long to read") from error


def read_rows(path: Path) -> Iterator[Row]:
    """The rows that hold anything, with cells trimmed and empty margin columns removed."""
    text = read_text(path, MAX_TABLE_BYTES)
    if "\0" in text:
        raise GestureError(f"{path}: not UTF-8 text; save it as UTF-8")
    separator = max(_SEPARATORS, key=lambda candidate: _rows_divided(text[: 1 << 16], candidate))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    margin = int(all(line.startswith(separator) for line in text[: 1 << 16].splitlines() if line))
    try:
        for cells in reader:
            cells = list(map(str.strip, cells[margin:] if margin else cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (len(cells) == 1 and cells[0].lower().startswith(("#", "sep="))):
                yield Row(path, reader.line_num, cells)
    except csv.Error as error:
        raise GestureError(f"{path}, line {reader.line_num}: {error}") from error


def read_records(path: Path, columns: dict[str, tuple[str, ...]]) -> Iterator[tuple[Row, dict[str, str]]]:
    """Rows by column name. `columns` gives each name's spellings.

    The first two columns are required, and are what a table with no header starts with.
    """
    rows = read_rows(path)
    head = list(islice(rows, HEAD_ROWS))
    required = list(columns)[:2]
    for index, header in enumerate(head):
        positions = positions_in(header, columns)
        if all(name in positions for name in required):
            body, heading = head[index + 1 :], header.cells
            break
    else:
        titles = next((index for index, row in enumerate(head) if not _is_title(row)), len(head))
        body, heading, positions = head[titles:], [], {name: index for index, name in enumerate(required)}
        if body and (named := positions_in(body[0], columns)) and not body[0].cells[0].isdigit():
            absent = next(name for name in required if name not in named)
            raise body[0].error(f"the header has no column named {' or '.join(columns[absent])}")
    for row in chain(body, rows):
        if row.cells != heading:
            cells = row.cells + [""] * (max(positions.values()) + 1 - len(row.cells))
            yield row, dict.fromkeys(columns, "") | {name: cells[index] for name, index in positions.items()}


def whole_number(cell: str) -> str:
    """A spreadsheet may have saved the id 24 as `24.0` or `2.4E+01`."""
    if re.fullmatch(r"[0-9]+[.,][0-9]+([eE]\+[0-9]{1,2})?", cell):
        number = Decimal(cell.replace(",", "."))
        return str(int(number)) if number == int(number) else cell
    return cell


def positions_in(header: Row, columns: dict[str, tuple[str, ...]]) -> dict[str, int]:
    names = [plain(cell) for cell in header.cells]
    positions = {}
    for column, spellings in columns.items():
        if spelling := next((spelling for spelling in spellings if spelling in names), None):
            if names.count(spelling) > 1:
                raise header.error(f"two columns are named {spelling}")
            positions[column] = names.index(spelling)
    return positions


def _is_title(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1 and not row.cells[0].isdigit()


def _rows_divided(text: str, separator: str) -> int:
    """How many of the first rows `separator` divides into the same number of cells, two or more."""
    rows = islice(csv.reader(io.StringIO(text), delimiter=separator), 4 * HEAD_ROWS)
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)
