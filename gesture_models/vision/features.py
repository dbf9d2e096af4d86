"""The input of each kind of model that reads no pixels."""

from collections.abc import Sequence

import numpy as np

from gesture_models.vision.fingers import finger_features
from gesture_models.vision.geometry import pose_features
from gesture_models.vision.specs import APPEARANCE_SIZE, InputSpec


def hand_features(
    landmarks: np.ndarray, spec: InputSpec, appearances: Sequence[np.ndarray | None] = ()
) -> np.ndarray:
    """One row for each of N x 21 x 2 hands. An appearance that is not given is read as zeros."""
    features = (finger_features if spec.reads == "fingers" else pose_features)(landmarks)
    if spec.reads == "fusion":
        features = np.pad(features, ((0, 0), (0, APPEARANCE_SIZE)))
        for row, appearance in zip(features, appearances, strict=False):
            if appearance is not None:
                row[-APPEARANCE_SIZE:] = appearance
    return features
