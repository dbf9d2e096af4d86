"""Whether 21 points make a hand, in any pose, unit and aspect."""

import numpy as np

from gesture_models.hands.geometry import KNUCKLES

# Tracked hands stay under 0.7, and scattered points are over 1.4.
MOST_STRAIN = 0.85
# A knuckle's distance from the next, in finger lengths. About 0.3 in a hand, and 4/3 along a path.
WIDEST_KNUCKLE_GAP = 0.9
# From the thumb's base, as a share of the rest of the hand's extent.
FURTHEST_WRIST = 1
THINNEST = 0.01
_TINY = 1e-12


def are_hands(points: np.ndarray) -> np.ndarray:
    """For N x 21 x (x, y). False where a number is missing."""
    extent = spans(points[:, 1:])
    has_breadth = extent.min(axis=1) > THINNEST * extent.max(axis=1)
    # A wrist far from the rest is most of the spread, and so hides the strain.
    has_wrist = _lengths(points[:, 1] - points[:, 0]) <= FURTHEST_WRIST * extent.max(axis=1)
    return (strain(points) <= MOST_STRAIN) & has_breadth & has_wrist


def is_mostly_hands(points: np.ndarray) -> bool:
    """Fingers that point at the camera look short in the odd row, so their length is judged over all."""
    points = points[is_filled(points)]
    gaps = _lengths(np.diff(points[:, KNUCKLES], axis=1)).mean(axis=1)
    fingers = _lengths(np.diff(points[:, 5:].reshape(-1, 4, 4, 2), axis=2)).sum(axis=2).mean(axis=1)
    fitting = are_hands(points) & (gaps <= WIDEST_KNUCKLE_GAP * fingers)
    return bool(fitting.any() and fitting.mean() >= 0.5)


def is_filled(points: np.ndarray) -> np.ndarray:
    """A tracker that saw no hand leaves blanks, or one value throughout."""
    return spans(points).max(axis=1) > 0


def spans(points: np.ndarray) -> np.ndarray:
    """N x axes. NumPy reduces along a middle axis several times more slowly."""
    return np.ptp(np.ascontiguousarray(points.transpose(1, 0, 2)), axis=0)


def strain(points: np.ndarray) -> np.ndarray:
    """How far N x 21 x axes are from what holds of every hand, as a share of their spread.

    The knuckles lie evenly in a row, the thumb starts between the wrist and its next joint, and a
    fingertip carries on the bone before it. Each is linear, so it holds along any one axis too.
    """
    fingers = points[:, 1:].reshape(len(points), 5, 4, points.shape[2])
    misses = [
        2 * np.diff(points[:, KNUCKLES], 2, axis=1),
        2 * points[:, 1:2] - points[:, :1] - points[:, 2:3],
        fingers[:, :, 3] - fingers[:, :, 2] - 0.6 * (fingers[:, :, 2] - fingers[:, :, 1]),
    ]
    spread = _lengths(points - points.mean(axis=1, keepdims=True)).mean(axis=1)
    return _lengths(np.concatenate(misses, axis=1)).mean(axis=1) / (spread + _TINY)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...a,...a->...", vectors, vectors))
