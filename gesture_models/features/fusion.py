"""A hand's landmarks, followed by what the landmark network saw of it. Zeros stand for no picture."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import MEMORY_BYTES, Samples, Stored
from gesture_models.features.landmarks import Landmarks, pose_features
from gesture_models.features.spec import APPEARANCE_SIZE
from gesture_models.hands.footage import Footage


class Fusion(Landmarks):
    shape = (42 + APPEARANCE_SIZE,)
    uses_cache = True

    def read(self, footage: Footage) -> np.ndarray:
        return _joined(super().read(footage), (hand.appearance for hand in footage.hands))

    def samples(self, stored: Stored) -> Samples:
        hands, photos = super().samples(stored), np.flatnonzero(~stored.is_supplied)
        appearance = lru_cache(MEMORY_BYTES // (4 * APPEARANCE_SIZE))(stored.appearance)

        def varied(
            picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
        ) -> np.ndarray:
            # A skeleton takes any photo's appearance, or having one at all would speak against `none`.
            lenders, borrows = picks.copy(), stored.is_supplied[picks]
            lenders[borrows] = rng.choice(photos, borrows.sum())
            # Appearance cannot be mirrored, and going without it teaches the geometry to stand alone.
            looks = (None if flip else appearance(pick) for pick, flip in zip(lenders, mirror, strict=True))
            return _joined(hands.varied(picks, mirror, settings, rng), looks)

        return Samples(lambda picks: _joined(hands.plain(picks), map(appearance, picks)), varied)

    def features(self, inputs: np.ndarray) -> np.ndarray:
        return np.concatenate([pose_features(inputs[:, :42].reshape(-1, 21, 2)), inputs[:, 42:]], axis=1)


def _joined(landmarks: np.ndarray, appearances: Iterable[np.ndarray | None]) -> np.ndarray:
    inputs = np.pad(landmarks.reshape(-1, 42), ((0, 0), (0, APPEARANCE_SIZE)))
    for row, appearance in zip(inputs, appearances, strict=True):
        if appearance is not None:
            row[42:] = appearance
    return inputs
