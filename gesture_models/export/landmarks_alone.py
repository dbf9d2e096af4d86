"""One hand's landmarks as a model's whole input, since that is all that another hand tracker can give."""

import math

import numpy as np

from gesture_models.features.spec import InputSpec
from gesture_models.synthetic.catalogue import POSES, pose_skeletons

LANDMARKS = (21, 2)


def reads_landmarks(spec: InputSpec) -> bool:
    """Such an input starts with one hand's landmarks, and takes zeros for whatever else it has."""
    return not spec.reads_pixels and not spec.reads_clips


def as_input(hands: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    rows = hands.reshape(len(hands), -1)
    return np.pad(rows, ((0, 0), (0, math.prod(shape) - rows.shape[1]))).reshape(-1, *shape)


def trial_hands() -> np.ndarray:
    """Left and right hands in every pose that can be made up, in pixels of a picture."""
    return np.concatenate([pose_skeletons(name, 4, "export") for name in POSES]) + np.array(
        (320, 240), np.float32
    )
