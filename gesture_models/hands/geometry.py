"""The 21 landmarks of a hand, and its size."""

import numpy as np

KNUCKLES = [5, 9, 13, 17]
FINGERTIPS = [4, 8, 12, 16, 20]
PARENTS = np.array([0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19])
"""The landmark that each one hangs from. The wrist stands for itself."""

REACH_PALMS = 8
"""An arm's length. Whatever is further than this from a hand is someone else's."""
SHOULDERS_PALMS = 6
"""One person's two raised hands are seldom further apart."""
STEADY_PALMS = 0.3
"""A hand that stays within this keeps its place."""

_TINY = 1e-6


def as_complex(landmarks: np.ndarray) -> np.ndarray:
    """Each (x, y) as x + iy, so that `abs` is a length and one product both stretches and turns."""
    return landmarks[..., 0] + 1j * landmarks[..., 1]


def length(vectors: np.ndarray) -> np.ndarray:
    # NumPy reduces along an axis of two several times more slowly.
    squares = vectors * vectors
    return np.sqrt(squares[..., 0] + squares[..., 1])


def palm_size(landmarks: np.ndarray) -> np.ndarray:
    """The palm's length for ... x 21 x 2 landmarks, judged by its width where it points at the camera."""
    along = np.max(length(landmarks[..., KNUCKLES, :] - landmarks[..., :1, :]), axis=-1)
    width = length(landmarks[..., 5, :] - landmarks[..., 17, :])
    reach = np.maximum(
        *(np.max(one, axis=-1) - np.min(one, axis=-1) for one in (landmarks[..., 0], landmarks[..., 1]))
    )
    return np.maximum(np.maximum(along, 1.4 * width), np.maximum(0.4 * reach, _TINY))


def middle(landmarks: np.ndarray) -> np.ndarray:
    """The middle of the palm, which stays put as the fingers move."""
    return landmarks[..., [0, 5, 17], :].mean(axis=-2)


def hand_length(landmarks: np.ndarray) -> float:
    return float(np.ptp(landmarks, axis=0).max())


def apart(first: np.ndarray, second: np.ndarray, hand: np.ndarray) -> float:
    """The mean distance between two points or sets of points, in palms of a hand."""
    return float(length(first - second).mean() / palm_size(hand))
