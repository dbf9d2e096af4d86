"""Varies pairs of hands, and sets hands side by side that show nothing together."""

from functools import lru_cache

import numpy as np

from gesture_models.features.augment.landmarks import vary_landmarks
from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import MEMORY_BYTES, Stored
from gesture_models.features.spec import APPEARANCE_SIZE
from gesture_models.hands.geometry import SHOULDERS_PALMS, middle, palm_size
from gesture_models.hands.pairs import TOUCHING_PALMS, gap
from gesture_models.labels import NONE

# Going without appearance teaches the geometry to stand alone, as it must for a landmark table.
_BLIND_SHARE = 0.3
_MISREAD_SHARE = 0.3
_LOST_SHARE = 0.3
_STRANGER_SHARE = 0.3
_LEAST_MISPLACED_PALMS = 1.3
_JITTER_PALMS = 0.12


class PairVariations:
    """A sample that takes two hands and is `none` stands for its pose gone wrong, made afresh each time."""

    def __init__(self, stored: Stored) -> None:
        self._pairs = np.stack([stored.landmarks(), stored.partners()], axis=1)
        self._is_paired = np.asarray(self._pairs[:, 1].any(axis=(1, 2)))
        self._two_handed = stored.takes_two_hands()
        self._is_wrong = self._two_handed & (stored.labels == NONE)
        # Of a pose whose hands mostly touch, where both are seen at all.
        self._is_tangled = np.zeros(len(self._pairs), bool)
        for label in set(stored.labels[self._two_handed]) - {NONE}:
            both = self._pairs[(own := stored.labels == label) & self._is_paired]
            self._is_tangled[own] = not len(both) or np.median(gap(both[:, 0], both[:, 1])) < TOUCHING_PALMS
        self._is_supplied = stored.is_supplied
        self._readings = lru_cache(MEMORY_BYTES // (8 * APPEARANCE_SIZE))(stored.readings)

    def draw(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray:
        """Inputs of the kind `pair`."""
        count = len(picks)
        pairs, looks = self._read(picks, mirror, rng)
        # A skeleton takes any photo's appearance, or having one at all would speak against `none`.
        borrows = self._is_supplied[picks]
        looks[borrows] = self._read(_any_of(~self._is_supplied, borrows.sum(), rng), mirror[borrows], rng)[1]
        looks[rng.random(count) < _BLIND_SHARE] = 0
        is_seen = np.asarray(looks.any(axis=(1, 2)))

        # The landmarks of hands that touch are half a guess, so appearance must be able to overrule them.
        shapes, is_misread = picks.copy(), self._is_tangled[picks] & is_seen
        is_misread &= rng.random(count) < _MISREAD_SHARE
        shapes[is_misread] = _any_of(self._is_tangled, is_misread.sum(), rng)
        pairs[is_misread] = self._pairs[shapes[is_misread]]

        is_swapped = self._two_handed[picks] & self._is_paired[picks] & self._is_paired[shapes]
        is_swapped &= rng.random(count) < 0.5
        pairs[is_swapped], looks[is_swapped] = pairs[is_swapped, ::-1], looks[is_swapped, ::-1]
        has_partner = self._arrange(pairs, shapes, is_seen, rng)
        pairs[mirror, ..., 0] *= -1
        pairs = vary_landmarks(pairs.reshape(-1, 21, 2), rng, settings.rotate / 2).reshape(pairs.shape)
        flat = _turned(pairs, np.radians(rng.uniform(-0.75, 0.75, count) * settings.rotate)).reshape(
            -1, 2, 42
        )
        return np.hstack([flat[:, 0], looks[:, 0], flat[:, 1] * has_partner[:, None]])

    def _read(
        self, picks: np.ndarray, mirror: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Both hands' landmarks and appearance, by any one of the readings that each sample has."""
        pairs, looks = self._pairs[picks], np.zeros((len(picks), 2, APPEARANCE_SIZE), np.float32)
        for at, (pick, flip, luck) in enumerate(
            zip(picks, mirror.tolist(), rng.random(len(picks)), strict=True)
        ):
            if len(readings := self._readings(pick)[flip]):
                hands = readings[int(luck * len(readings))]
                pairs[at, : len(hands)] = hands[:, :42].reshape(-1, 21, 2)
                looks[at, : len(hands)] = hands[:, 42:]
        return pairs, looks

    def _arrange(
        self, pairs: np.ndarray, picks: np.ndarray, is_seen: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Loses, replaces and moves partners, in place. Returns which hands are left with one."""
        count, two_handed, is_wrong = len(picks), self._two_handed[picks], self._is_wrong[picks]
        # A pose for one hand must hold alone, and beside any other. Of hands that touch, one is often lost,
        # and then only appearance shows that it is there.
        chance = np.where(two_handed, _LOST_SHARE * (self._is_tangled[picks] & is_seen), 0.5)
        is_paired = self._is_paired[picks] & (rng.random(count) >= chance)
        is_replaced = np.where(
            is_wrong,
            ~is_paired | (rng.random(count) < 0.5),
            ~two_handed & ~is_paired & (rng.random(count) < _STRANGER_SHARE * self._two_handed.any()),
        )
        is_replaced &= not self._two_handed.all()
        is_moved = (is_wrong | is_replaced) & ~(is_paired & is_replaced & (rng.random(count) < 0.5))
        pairs[~is_paired, 1] = pairs[~is_paired, 0]
        pairs[is_replaced, 1] = self._strangers_at(pairs[is_replaced, 1], rng)

        distance = rng.uniform(_LEAST_MISPLACED_PALMS, SHOULDERS_PALMS, count) * is_moved
        angle = rng.uniform(0, 2 * np.pi, count)
        shift = distance[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
        shift += rng.normal(0, _JITTER_PALMS, (count, 2))
        pairs[:, 1] += (shift * palm_size(pairs[:, 0])[:, None])[:, None]
        return is_paired | is_replaced | is_moved

    def _strangers_at(self, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Left and right hands of the other samples, where these are and about as large."""
        hands = self._pairs[_any_of(~self._two_handed, len(places), rng), 0]
        hands[..., 0] *= rng.choice((-1, 1), (len(places), 1))
        scale = palm_size(places) / palm_size(hands) * np.exp(rng.normal(0, 0.15, len(places)))
        return (hands - middle(hands)[:, None]) * scale[:, None, None] + middle(places)[:, None]


def _any_of(which: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(np.flatnonzero(which), count)


def _turned(pairs: np.ndarray, angles: np.ndarray) -> np.ndarray:
    cos, sin = np.cos(angles), np.sin(angles)
    return (pairs @ np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)[:, None]).astype(np.float32)
