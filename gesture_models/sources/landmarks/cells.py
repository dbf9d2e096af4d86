"""The numbers in a table's cells."""

import math
from collections.abc import Sequence

import numpy as np

LARGEST = 1e9
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "none", "null", "-"}


def number(cell: str) -> float:
    """NaN for a cell that holds none."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def numbers(cells: Sequence[str]) -> list[float]:
    try:
        return list(map(float, cells))
    except ValueError:
        pass
    try:
        # Decimal commas, a whole row at once.
        return list(map(float, "\0".join(cells).replace(",", ".").split("\0")))
    except ValueError:
        return list(map(number, cells))


def as_coordinates(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def is_text(cell: str) -> bool:
    return not is_blank(cell) and math.isnan(number(cell))
