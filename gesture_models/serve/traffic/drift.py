"""How far the latest inputs are from what a model learned from."""

import time
from collections import deque
from contextlib import suppress

import numpy as np

from gesture_models.dataset.loading.facts import measure
from gesture_models.dataset.validation.drift import (
    FEWEST_SAMPLES,
    MEASURES,
    PROFILE_FILE,
    QUANTILES,
    Profile,
    drift,
)
from gesture_models.files import read_json
from gesture_models.hands.footage import Footage
from gesture_models.runtime.bundle import Bundle

WINDOW = 200
SHARE_OF_A_CORE = 0.02


class Drift:
    def __init__(self, bundle: Bundle) -> None:
        self._sizes_hands = bundle.spec.input.needs_hands and not bundle.spec.input.reads_clips
        self._trained_on: Profile = {}
        # A bundle's hashes do not cover its profile, and it answers as well without one.
        with suppress(OSError, ValueError):
            self._trained_on = read_json(bundle.folder / PROFILE_FILE)
        self._latest: dict[str, deque[float]] = {name: deque(maxlen=WINDOW) for name in MEASURES}
        self._due = 0.0

    def sample(self, footage: Footage) -> None:
        """Measuring reads every pixel, so after the first few it takes only as many as it has time for."""
        if not self._trained_on or (
            time.monotonic() < self._due and len(self._latest["width"]) >= FEWEST_SAMPLES
        ):
            return
        started = time.thread_time()
        facts = measure(footage.media)
        if self._sizes_hands and footage.hands:
            facts["hand_size"] = float(np.ptp(footage.hands[0].landmarks, axis=0).max())
        for name in facts.keys() & MEASURES:
            self._latest[name].append(facts[name])
        self._due = time.monotonic() + (time.thread_time() - started) / SHARE_OF_A_CORE

    def gaps(self) -> dict[str, float]:
        """For each measure, to the training source that is most like the inputs in it."""
        now = {
            name: np.quantile(list(values), QUANTILES, method="nearest").tolist()
            for name, values in self._latest.items()
            if len(values) >= FEWEST_SAMPLES
        }
        by_source = drift(dict.fromkeys(self._trained_on, now), self._trained_on).values()
        gaps = {name: [own[name] for own in by_source if name in own] for name in now}
        return {name: min(values) for name, values in gaps.items() if values}
