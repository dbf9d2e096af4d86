"""Tracks made from given landmarks."""

import numpy as np

from gesture_models.hands.types import Track


def track_with(times, landmarks):
    """The hand is read wherever it has landmarks, and no pixels change."""
    read = ~np.isnan(landmarks[:, 0, 0])
    return Track(times, landmarks, read, np.zeros((len(times), 6)))
