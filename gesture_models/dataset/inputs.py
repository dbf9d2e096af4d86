"""The stored inputs of each kind of model, plain or varied."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from gesture_models.dataset.cache import Cache
from gesture_models.dataset.items import Item, items_of
from gesture_models.dataset.landmark_augment import vary_landmarks
from gesture_models.dataset.manifest import SUPPLIED, landmarks_of, readable_by
from gesture_models.dataset.settings import Augmentation
from gesture_models.dataset.trail_inputs import TrailInputs, trails_of
from gesture_models.errors import GestureError
from gesture_models.vision.features import hand_features
from gesture_models.vision.specs import APPEARANCE_SIZE, InputSpec
from gesture_models.vision.views import View, finish

# A dataset under this size stays decoded in memory. A larger one streams from the cache.
MEMORY_BYTES = 400 * 2**20


class Inputs(Protocol):
    rows: pd.DataFrame
    """Those of the given rows that have this input."""

    def plain(self, picks: np.ndarray) -> np.ndarray: ...

    def varied(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray: ...


def load_inputs(rows: pd.DataFrame, spec: InputSpec, cache: Cache, roots: Mapping[str, Path]) -> Inputs:
    rows = readable_by(rows, spec)
    if spec.needs_hands:
        rows = rows[rows["hand_found"]]
    if spec.reads in ("landmarks", "fingers"):
        return HandInputs(rows, spec)
    has_file = (rows["form"] != "landmarks").to_numpy()
    items = items_of(rows[has_file], roots)
    views = [View.of(spec)] if spec.reads_pixels else []
    _, unopened = cache.fill(items, spec.needs_hands, views, "Decoding")
    for item in items:
        if item.key in unopened:
            raise GestureError(f"{item.file}: {unopened[item.key]}. Restore it, or run `dvc repro` again.")
    if spec.reads == "fusion":
        return HandInputs(
            rows, spec, _appearances(dict(zip(np.flatnonzero(has_file), items, strict=True)), cache)
        )
    if views:
        return PixelInputs(rows, items, spec, cache)
    return TrailInputs(rows, trails_of(rows, cache, roots))


def _appearances(items: Mapping[int, Item], cache: Cache) -> Callable[[int], np.ndarray | None]:
    @lru_cache(MEMORY_BYTES // (4 * APPEARANCE_SIZE))
    def appearance(pick: int) -> np.ndarray | None:
        hand = cache.gesturing_hand(items[pick]) if pick in items else None
        return hand.appearance if hand else None

    return appearance


class HandInputs:
    def __init__(
        self,
        rows: pd.DataFrame,
        spec: InputSpec,
        appearance: Callable[[int], np.ndarray | None] = lambda pick: None,
    ) -> None:
        self.rows = rows
        self._spec = spec
        self._landmarks = landmarks_of(rows)
        self._appearance = appearance
        self._is_supplied = (rows["source"] == SUPPLIED).to_numpy()
        self._lenders = np.flatnonzero(~self._is_supplied)

    def plain(self, picks: np.ndarray) -> np.ndarray:
        return hand_features(self._landmarks[picks], self._spec, [self._appearance(pick) for pick in picks])

    def varied(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray:
        landmarks = self._landmarks[picks]
        landmarks[mirror, :, 0] *= -1
        # A skeleton takes any photo's appearance, or having one at all would speak against `none`.
        lenders, borrows = picks.copy(), self._is_supplied[picks]
        lenders[borrows] = rng.choice(self._lenders, borrows.sum())
        # Appearance cannot be mirrored, and going without it teaches the geometry to stand alone.
        appearances = [
            None if flip else self._appearance(pick) for pick, flip in zip(lenders, mirror, strict=True)
        ]
        return hand_features(vary_landmarks(landmarks, rng, settings.rotate), self._spec, appearances)


class PixelInputs:
    def __init__(self, rows: pd.DataFrame, items: list[Item], spec: InputSpec, cache: Cache) -> None:
        self.rows = rows
        self._items = items
        self._spec = spec
        self._cache = cache
        self._view = View.of(spec)
        self._fits_in_memory = len(items) * self._view.frames * spec.size**2 * 3 <= MEMORY_BYTES
        self._decoded: dict[int, np.ndarray] = {}

    def frames(self, pick: int) -> np.ndarray:
        if (frames := self._decoded.get(pick)) is None:
            frames = self._cache.view(self._items[pick], self._view)
            if self._fits_in_memory:
                self._decoded[pick] = frames
        return frames

    def plain(self, picks: np.ndarray) -> np.ndarray:
        batch = np.empty((len(picks), *self._spec.pixel_shape), np.float32)
        for pick, target in zip(picks, batch, strict=True):
            finish(self.frames(pick), self._spec, target)
        return batch

    def varied(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray:
        # Albumentations takes most of a second to import, which landmark models need not pay.
        from gesture_models.dataset.augment import vary_frames

        settings = settings.model_copy(update={"light": 0}) if self._spec.reads_depth else settings
        batch = np.empty((len(picks), *self._spec.pixel_shape), np.float32)
        for pick, flip, target in zip(picks, mirror, batch, strict=True):
            finish(vary_frames(self.frames(pick), bool(flip), settings, rng), self._spec, target)
        return batch
