"""A hand's 21 landmarks, as numbers that describe its pose wherever it is and however large."""

from itertools import combinations

import numpy as np

from gesture_models.features.augment.landmarks import vary_landmarks
from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import ModelInput, Samples, Stored
from gesture_models.hands.footage import Footage
from gesture_models.hands.geometry import FINGERTIPS, KNUCKLES, PARENTS, length, palm_size

_GAPS = np.array([*combinations(FINGERTIPS, 2), *((4, joint) for joint in (5, 6, 10, 14, 17))])


class Landmarks(ModelInput):
    shape: tuple[int, ...] = (21, 2)
    uses_cache = False

    def read(self, footage: Footage) -> np.ndarray:
        return np.array([hand.landmarks for hand in footage.hands], np.float32)

    def samples(self, stored: Stored) -> Samples:
        landmarks = stored.landmarks()

        def varied(
            picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
        ) -> np.ndarray:
            hands = landmarks[picks]
            hands[mirror, :, 0] *= -1
            return vary_landmarks(hands, rng, settings.rotate)

        return Samples(landmarks.__getitem__, varied)

    def features(self, inputs: np.ndarray) -> np.ndarray:
        return pose_features(inputs)


def pose_features(landmarks: np.ndarray) -> np.ndarray:
    """N x 21 x (x, y) pixels to N rows of features.

    A mirror image gets different features, so that a task can tell pointing left from pointing right.
    Mirroring the training data is what makes a model serve both hands.
    """
    landmarks = np.nan_to_num(landmarks, posinf=0, neginf=0)
    points = (landmarks - landmarks[:, :1]) / palm_size(landmarks)[:, None, None]
    up = _direction(np.mean(points[:, KNUCKLES], axis=1), softness=0.05)
    across = points[..., 1] * up[:, :1] - points[..., 0] * up[:, 1:]
    # Flipping the thumb to the right gives both hands one shape. The flip fades out as the hand turns
    # edge-on, where it is anyone's guess.
    flip = np.tanh(6 * (np.mean(across[:, [2, 5]], axis=1) - across[:, 17]))[:, None]
    upright = np.stack([across * flip, np.sum(points * up[:, None], axis=2)], axis=-1)
    blocks = [
        upright[:, 1:] - np.array([0, 1], np.float32),
        2 * (upright - upright[:, PARENTS])[:, 1:],
        2 * length(points[:, _GAPS[:, 0]] - points[:, _GAPS[:, 1]]) - 1,
        length(points[:, FINGERTIPS]) - 1,
        _direction(points[:, FINGERTIPS] - points[:, [2, *KNUCKLES]], softness=0.15),
        up,
        flip,
    ]
    rows = [block.reshape(-1, np.prod(block.shape[1:])) for block in blocks]
    return np.concatenate(rows, axis=1, dtype=np.float32)


def _direction(vectors: np.ndarray, softness: float) -> np.ndarray:
    """Unit vectors, except that one too short to have a reliable direction stays short."""
    return vectors / np.sqrt(np.sum(vectors * vectors, axis=-1) + softness**2)[..., None]
