"""From every hand that was seen over some steps to the track of the one that gestures."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from gesture_models.hands.geometry import palm_size
from gesture_models.hands.tracking.blobs import AREA, XX, X, merged, padded
from gesture_models.hands.types import Track

LEAST_ACTIVITY = 0.4
ARM_PALMS = 8
"""Movement further than this from a hand is someone else's."""

_FIDGET_CHANGE = 0.15


@dataclass
class Tracklet:
    """One hand over some steps."""

    landmarks: dict[int, np.ndarray] = field(default_factory=dict)
    carried: set[int] = field(default_factory=set)
    """The steps at which the landmarks are an earlier reading moved along with the pixels."""
    activity: float = 0.0
    """How many times over the pixels under the hand change. A resting hand scores next to nothing."""

    def has_read(self, step: int) -> bool:
        return step in self.landmarks and step not in self.carried


def activity(hands: np.ndarray, shares_changed: Iterable[float]) -> float:
    # The other arm passing over a resting hand changes its pixels too, but does not move it.
    travel = np.ptp(hands, axis=0).mean(axis=0).max() / np.median(palm_size(hands))
    return sum(max(share - _FIDGET_CHANGE, 0) for share in shares_changed) * min(float(travel), 1) ** 2


def is_in_view(landmarks: np.ndarray, frame: np.ndarray) -> bool:
    inside = (landmarks >= 0) & (landmarks < frame.shape[1::-1])
    return bool(inside.all(axis=1).mean() > 0.25)


def is_near(blobs: np.ndarray, hands: np.ndarray, palm: float) -> np.ndarray:
    """Which of any array of blobs are within an arm's length of N x 21 x 2 hands."""
    distances = np.linalg.norm(blobs[..., None, X:XX] - hands[:, 9], axis=-1).min(axis=-1)
    return distances < ARM_PALMS * palm


def track_of(tracklets: list[Tracklet], times: np.ndarray, blobs: list[np.ndarray]) -> Track:
    landmarks, read = _joined(tracklets, len(times))
    table = padded(blobs)
    if tracklets:
        hands = landmarks[~np.isnan(landmarks[:, 0, 0])]
        table[..., AREA] *= is_near(table, hands, palm_size(hands).mean())
    return Track(times, landmarks, read, merged(table))


def _joined(tracklets: list[Tracklet], steps: int) -> tuple[np.ndarray, np.ndarray]:
    """The most active tracklet, and in its gaps any other that is active and of a like size."""
    landmarks = np.full((steps, 21, 2), np.nan, np.float32)
    tracklets = sorted(tracklets, key=lambda tracklet: -tracklet.activity)
    sizes = [np.median(palm_size(np.array(list(tracklet.landmarks.values())))) for tracklet in tracklets]
    taken: set[int] = set()
    for tracklet, size in zip(tracklets, sizes, strict=True):
        read = tracklet.landmarks.keys() - tracklet.carried
        belongs = tracklet.activity >= LEAST_ACTIVITY and 0.5 < size / sizes[0] < 2
        if taken and not (belongs and len(read & taken) <= len(read) / 2):
            continue
        for step in tracklet.landmarks.keys() - taken:
            landmarks[step] = tracklet.landmarks[step]
        taken |= read
    return landmarks, np.isin(np.arange(steps), list(taken))
