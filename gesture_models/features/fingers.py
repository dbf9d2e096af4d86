"""A hand's landmarks, as each finger's curl, direction and gap."""

import numpy as np

from gesture_models.features.landmarks import Landmarks
from gesture_models.hands.finger_terms import FINGERS, TERMS
from gesture_models.hands.fingers import measure_fingers


class Fingers(Landmarks):
    def features(self, inputs: np.ndarray) -> np.ndarray:
        return finger_features(inputs)


def finger_features(landmarks: np.ndarray) -> np.ndarray:
    """One-hot: for each finger, the terms of `TERMS` in order."""
    readings = zip(TERMS.values(), measure_fingers(landmarks)[1:], strict=True)
    hot = np.concatenate([reading[..., None] == np.arange(len(terms)) for terms, reading in readings], axis=2)
    return hot.reshape(-1, len(FINGERS) * hot.shape[2]) * np.float32(1)
