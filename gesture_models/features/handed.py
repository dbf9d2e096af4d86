"""A hand's landmarks, and which hand it is. In a flat picture, one hand's back has the other's outline."""

import numpy as np

from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import Samples, Stored
from gesture_models.features.landmarks import Landmarks, pose_features
from gesture_models.hands.footage import Footage
from gesture_models.hands.types import HANDEDNESS_SIGNS

# The outline must do alone too, for a table of landmarks and for a runtime that gives nothing more.
_UNKNOWN_SHARE = 0.15
_FACING_WEIGHT = 2


class HandedLandmarks(Landmarks):
    shape = (42 + 1,)

    def read(self, footage: Footage) -> np.ndarray:
        signs = [HANDEDNESS_SIGNS[hand.handedness] for hand in footage.hands]
        return _joined(super().read(footage), np.array(signs))

    def samples(self, stored: Stored) -> Samples:
        hands, signs = super().samples(stored), stored.handedness()

        def varied(
            picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
        ) -> np.ndarray:
            # An app always knows the hand, so not knowing it must not become the mark of a label.
            own = np.where(signs[picks] == 0, rng.choice((-1, 1), len(picks)), signs[picks])
            own *= np.where(mirror, -1, 1) * (rng.random(len(picks)) >= _UNKNOWN_SHARE)
            return _joined(hands.varied(picks, mirror, settings, rng), own)

        return Samples(lambda picks: _joined(hands.plain(picks), signs[picks]), varied)

    def features(self, inputs: np.ndarray) -> np.ndarray:
        pose = pose_features(inputs[:, :42].reshape(-1, 21, 2))
        # The last of those is the thumb's side, so this is whether the palm faces the camera.
        return np.concatenate([pose, _FACING_WEIGHT * pose[:, -1:] * inputs[:, 42:]], axis=1)


def _joined(landmarks: np.ndarray, signs: np.ndarray) -> np.ndarray:
    return np.column_stack([landmarks.reshape(-1, 42), signs]).astype(np.float32)
