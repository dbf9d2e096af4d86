"""Which column holds what: by name, else by the one arrangement in which the numbers make hands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gesture_models.sources.landmarks.cells import as_coordinates, is_text, numbers
from gesture_models.sources.landmarks.header import field_columns, landmark_columns, words
from gesture_models.sources.landmarks.shape import MOST_STRAIN, is_filled, is_mostly_hands, strain
from gesture_models.sources.tables import Row

CLEAR_LEAD = 0.05
"""In strain, of one arrangement over the next."""
MOST_OTHER_COLUMNS = 20
_ADD_HEADER = "Name the columns in a header: label, x0, y0 ... x20, y20"
_ROW_NUMBERS = ("", "index", "unnamed_0", "row")


@dataclass(frozen=True)
class Columns:
    coordinates: list[int]
    """x0, y0 ... x20, y20."""
    fields: dict[str, int]
    width: int


@dataclass(frozen=True)
class _Arrangement:
    columns: np.ndarray
    """21 x axes."""
    order: str

    @property
    def coordinates(self) -> list[int]:
        return self.columns[:, :2].ravel().tolist()

    def __str__(self) -> str:
        return f"{self.order} in columns {self.columns.min() + 1} to {self.columns.max() + 1}"


def find_columns(header: Row | None, body: Sequence[Row]) -> Columns:
    """`body` is some of the rows that hold a hand's worth of cells."""
    first = header or body[0]
    width = len(header.cells) if header else int(np.bincount([len(row.cells) for row in body]).argmax())
    cells = [(row.cells + [""] * width)[:width] for row in body]
    values = as_coordinates(np.array([numbers(row) for row in cells]).reshape(-1, width))
    fields = field_columns(header, body) if header else {}
    others = [index for index in range(width) if index not in fields.values()]
    if header and 0 in others and words(header.cells[0]) in _ROW_NUMBERS:
        others.remove(0)
    texts = {index for index in others if 2 * sum(is_text(row[index]) for row in cells) > len(cells)}

    if header and (coordinates := landmark_columns(header)):
        _refuse_wrong_names(header, values, coordinates)
        spare = [index for index in others if index not in coordinates]
        spare = [index for index in spare if index in texts] or spare
    else:
        arrangement = _arrangement(first, values, others, texts, has_label="label" in fields)
        coordinates = arrangement.coordinates
        spare = [index for index in others if index not in arrangement.columns]
    if "label" not in fields:
        if len(spare) != 1:
            raise first.error(_why_no_label(header, coordinates, spare))
        fields["label"] = spare[0]
        if len(body) >= 10 and (np.diff(values[:, spare[0]]) > 0).all():
            raise first.error(
                f"column {spare[0] + 1} numbers the rows, and none holds a label. {_ADD_HEADER}"
            )
    return Columns(coordinates, fields, width)


def _arrangement(
    first: Row, values: np.ndarray, free: list[int], texts: set[int], has_label: bool
) -> _Arrangement:
    if len(free) > 84 + MOST_OTHER_COLUMNS:
        raise first.error(f"{len(free)} columns are too many to find a hand in. {_ADD_HEADER}")
    possible = (one for one in _arrangements(free) if texts.isdisjoint(one.columns.flat))
    fitting = [one for one in possible if _makes_hands(values, one.coordinates)]
    if not fitting:
        raise first.error(
            f"its {len(free)} columns make no hand, read as x, y or x, y, z, point by point or axis by axis. "
            "A hand is MediaPipe's 21 landmarks: the wrist, then each finger from the thumb, base to tip"
        )
    # The y and z of a hand make a hand too.
    most = max(one.columns.size for one in fitting)
    fitting = [one for one in fitting if one.columns.size == most]
    if len(free) - most > MOST_OTHER_COLUMNS:
        raise first.error(
            f"{fitting[0]} make a hand, but the other columns could hold a second. {_ADD_HEADER}"
        )
    if not has_label:
        fitting = [one for one in fitting if _leaves_a_label(values, free, one)] or fitting
    # Landmarks are often measured from the wrist, and its zeros then mark where a hand starts.
    fitting = [one for one in fitting if not np.nan_to_num(values[:, one.columns[0, :3]]).any()] or fitting
    best, *rest = sorted(fitting, key=lambda one: _mean_strain(values, one))
    if rest and _mean_strain(values, rest[0]) - _mean_strain(values, best) < CLEAR_LEAD:
        raise first.error(f"a hand could be {best}, or {rest[0]}. {_ADD_HEADER}")
    return best


def _arrangements(free: list[int]) -> Iterator[_Arrangement]:
    for axes in ("x, y", "x, y, z", "x, y, z, visibility"):
        count = 21 * len(axes.split())
        for start in range(len(free) - count + 1):
            block = np.array(free[start : start + count])
            yield _Arrangement(block.reshape(21, -1), f"{axes} of each point")
            # Four whole axes could as well be two hands.
            if count < 84:
                yield _Arrangement(block.reshape(-1, 21).T, f"all {axes.replace(', ', ', then all ')}")


def _makes_hands(values: np.ndarray, coordinates: list[int]) -> bool:
    return is_mostly_hands(values[:, coordinates].reshape(-1, 21, 2))


def _leaves_a_label(values: np.ndarray, free: list[int], arrangement: _Arrangement) -> bool:
    spare = values[:, [index for index in free if index not in arrangement.columns]]
    is_no_label = (spare % 1 > 0) | (spare < 0)
    return bool((is_no_label.mean(axis=0) < 0.1).any())


def _mean_strain(values: np.ndarray, arrangement: _Arrangement) -> float:
    """Axis by axis and with z, since a reading that is one column out shifts only its last axis."""
    axes = (values[:, columns, None] for columns in arrangement.columns.T[:3])
    strains = [strain(axis[is_filled(axis)]) for axis in axes]
    return float(np.mean([min(np.median(own), 2 * MOST_STRAIN) for own in strains if len(own)]))


def _refuse_wrong_names(header: Row, values: np.ndarray, coordinates: list[int]) -> None:
    """A script may write its header in one order, and its numbers in another."""
    if _makes_hands(values, coordinates):
        return
    for other in _arrangements(list(range(min(coordinates), len(header.cells)))[:84]):
        if _makes_hands(values, other.coordinates):
            raise header.error(
                f"the columns make no hand as they are named, but do as {other}; mend the header"
            )


def _why_no_label(header: Row | None, coordinates: list[int], spare: list[int]) -> str:
    if header:
        names = ", ".join(header.cells[index] for index in spare[:5])
        return "no column is named label, class, gesture or target" + (
            f"; rename one of {names}" * bool(names)
        )
    where = ", ".join(str(index + 1) for index in spare)
    doubt = f"any of columns {where} could be the label" if spare else "no column is left for a label"
    return f"a hand starts in column {min(coordinates) + 1}, and {doubt}. {_ADD_HEADER}"
