"""The input of each kind of model that reads no pixels."""

import numpy as np

from gesture_models.vision.fingers import finger_features
from gesture_models.vision.geometry import pose_features
from gesture_models.vision.specs import InputSpec


def hand_features(landmarks: np.ndarray, spec: InputSpec) -> np.ndarray:
    """One row for each of N x 21 x 2 hands."""
    return (finger_features if spec.reads == "fingers" else pose_features)(landmarks)
