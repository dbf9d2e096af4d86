"""A manifest's rows, as what each kind of model input asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.dataset.loading.partners import both_hands, look_for_partners
from gesture_models.dataset.loading.rereadings import as_row, fill_rereadings, rereadings
from gesture_models.dataset.manifest import SUPPLIED, landmarks_of, partners_of, readable_by, taken
from gesture_models.errors import GestureError
from gesture_models.features.base import ModelInput, Samples
from gesture_models.features.spec import InputSpec
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.hands.tracking.tracks import Window
from gesture_models.labels import NONE
from gesture_models.synthetic.motion.commands import COMMANDS
from gesture_models.vision.crops import Crop

SCORED_AT_ONCE = 1000
MOST_REREAD_PER_LABEL = 100
SECONDS_BETWEEN_WINDOWS = 0.23


class StoredRows:
    def __init__(self, rows: pd.DataFrame, cache: Cache) -> None:
        self._rows, self._cache = rows, cache
        # Rehearsals go by name, so a gesture that was renamed keeps the name that it was rendered under.
        rendered = rows[rows["synthetic"] & (rows["label"] != NONE)]
        names = rendered.groupby("label")["source_label"].agg(lambda names: names.mode().iat[0])
        self.labels = rows["label"].replace(names[names.isin(COMMANDS)].to_dict()).to_numpy()
        self.is_rendered = rows["synthetic"].to_numpy(bool)
        self.is_supplied = (rows["source"] == SUPPLIED).to_numpy()
        has_file = (rows["form"] != "landmarks").to_numpy()
        self.items = dict(
            zip(np.flatnonzero(has_file).tolist(), items_of(rows[has_file], cache.roots), strict=True)
        )

    def landmarks(self) -> np.ndarray:
        return landmarks_of(self._rows)

    def handedness(self) -> np.ndarray:
        return self._rows["handedness"].to_numpy(int)

    def partners(self) -> np.ndarray:
        return partners_of(self._rows)

    def takes_two_hands(self) -> np.ndarray:
        return self._rows["two_handed"].to_numpy(bool)

    def tracks(self) -> list[NormalisedTrack]:
        return [
            NormalisedTrack.of(self._cache.track(self.items[at]))
            if at in self.items
            else NormalisedTrack.from_bytes(stored)
            for at, stored in enumerate(self._rows["landmarks"])
        ]

    def windows(self, pick: int) -> list[NormalisedTrack]:
        """What a stream asks a model about as it plays this clip."""
        window, due, found = Window(), -np.inf, []
        for step in self._cache.steps(self.items[pick]) if pick in self.items else ():
            window.add(step)
            if step.time >= due:
                found += [NormalisedTrack.of(one.track) for one in window.tracks() if one.is_eventful]
                due = step.time + SECONDS_BETWEEN_WINDOWS
        return found

    def appearance(self, pick: int) -> np.ndarray | None:
        hand = self._cache.gesturing_hand(self.items[pick]) if pick in self.items else None
        return hand.appearance if hand else None

    def readings(self, pick: int) -> tuple[np.ndarray, np.ndarray]:
        """Of a photo and of its mirror image: any number x hands x (42 coordinates, appearance)."""
        if pick not in self.items:
            return np.zeros(0), np.zeros(0)
        # First, since it also fills the cache with the partners.
        is_reread = (item := self.items[pick]) in self._reread
        first = np.array([list(map(as_row, both_hands(self._cache, item)))])
        if not is_reread:
            return first, first[:0]
        plain, mirrored = rereadings(self._cache, item)
        return np.concatenate([first, plain]), mirrored

    @cached_property
    def _reread(self) -> set[Item]:
        """Some real photos of each label. One that has many more shows enough ways to be seen."""
        photos = self._rows.reset_index(drop=True).loc[list(self.items)].query("~synthetic")
        look_for_partners(self._cache, [self.items[at] for at in photos.index[photos["partner"] != b""]])
        chosen = photos.sort_values("digest").groupby("label").head(MOST_REREAD_PER_LABEL)
        items = list(dict.fromkeys(self.items[at] for at in chosen.index))
        fill_rereadings(self._cache, items)
        return set(items)

    def frames(self, pick: int, crop: Crop) -> np.ndarray:
        return self._cache.cropped(self.items[pick], crop)

    def motions_taken(self) -> set[str]:
        return taken(self._rows[~self.is_rendered])


@dataclass(frozen=True)
class Inputs:
    rows: pd.DataFrame
    """Those of the given rows that have this input."""
    kind: ModelInput
    samples: Samples

    def scores(self, run: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        parts = np.array_split(np.arange(len(self.rows)), len(self.rows) // SCORED_AT_ONCE + 1)
        return np.concatenate([run(self.samples.plain(picks)) for picks in parts])


def load_inputs(rows: pd.DataFrame, spec: InputSpec, cache: Cache) -> Inputs:
    rows = readable_by(rows, spec)
    rows = rows[rows["hand_found"]] if spec.needs_hands else rows
    kind, stored = ModelInput.of(spec), StoredRows(rows, cache)
    if kind.uses_cache:
        _, unopened = cache.fill(list(stored.items.values()), spec.needs_hands, kind.crops, "Decoding")
        for item in stored.items.values():
            if item.key in unopened:
                raise GestureError(
                    f"{item.file}: {unopened[item.key]}. Restore it, or run `dvc repro` again."
                )
    return Inputs(rows, kind, kind.samples(stored))
