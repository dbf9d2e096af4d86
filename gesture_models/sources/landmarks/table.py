"""A landmark table's rows, as an array of points and a list for each other field."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.sources.landmarks.cells import LARGEST, as_coordinates, is_blank, is_text, number, numbers
from gesture_models.sources.landmarks.columns import Columns, find_columns
from gesture_models.sources.landmarks.header import is_header, words
from gesture_models.sources.landmarks.shape import are_hands, is_filled, is_mostly_hands
from gesture_models.sources.tables import HEAD_ROWS, Row, read_rows

FEWEST_CELLS = 42
TRIED_ROWS = 300
_TOTAL = re.compile(r"(.*[ _])?(sub|grand)?totals?:?", re.IGNORECASE)
_STATISTIC = re.compile(r"(sum|mean|average|avg|median|count|min|max|std|stdev):?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    file: Path
    headings: dict[str, str]
    """What the header calls each field."""
    numbers: list[int]
    """Each row's place below the header, from 1."""
    lines: list[int]
    fields: dict[str, list[str]]
    points: np.ndarray
    """Rows x 21 x (x, y), as written."""
    problems: list[str]
    doubt: str = ""
    """Set where the header names landmarks, and yet most rows make no hand."""

    def field(self, name: str) -> list[str]:
        return self.fields.get(name) or [""] * len(self.lines)

    @property
    def is_sound(self) -> np.ndarray:
        return np.array([not problem for problem in self.problems], bool)

    def error(self, row: int, cause: str) -> GestureError:
        return GestureError(f"{self.file}, line {self.lines[row]}: {cause}")


def open_table(file: Path) -> tuple[Row | None, Iterator[Row]] | None:
    """The header, if any, and the rows below it. None where no early row is wide enough for a hand."""
    rows = map(_divided, read_rows(file))
    head = list(islice(rows, HEAD_ROWS))
    wide = [index for index, row in enumerate(head) if len(row.cells) >= FEWEST_CELLS]
    if not wide:
        return None
    header = head[wide[0]] if is_header(head[wide[0]]) else None
    body = chain(head[wide[0] + bool(header) :], rows)
    return header, (row for row in body if not header or row.cells != header.cells)


def read_table(file: Path) -> Table | None:
    if (opened := open_table(file)) is None:
        return None
    header, body = opened
    head, tried = [], []
    for row in body:
        head.append(row)
        if len(row.cells) >= FEWEST_CELLS and len(set(row.cells)) > 10 and not _TOTAL.fullmatch(row.cells[0]):
            _refuse_second_header(row)
            tried.append(row)
            if len(tried) == TRIED_ROWS:
                break
    if not tried:
        raise GestureError(f"{file}: no row holds a hand's landmarks")
    return _checked(_parsed(file, header, chain(head, body), find_columns(header, tried)))


def _divided(row: Row) -> Row:
    """NumPy's `savetxt` puts spaces between its numbers."""
    if len(row.cells) > 1 or sum(not is_text(word) for word in row.cells[0].split()) < FEWEST_CELLS:
        return row
    return row._replace(cells=row.cells[0].split())


def _refuse_second_header(row: Row) -> None:
    if len(row.cells) >= FEWEST_CELLS and len(set(row.cells)) > 10 and is_header(row):
        raise row.error("a second header, unlike the first; give each table a file of its own")


def _parsed(file: Path, header: Row | None, body: Iterator[Row], columns: Columns) -> Table:
    coordinates_of = itemgetter(*columns.coordinates)
    others_of = itemgetter(0, *columns.fields.values())
    values, lines, others, problems = array("d"), [], [], []
    for row in body:
        cells, problem = row.cells, ""
        if len(cells) < columns.width:
            cells = cells + [""] * (columns.width - len(cells))
        own = numbers(texts := coordinates_of(cells))
        if len(cells) > columns.width:
            problem = f"line {row.line} has {len(cells)} cells, not {columns.width}"
        elif not math.hypot(*own) < LARGEST:
            _refuse_second_header(row)
            problem = _why_unread(row, texts)
        values.fromlist(own)
        lines.append(row.line)
        others.append(others_of(cells))
        problems.append(problem)
    points = as_coordinates(np.frombuffer(values)).reshape(-1, 21, 2)
    firsts, *by_field = zip(*others, strict=True)
    fields = dict(zip(columns.fields, by_field, strict=True))
    kept = _are_samples(firsts, fields["label"], points)
    return Table(
        file,
        {name: words(header.cells[place]) for name, place in columns.fields.items()} if header else {},
        list(compress(range(1, len(lines) + 1), kept)),
        list(compress(lines, kept)),
        {name: list(compress(cells, kept)) for name, cells in fields.items()},
        points[kept],
        list(compress(problems, kept)),
    )


def _why_unread(row: Row, cells: tuple[str, ...]) -> str:
    if all(map(is_blank, cells)):
        return f"line {row.line} has no hand"
    faulty = next(cell for cell in cells if not abs(number(cell)) < LARGEST / len(cells))
    return f"line {row.line} has {faulty!r} where a number belongs"


def _are_samples(firsts: tuple[str, ...], labels: tuple[str, ...], points: np.ndarray) -> list[bool]:
    """Not a note under the table, nor a row that sums up others. `sum` on many rows is a gesture."""
    has_numbers = (~np.isnan(points)).sum(axis=(1, 2)) > 1
    shown = Counter(compress(labels, has_numbers))
    named = set(filter(is_text, set(labels)))
    captions = [label if label in named else first for first, label in zip(firsts, labels, strict=True)]
    summaries = {
        caption
        for caption, count in Counter(captions).items()
        if (_TOTAL.fullmatch(caption) and (count <= len(shown) or caption not in shown))
        or (_STATISTIC.fullmatch(caption) and count == 1)
    }
    return [
        caption not in summaries and label in shown for caption, label in zip(captions, labels, strict=True)
    ]


def _checked(table: Table) -> Table:
    problems, filled = list(table.problems), is_filled(table.points)
    for row in np.flatnonzero(table.is_sound & ~filled).tolist():
        problems[row] = f"line {table.lines[row]} has all its landmarks at one point"
    if not is_mostly_hands(table.points[filled][:: len(filled) // (10 * TRIED_ROWS) + 1]):
        doubt = f"{table.file}: most rows make no hand, with landmarks numbered as MediaPipe's are"
        return replace(table, problems=problems, doubt=doubt)
    for row in np.flatnonzero(table.is_sound & filled & ~are_hands(table.points)).tolist():
        problems[row] = f"line {table.lines[row]} has points that make no hand"
    return replace(table, problems=problems)
