"""A hand's landmarks and appearance, and then its partner's landmarks. Zeros stand for no partner."""

import numpy as np

from gesture_models.features.augment.pairs import PairVariations
from gesture_models.features.base import Samples, Stored
from gesture_models.features.fusion import Fusion
from gesture_models.features.landmarks import pose_features
from gesture_models.hands.footage import Footage
from gesture_models.hands.geometry import FINGERTIPS, length, palm_size
from gesture_models.hands.pairs import possible_pairs

_PARTNER = Fusion.shape[0]
_JOINTS = [0, 5, 17, *FINGERTIPS]


class Pairs(Fusion):
    shape = (_PARTNER + 42,)

    def read(self, footage: Footage) -> np.ndarray:
        """Each hand alone, and then for each of `possible_pairs`, either hand with the other."""
        alone = super().read(footage)
        pairs = np.array(possible_pairs(footage.hands), int).reshape(-1, 2)
        paired = _beside(alone[pairs.ravel()], alone[pairs[:, ::-1].ravel(), :42])
        return np.concatenate([_beside(alone, np.zeros((len(alone), 42), np.float32)), paired])

    def samples(self, stored: Stored) -> Samples:
        alone, partners = super().samples(stored), stored.partners()
        variations = PairVariations(stored)
        return Samples(lambda picks: _beside(alone.plain(picks), partners[picks]), variations.draw)

    def features(self, inputs: np.ndarray) -> np.ndarray:
        hand, partner = (
            np.nan_to_num(points.reshape(-1, 21, 2), posinf=0, neginf=0)
            for points in (inputs[:, :42], inputs[:, _PARTNER:])
        )
        own_size, its_size = palm_size(hand)[:, None], palm_size(partner)[:, None]
        offsets = (partner - hand)[:, _JOINTS] / np.maximum(own_size, its_size)[:, None]
        of_partner = [
            pose_features(partner),
            np.arcsinh(offsets).reshape(-1, 2 * len(_JOINTS)),
            2 * np.arcsinh(length(offsets)),
            2 * (its_size - own_size) / (its_size + own_size),
        ]
        is_there = has_partner(inputs)[:, None] * np.float32(1)
        return np.concatenate(
            [*(block * is_there for block in of_partner), is_there, super().features(inputs[:, :_PARTNER])],
            axis=1,
        )


def has_partner(inputs: np.ndarray) -> np.ndarray:
    return np.max(np.abs(inputs[:, _PARTNER:]), axis=1) > 0


def _beside(hands: np.ndarray, partners: np.ndarray) -> np.ndarray:
    return np.concatenate([hands, partners.reshape(-1, 42)], axis=1)
