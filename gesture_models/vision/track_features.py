"""The input of bundles that read a `track`. It must stay as it is, or their answers would change."""

import numpy as np

from gesture_models.vision.geometry import FINGERTIPS, KNUCKLES, as_complex, palm_size
from gesture_models.vision.hands import Track

_STEPS = 32
_STEP_SECONDS = 1 / 12
TRACK_SHAPE = (_STEPS, 62)

_FINGER_BASES = [2, *KNUCKLES]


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
    landmarks = _resampled(times, track.landmarks[seen].astype(np.float64), grid)

    points, sizes = as_complex(landmarks), palm_size(landmarks)
    size = _middle(sizes)
    hands = (points - points[:, :1]) / sizes[:, None]
    heel = (2 * points[:, 0] + points[:, 1] + points[:, 17]) / (4 * size)
    leading_tips = (points[:, 8] + points[:, 12]) / (2 * size)
    place = np.column_stack([heel.real, heel.imag, leading_tips.real, leading_tips.imag, 3 * np.log(sizes)])
    reach = np.abs(hands[:, FINGERTIPS])
    changing = np.column_stack([place, reach, palm_facing(hands)])
    speeds = changing - np.concatenate([changing[:1], changing[:-1]])

    blocks = [
        np.ones(steps),
        np.interp(grid, track.times, seen),
        np.linspace(-1, 1, steps),
        # arcsinh keeps small movements in proportion, and one wild jump of the tracker from drowning them.
        np.arcsinh(place - _middle(place)),
        np.arcsinh(4 * speeds),
        2 * (reach - 1.3),
        2 * (reach[:, 1:3] - reach[:, 3:]),
        *coarse_pose(hands),
        np.tile(_overview(place, speeds[:, :5]), (steps, 1)),
    ]
    first = (_STEPS - steps) // 2
    features[first : first + steps] = np.column_stack(blocks)
    return features


def _overview(place: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """What only the whole track shows: how far the hand ranges, and whether it goes to and fro."""
    # The rise and the drop look alike in every gesture, so only steps near the top of the path count.
    raised = place[:, 1] < place[:, 1].min() + 1
    extent = np.ptp(place[raised], axis=0)
    distance = np.abs(speeds[raised]).sum(axis=0)
    stillness = np.exp(-8 * np.hypot(speeds[:, 2], speeds[:, 3])).sum() * _STEP_SECONDS
    return np.arcsinh([*extent, *(distance / 2), *(place[-1, :2] - place[0, :2]), stillness])


def _resampled(times: np.ndarray, landmarks: np.ndarray, new_times: np.ndarray) -> np.ndarray:
    position = np.interp(new_times, times, np.arange(len(times)))
    before, after = position.astype(int), np.ceil(position).astype(int)
    return landmarks[before] + (position - before)[:, None, None] * (landmarks[after] - landmarks[before])


def coarse_pose(hands: np.ndarray) -> list[np.ndarray]:
    """A coarse account of shape and direction: a small, blurred hand does not support a finer one."""
    tips = hands[:, FINGERTIPS]
    directions = np.column_stack([hands[:, 9], hands[:, 5] - hands[:, 17], tips - hands[:, _FINGER_BASES]])
    gaps = np.abs(np.column_stack([tips[:, 1:] - tips[:, :-1], tips[:, 0] - hands[:, 10]]))
    facing = palm_facing(hands)
    thumb_out = np.abs(tips[:, 0] - hands[:, 17])
    bend = (
        np.abs(hands[:, 6] - hands[:, 5])
        + np.abs(tips[:, 1] - hands[:, 6])
        - np.abs(tips[:, 1] - hands[:, 5])
    )
    return [
        1.5 * directions.real,
        1.5 * directions.imag,
        2 * gaps - 1,
        2 * facing,
        3 * np.abs(facing) - 1,
        2 * (thumb_out - 1),
        4 * bend,
    ]


def palm_facing(hands: np.ndarray) -> np.ndarray:
    """The palm's area in the picture: zero edge-on, and of opposite sign once the hand has turned over."""
    return (hands[:, 5].conj() * hands[:, 17]).imag


def _middle(values: np.ndarray) -> np.ndarray:
    """A median along the first axis, at a tenth of `np.median`'s overhead."""
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
