"""Turns a track of any rate and length into a fixed grid of steps by features."""

import numpy as np

from gesture_models.vision.geometry import FINGERTIPS, KNUCKLES, palm_size
from gesture_models.vision.hands import Track

_STEPS = 32
_STEP_SECONDS = 1 / 12
TRACK_SHAPE = (_STEPS, 45)

_PALM = [0, 0, *KNUCKLES]
_LEADING_TIPS = [8, 12]


def track_features(track: Track) -> np.ndarray:
    """A row for each twelfth of a second from the hand's first sighting to its last; zeros elsewhere.

    A longer track is sampled more sparsely. Lengths are in palms, so distance from the camera drops out.
    """
    features = np.zeros(TRACK_SHAPE, np.float32)
    seen = track.seen
    if not seen.any():
        return features
    times = track.times[seen]
    steps = min(round((times[-1] - times[0]) / _STEP_SECONDS) + 1, _STEPS)
    grid = np.linspace(times[0], times[-1], steps)
    points = resample(times, track.landmarks[seen].astype(np.float64), grid)

    sizes = palm_size(points)
    size = np.median(sizes)
    palm = points[:, _PALM].mean(axis=1) / size
    tips = points[:, _LEADING_TIPS].mean(axis=1) / size
    growth = np.log(sizes / size)[:, None]
    moving = np.column_stack([palm, tips, 3 * growth])
    pose = _pose(points / sizes[:, None, None])
    reach = pose[:, -5:]

    blocks = [
        np.ones(steps),
        np.interp(grid, track.times, seen),
        np.linspace(-1, 1, steps),
        _softened(moving - np.median(moving, axis=0)),
        _softened(4 * _differences(moving)),
        _softened(4 * _differences(reach)),
        pose,
    ]
    first = (_STEPS - steps) // 2
    features[first : first + steps] = np.column_stack(blocks)
    return features


def resample(times: np.ndarray, landmarks: np.ndarray, new_times: np.ndarray) -> np.ndarray:
    """Landmarks at other times, by straight lines between the nearest two."""
    position = np.interp(new_times, times, np.arange(len(times)))
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    return landmarks[before] + (position - before)[:, None, None] * (landmarks[after] - landmarks[before])


def _pose(points: np.ndarray) -> np.ndarray:
    """A coarse account of shape and direction: a small, blurred hand does not support a finer one."""
    steps = len(points)
    up = points[:, KNUCKLES].mean(axis=1) - points[:, 0]
    across = points[:, 5] - points[:, 17]
    fingers = points[:, FINGERTIPS] - points[:, [2, *KNUCKLES]]
    tips = points[:, FINGERTIPS]
    return np.column_stack(
        [
            up,
            1.5 * across,
            np.abs(up[:, 0] * across[:, 1] - up[:, 1] * across[:, 0]) * 3 - 1,
            1.5 * fingers.reshape(steps, 10),
            2 * np.linalg.norm(np.diff(tips, axis=1), axis=2) - 1,
            2 * np.linalg.norm(tips[:, 0] - points[:, 10], axis=1) - 1,
            2
            * (
                np.linalg.norm(tips[:, 1:3] - points[:, :1], axis=2)
                - np.linalg.norm(tips[:, 3:] - points[:, :1], axis=2)
            ),
            2 * (np.linalg.norm(tips - points[:, :1], axis=2) - 1.3),
        ]
    )


def _differences(values: np.ndarray) -> np.ndarray:
    return np.diff(values, axis=0, prepend=values[:1])


def _softened(values: np.ndarray) -> np.ndarray:
    """Keeps small movements in proportion, and one wild jump of the tracker from drowning them."""
    return np.arcsinh(values)
