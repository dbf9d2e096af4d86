"""Which two hands may be one person's, and how they lie to each other."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from gesture_models.hands.geometry import KNUCKLES, SHOULDERS_PALMS, length, middle, palm_size
from gesture_models.hands.types import Hand

TOUCHING_PALMS = 0.25
# One hand may be held out to the camera.
_MOST_SIZE_RATIO = 3.2
# Hands this close hide each other, and either may be read as the other.
_CLOSE_PALMS = 1
_IDLE_DROP_PALMS = 2.75
_HANGING_DROP_PALMS = 1
_HANGING_SLOPE = 0.75


def possible_pairs(hands: Sequence[Hand]) -> list[tuple[int, int]]:
    """Positions in `hands`. Whether such a pair shows anything is a model's to say."""
    return [
        (first, second)
        for first, second in combinations(range(len(hands)), 2)
        if _may_be_one_persons(hands[first], hands[second])
    ]


def with_partner(hands: Sequence[Hand]) -> list[Hand]:
    """The first hand, and the nearest that may be the same person's."""
    others = [hand for hand in hands[1:] if _may_be_one_persons(hands[0], hand)]
    return [*hands[:1], *sorted(others, key=lambda hand: float(gap(hands[0].landmarks, hand.landmarks)))[:1]]


def pair_size(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The palm that a pair is measured in. These functions take ... x 21 x 2 landmarks."""
    return np.maximum(palm_size(first), palm_size(second))


def gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between the nearest two landmarks, in palms."""
    distances = length(first[..., :, None, :] - second[..., None, :, :])
    return distances.min(axis=(-2, -1)) / pair_size(first, second)


def one_idles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether the lower hand lies in a lap, or hangs while the other does not."""
    drop = (middle(second) - middle(first))[..., 1] / pair_size(first, second)
    hangs = _hangs(second).astype(int) - _hangs(first)
    return (np.abs(drop) > _IDLE_DROP_PALMS) | (drop * hangs > _HANGING_DROP_PALMS)


def _hangs(landmarks: np.ndarray) -> np.ndarray:
    heading = landmarks[..., KNUCKLES, :].mean(axis=-2) - landmarks[..., 0, :]
    return heading[..., 1] > _HANGING_SLOPE * length(heading)


def _may_be_one_persons(first: Hand, second: Hand) -> bool:
    smaller, larger = sorted(palm_size(hand.landmarks) for hand in (first, second))
    return bool(
        larger < _MOST_SIZE_RATIO * smaller
        and length(middle(first.landmarks) - middle(second.landmarks)) < SHOULDERS_PALMS * larger
        and (first.handedness != second.handedness or gap(first.landmarks, second.landmarks) < _CLOSE_PALMS)
    )
