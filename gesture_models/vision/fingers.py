"""Reads each finger of a hand in words: how curled it is, where it points, and how far out it stands."""

from dataclasses import dataclass

import numpy as np

from gesture_models.vision.finger_terms import CURLS, DIRECTIONS, FINGERS, GAPS, TERMS
from gesture_models.vision.geometry import FINGERTIPS, KNUCKLES, palm_size

# A finger's curl is the angle at its joint, between its root and its tip.
_ROOTS = [1, 0, 0, 0, 0]
_JOINTS = [3, 6, 10, 14, 18]
_CURL_DEGREES = (130, 60)

# A thumb folded across the palm can still look straight, so it is told by its distance from these.
_THUMB_RESTS = [5, 6, 9, 10, 11, 13, 14, 15]
# In palm lengths, a row per finger: where `together` ends and where `wide` starts.
_GAP_LIMITS = np.array([(0.36, 0.5), (0.4, 0.8), (0.29, 0.55), (0.29, 0.5), (0.44, 0.7)])


@dataclass(frozen=True)
class FingerReading:
    finger: str
    curl: str
    angle: float
    """Degrees at the middle joint: 180 is straight."""
    direction: str
    """From knuckle to tip. Left is the performer's left, which is the right of an unmirrored picture."""
    gap: str
    """From the fingertip to the one before it; for the thumb, to the rest of the hand."""


def read_fingers(landmarks: np.ndarray) -> list[FingerReading]:
    """The readings of 21 x (x, y) landmarks, thumb first."""
    angles, curls, directions, gaps = (each[0] for each in _measure(np.asarray(landmarks)[None]))
    return [
        FingerReading(finger, CURLS[curl], round(float(angle), 1), DIRECTIONS[direction], GAPS[gap])
        for finger, angle, curl, direction, gap in zip(FINGERS, angles, curls, directions, gaps, strict=True)
    ]


def finger_features(landmarks: np.ndarray) -> np.ndarray:
    """N x 21 x (x, y) to the same readings, one-hot: for each finger, the terms of `TERMS` in order."""
    _, *readings = _measure(landmarks)
    blocks = [np.eye(len(terms))[reading] for terms, reading in zip(TERMS.values(), readings, strict=True)]
    features = np.concatenate(blocks, axis=2, dtype=np.float32)
    return features.reshape(len(features), len(FINGERS) * features.shape[2])


def _measure(landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Angles, and the indices of curls, directions and gaps: each N x 5."""
    coordinates = np.nan_to_num(np.asarray(landmarks, np.float64), posinf=0, neginf=0)
    # As complex numbers, whose angles need no division and are exact for straight and vertical bones.
    points = coordinates[..., 0] + 1j * coordinates[..., 1]
    tips, joints = points[:, FINGERTIPS], points[:, _JOINTS]
    angles = np.abs(np.angle((points[:, _ROOTS] - joints) * np.conj(tips - joints), deg=True))
    curls = (angles[..., None] <= _CURL_DEGREES).sum(axis=-1)

    clockwise_from_up = np.angle((tips - points[:, [2, *KNUCKLES]]) * 1j, deg=True)
    directions = np.rint(clockwise_from_up / 45).astype(int) % len(DIRECTIONS)

    thumb_gap = np.abs(points[:, _THUMB_RESTS] - tips[:, :1]).min(axis=1, keepdims=True)
    distances = np.hstack([thumb_gap, np.abs(np.diff(tips))]) / palm_size(coordinates)[:, None]
    return angles, curls, directions, (distances[..., None] >= _GAP_LIMITS).sum(axis=-1)
