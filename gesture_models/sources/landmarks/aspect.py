"""Giving x and y one unit. MediaPipe divides x by the picture's width, and y by its height."""

import numpy as np

from gesture_models.console import printable, say
from gesture_models.errors import GestureError
from gesture_models.sources.landmarks.cells import number, numbers
from gesture_models.sources.landmarks.shape import spans
from gesture_models.sources.landmarks.table import Table

_PALM = [0, 1, 5, 9, 13, 17]
# Those landmarks on a palm that faces the camera, along it and across it: medians of tracked hands.
_FLAT_PALM = np.array([[0, 0.21, 0.98, 1, 0.92, 0.76], [0, 0.32, 0.25, 0, -0.23, -0.43]]).T
FEWEST_LABELS = 4
FEWEST_HANDS_OF_A_LABEL = 5
# These three are logarithms of an aspect.
WIDEST_STANDARD_ERROR = 0.07
PLAINLY_STRETCHED = 0.35
WIDEST_PICTURE = 0.8
# Past this are pixels, and up to it perhaps percentages.
LARGEST_SHARE = 110
FEWEST_PIXELS = 16


def aspects(table: Table, stated: float | None) -> np.ndarray:
    """What to multiply each row's x by."""
    sound, labels = table.is_sound, np.array(table.field("label"))
    found = _column(table, "aspect")
    if "width" in table.fields and sound.any() and _are_fractions(table.points[sound]):
        width, height = (_column(table, name, FEWEST_PIXELS) for name in ("width", "height"))
        found = np.where(np.isnan(found), width / height, found)
    if (unknown := sound & np.isnan(found)).any():
        found[unknown] = _common_aspect(table, table.points[unknown], labels[unknown], stated)
    return np.nan_to_num(found, nan=1)


def judged_aspect(points: np.ndarray, labels: np.ndarray) -> float | None:
    """The aspect at which palms have their usual shape, or None where these hands do not settle it.

    A palm that is turned away looks just as a squeezed one does, and each gesture is turned in its own
    way. So a label is one witness, however many rows it has, and several must agree.
    """
    # How far the flat palm is stretched along x and along y, to lie on each hand.
    stretches = np.linalg.norm(
        np.linalg.pinv(_FLAT_PALM - _FLAT_PALM.mean(axis=0)) @ points[:, _PALM], axis=1
    )
    logs = np.diff(np.log(stretches + 1e-12))[:, 0]
    _, owners, counts = np.unique(labels, return_inverse=True, return_counts=True)
    votes = np.array(
        [np.median(logs[owners == at]) for at in np.flatnonzero(counts >= FEWEST_HANDS_OF_A_LABEL)]
    )
    if len(votes) < FEWEST_LABELS:
        return None
    middle = np.median(votes)
    error = 1.86 * np.median(np.abs(votes - middle)) / np.sqrt(len(votes))
    is_settled = error <= WIDEST_STANDARD_ERROR and abs(middle) <= WIDEST_PICTURE
    return round(float(np.exp(middle)), 2) if is_settled else None


def _common_aspect(table: Table, points: np.ndarray, labels: np.ndarray, stated: float | None) -> float:
    name = printable(table.file)
    if (np.abs(points) > LARGEST_SHARE).mean() > 0.01:
        if stated and stated != 1:
            say(f"{name}: its landmarks are in pixels, so `aspect` is not applied to it")
        return 1
    if stated:
        return stated
    judged, are_fractions = judged_aspect(points, labels), _are_fractions(points)
    if judged and (are_fractions or abs(np.log(judged)) > PLAINLY_STRETCHED):
        say(f"{name}: by the hands' shape, its pictures' aspect is about {judged}. Set `aspect` if known")
        return judged
    if are_fractions:
        raise GestureError(
            f"{table.file}: its landmarks are fractions of a picture whose shape it does not give. Give "
            "`gestures sources add` the width and height, as in --aspect 16:9, or set the source's `aspect` "
            "in params.yaml. If x and y share a unit already, the aspect is 1."
        )
    if not judged:
        say(f"{name}: x and y are taken to share a unit. If they were fractions of a picture, set `aspect`")
    return 1


def _are_fractions(points: np.ndarray) -> bool:
    """Inside the picture, or small and measured from the wrist. Not scaled to the hand, nor centred on it."""
    sizes = spans(points).max(axis=1)
    is_inside = ((points > -0.02) & (points < 1.02)).mean() > 0.9 and np.median(np.abs(sizes - 1)) > 1e-3
    return bool(is_inside or (not points[:, 0].any() and np.median(sizes) < 0.6))


def _column(table: Table, name: str, least: float = 0.1) -> np.ndarray:
    if name not in table.fields:
        return np.full(len(table.lines), np.nan)
    cells = table.fields[name]
    values = np.array([_ratio(cell) for cell in cells] if name == "aspect" else numbers(cells))
    return np.where(np.isfinite(values) & (values >= least), values, np.nan)


def _ratio(cell: str) -> float:
    width, _, height = cell.partition(":")
    return number(width) / (number(height or "1") or np.nan)
