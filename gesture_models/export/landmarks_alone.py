"""Landmarks and handedness as a model's whole input, since they are all that another tracker can give."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gesture_models.features.base import ModelInput
from gesture_models.features.spec import InputSpec
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.synthetic.catalogue import POSES, pose_skeletons

HAND_SIZE = 21 * 2


@dataclass(frozen=True)
class Hands:
    """What any tracker knows of N hands."""

    landmarks: np.ndarray
    signs: np.ndarray
    """Each one's handedness, as in `HANDEDNESS_SIGNS`."""
    partners: np.ndarray | None = None

    def for_model(self, spec: InputSpec) -> np.ndarray:
        """The parts that this kind of model reads."""
        if spec.kind.pairs:
            partners = 0 * self.landmarks if self.partners is None else self.partners
            return np.stack([self.landmarks, partners], axis=1, dtype=np.float32)
        if reads_handedness(spec):
            return np.column_stack([self.landmarks.reshape(-1, HAND_SIZE), self.signs]).astype(np.float32)
        return self.landmarks.astype(np.float32)

    def as_input(self, spec: InputSpec) -> np.ndarray:
        """With zeros for appearance, which follows the first hand's landmarks."""
        rows, shape = self.for_model(spec).reshape(len(self.signs), -1), ModelInput.of(spec).shape
        zeros = np.zeros((len(rows), math.prod(shape) - rows.shape[1]), np.float32)
        return np.hstack([rows[:, :HAND_SIZE], zeros, rows[:, HAND_SIZE:]]).reshape(-1, *shape)


def reads_handedness(spec: InputSpec) -> bool:
    return spec.reads == "handed"


def reads_landmarks(spec: InputSpec) -> bool:
    return not spec.reads_pixels and not spec.reads_clips


def bare_graph(bundle: Bundle) -> Classifier:
    """Gives the scores of model.onnx, before a lone hand's two-handed labels are taken from them."""
    return Classifier(replace(bundle, spec=bundle.spec.model_copy(update={"need_both": []})))


def trial_hands() -> Hands:
    """In every pose that can be made up, and every other with a partner."""
    landmarks = np.concatenate([pose_skeletons(name, 4, "export") for name in POSES])
    landmarks += (320, 240)
    turn = np.arange(len(landmarks))
    return Hands(landmarks, np.where(turn % 3, 1, -1), (landmarks[::-1] + 150) * (turn % 2)[:, None, None])
