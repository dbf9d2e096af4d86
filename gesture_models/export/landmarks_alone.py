"""Landmarks as a model's whole input, since they are all that another hand tracker can give."""

import math
from dataclasses import replace

import numpy as np

from gesture_models.features.spec import InputSpec
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.synthetic.catalogue import POSES, pose_skeletons

HAND = (21, 2)
HAND_SIZE = math.prod(HAND)


def reads_landmarks(spec: InputSpec) -> bool:
    """Such an input starts with a hand's landmarks, may end with its partner's, and takes zeros between."""
    return not spec.reads_pixels and not spec.reads_clips


def as_input(hands: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """From a hand, or a pair of hands, for each row."""
    rows = hands.reshape(len(hands), -1)
    zeros = np.zeros((len(rows), math.prod(shape) - rows.shape[1]), rows.dtype)
    return np.hstack([rows[:, :HAND_SIZE], zeros, rows[:, HAND_SIZE:]]).reshape(-1, *shape)


def bare_graph(bundle: Bundle) -> Classifier:
    """Gives the scores of model.onnx, before a lone hand's two-handed labels are taken from them."""
    return Classifier(replace(bundle, spec=bundle.spec.model_copy(update={"need_both": []})))


def trial_hands(in_pairs: bool = False) -> np.ndarray:
    """Left and right hands in every pose that can be made up. Of the pairs, every other has no partner."""
    hands = np.concatenate([pose_skeletons(name, 4, "export") for name in POSES])
    hands += (320, 240)
    partners = (hands[::-1] + 150) * (np.arange(len(hands), dtype=np.float32) % 2)[:, None, None]
    return np.stack([hands, partners], axis=1) if in_pairs else hands
