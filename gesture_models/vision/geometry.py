"""Turns 21 landmarks into numbers that describe a pose wherever the hand is and however large."""

from itertools import combinations

import numpy as np

KNUCKLES = [5, 9, 13, 17]
FINGERTIPS = [4, 8, 12, 16, 20]
PARENTS = np.array([0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19])
"""The landmark that each one hangs from. The wrist stands for itself."""

_GAPS = np.array([*combinations(FINGERTIPS, 2), *((4, joint) for joint in (5, 6, 10, 14, 17))])
_TINY = 1e-6


def as_complex(landmarks: np.ndarray) -> np.ndarray:
    """Each (x, y) as x + iy, so that `abs` is a length and one product both stretches and turns."""
    return landmarks[..., 0] + 1j * landmarks[..., 1]


def palm_size(landmarks: np.ndarray) -> np.ndarray:
    """The palm's length for ... x 21 x 2 landmarks, judged by its width where it points at the camera."""
    points = as_complex(landmarks)
    length = np.abs(points[..., KNUCKLES] - points[..., :1]).max(axis=-1)
    width = np.abs(points[..., 5] - points[..., 17])
    reach = np.maximum(np.ptp(points.real, axis=-1), np.ptp(points.imag, axis=-1))
    return np.maximum(np.maximum(length, 1.4 * width), np.maximum(0.4 * reach, _TINY))


def pose_features(landmarks: np.ndarray) -> np.ndarray:
    """N x 21 x (x, y) pixels to N rows of features.

    A mirror image gets different features, so that a task can tell pointing left from pointing right.
    Mirroring the training data is what makes a model serve both hands.
    """
    points = np.nan_to_num(np.asarray(landmarks, np.float64), posinf=0, neginf=0)
    points = (points - points[:, :1]) / palm_size(points)[:, None, None]
    up = _direction(points[:, KNUCKLES].mean(axis=1), softness=0.05)
    across = np.stack([-up[:, 1], up[:, 0]], axis=1)
    upright = points @ np.stack([across, up], axis=2)
    # Flipping the thumb's side to the right gives both hands one shape. The flip fades out as the hand
    # turns edge-on, where the side is anyone's guess.
    side = np.tanh(6 * (upright[:, [2, 5], 0].mean(axis=1) - upright[:, 17, 0]))
    upright[:, :, 0] *= side[:, None]

    fingers = _direction(points[:, FINGERTIPS] - points[:, [2, *KNUCKLES]], softness=0.15)
    blocks = [
        upright[:, 1:] - (0, 1),
        2 * (upright - upright[:, PARENTS])[:, 1:],
        2 * np.linalg.norm(points[:, _GAPS[:, 0]] - points[:, _GAPS[:, 1]], axis=2) - 1,
        np.linalg.norm(points[:, FINGERTIPS], axis=2) - 1,
        fingers,
        up,
        side[:, None],
    ]
    rows = [block.reshape(len(points), np.prod(block.shape[1:])) for block in blocks]
    return np.concatenate(rows, axis=1, dtype=np.float32)


def _direction(vectors: np.ndarray, softness: float) -> np.ndarray:
    """Unit vectors, except that one too short to have a reliable direction stays short."""
    return vectors / np.sqrt((vectors**2).sum(axis=-1, keepdims=True) + softness**2)
