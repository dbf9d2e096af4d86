"""Varies landmarks as another hand, camera or tracker run would."""

import numpy as np

from gesture_models.hands.geometry import PARENTS, as_complex, palm_size

_FINGER_OF_LANDMARK = np.array([0, *np.arange(5).repeat(4)])
_IS_FINGER_BONE = PARENTS != 0
# Row i marks the bones between the wrist and landmark i.
_CHAINS = np.tril(_FINGER_OF_LANDMARK[:, None] == _FINGER_OF_LANDMARK).astype(float)


def vary_landmarks(landmarks: np.ndarray, rng: np.random.Generator, rotate_degrees: float) -> np.ndarray:
    """N x 21 x (x, y) with each hand reshaped, foreshortened and turned about its wrist. Never mirrors."""
    count = len(landmarks)
    points = as_complex(landmarks)
    hands = reshape_hands(points, rng)
    hands *= np.exp(1j * np.radians(rng.uniform(-rotate_degrees, rotate_degrees, (count, 1))))

    shakiness = rng.uniform(0, 0.035, (count, 1)) * palm_size(landmarks)[:, None]
    hands += points[:, :1] + shakiness * _complex_noise(rng, (count, 21), 1, 1)
    return np.stack([hands.real, hands.imag], axis=-1).astype(np.float32)


def reshape_hands(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """N x ... x 21 complex points as other hands seen from other angles, with each wrist at zero.

    Each of the N changes in one way throughout, as the frames of one clip need.
    """
    each = (len(points), *(1,) * (points.ndim - 2), -1)
    hands = ((points - points[..., PARENTS]) * _bone_changes(len(points), rng).reshape(each)) @ _CHAINS.T
    # Turning a flat hand away from the camera squeezes it along one axis.
    axis = np.exp(1j * rng.uniform(0, np.pi, len(points))).reshape(each)
    along = hands / axis
    return (along.real * rng.uniform(0.72, 1, len(points)).reshape(each) + 1j * along.imag) * axis


def _bone_changes(count: int, rng: np.random.Generator) -> np.ndarray:
    """A complex factor for each of 21 bones in `count` hands: longer or shorter fingers, set differently."""
    fingers = _complex_noise(rng, (count, 5), 0.06, 0.05) + rng.normal(0, 0.07, (count, 1))
    fingers[:, 0] += _complex_noise(rng, (count,), 0.05, 0.1)
    each_bone = _complex_noise(rng, (count, 21), 0.03, 0.02)
    return np.exp(fingers[:, _FINGER_OF_LANDMARK] * _IS_FINGER_BONE + each_bone)


def _complex_noise(rng: np.random.Generator, shape: tuple[int, ...], real: float, imag: float) -> np.ndarray:
    return rng.normal(0, real, shape) + 1j * rng.normal(0, imag, shape)
