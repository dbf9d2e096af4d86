"""Reads each finger of a hand in words: how curled it is, where it points, and how far out it stands."""

from dataclasses import dataclass

import numpy as np

from gesture_models.hands.finger_terms import CURLS, DIRECTIONS, FINGERS, GAPS
from gesture_models.hands.geometry import FINGERTIPS, KNUCKLES, length, palm_size

# A finger's curl is the angle at its joint, between its root and its tip.
_ROOTS = [1, 0, 0, 0, 0]
_JOINTS = [3, 6, 10, 14, 18]
_CURL_DEGREES = (130, 60)
_CLOCKWISE_FROM_UP = np.radians(45 * np.arange(len(DIRECTIONS)))
_COMPASS = np.array([np.sin(_CLOCKWISE_FROM_UP), -np.cos(_CLOCKWISE_FROM_UP)])
# A finger with no length reads as curled.
_TINY = 1e-20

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
    cosines, curls, directions, gaps = (
        each[0] for each in measure_fingers(np.asarray(landmarks, float)[None])
    )
    angles = np.degrees(np.arccos(cosines.clip(-1, 1)))
    return [
        FingerReading(finger, CURLS[curl], round(float(angle), 1), DIRECTIONS[direction], GAPS[gap])
        for finger, angle, curl, direction, gap in zip(FINGERS, angles, curls, directions, gaps, strict=True)
    ]


def measure_fingers(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The cosines at the middle joints, and the indices of curls, directions and gaps: each N x 5."""
    points = np.nan_to_num(points, posinf=0, neginf=0)
    tips, joints = points[:, FINGERTIPS], points[:, _JOINTS]
    inner, outer = points[:, _ROOTS] - joints, tips - joints
    cosines = (np.sum(inner * outer, axis=-1) + _TINY) / (length(inner) * length(outer) + _TINY)
    curls = np.sum(cosines[..., None] >= np.cos(np.radians(_CURL_DEGREES)), axis=-1)
    directions = np.argmax((tips - points[:, [2, *KNUCKLES]]) @ _COMPASS, axis=-1)

    thumb_gap = np.min(length(points[:, _THUMB_RESTS] - tips[:, :1]), axis=1)[:, None]
    distances = (
        np.concatenate([thumb_gap, length(tips[:, 1:] - tips[:, :-1])], axis=1) / palm_size(points)[:, None]
    )
    return cosines, curls, directions, np.sum(distances[..., None] >= _GAP_LIMITS, axis=-1)
