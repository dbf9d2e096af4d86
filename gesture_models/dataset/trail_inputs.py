"""The inputs of a model that reads trails: whole clips, and the parts of them that a stream would show.

A stream asks at every step, so the model must also learn that a command's lead-up, and whatever
follows it, are `none`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.cache import Cache
from gesture_models.dataset.items import items_of
from gesture_models.dataset.manifest import taken
from gesture_models.dataset.settings import Augmentation
from gesture_models.dataset.trail_augment import after, vary_trails, window
from gesture_models.labels import NONE
from gesture_models.synthetic.rehearsals import REHEARSED_LABELS, Rehearsal, rehearse
from gesture_models.vision.trail_features import trail_features, whole_trail_features
from gesture_models.vision.trails import CLOSING_STEPS, Trail

REHEARSALS_PER_CLIP = 10
MOST_REHEARSALS_PER_LABEL = 2500

_FOLLOWS_OTHER_MOVEMENT = 0.15
_LONGEST_STILL_STEPS = 14
# A hand that is first read after one of these may as well have been raised, or laid down.
_TOLD_BY_ITS_START = ("swipe_up", "swipe_down")


def trails_of(rows: pd.DataFrame, tracked: Cache, roots: Mapping[str, Path]) -> list[Trail]:
    items = iter(items_of(rows[rows["form"] != "landmarks"], roots))
    return [
        Trail.from_bytes(stored) if form == "landmarks" else Trail.of(tracked.track(next(items)))
        for form, stored in zip(rows["form"], rows["landmarks"], strict=True)
    ]


class TrailInputs:
    def __init__(self, rows: pd.DataFrame, trails: list[Trail]) -> None:
        self.rows = rows
        self._trails = trails
        self._labels = rows["label"].to_numpy()
        self._gestures = np.flatnonzero(self._labels != NONE)
        # A user's own `stop` may be another gesture, so only a rendered clip gives way to a rehearsal.
        self._is_rendered = (rows["synthetic"] & rows["label"].isin(REHEARSED_LABELS)).to_numpy()
        counts = rows["label"][self._is_rendered].value_counts().sort_index()
        self._rehearsals = (REHEARSALS_PER_CLIP * counts).clip(upper=MOST_REHEARSALS_PER_LABEL).to_dict()
        self._commands = [label for label in self._rehearsals if label != NONE]
        self._rehearsed = cache(partial(_rehearsal, taken(rows[~self._is_rendered])))

    def plain(self, picks: np.ndarray) -> np.ndarray:
        return whole_trail_features([self._trails[pick] for pick in picks])

    def varied(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray:
        trails, idle = [], None
        for pick, flip in zip(picks, mirror, strict=True):
            is_rehearsed = self._is_rendered[pick] and rng.random() < settings.rehearse
            trail = self._of_rehearsal(self._labels[pick], rng) if is_rehearsed else self._of_clip(pick, rng)
            trail = trail.flipped() if flip else trail
            follows = idle is not None and rng.random() < _FOLLOWS_OTHER_MOVEMENT
            trails.append(after(idle, trail, int(rng.integers(5))) if idle and follows else trail)
            idle = trail if self._labels[pick] == NONE else idle
        return trail_features(vary_trails(Trail.stacked(trails), rng))

    def _of_clip(self, pick: int, rng: np.random.Generator) -> Trail:
        if self._labels[pick] != NONE:
            return _to_its_end(self._trails[pick], rng)
        if len(self._gestures) and rng.random() < 0.15:
            return _lead_up(self._trails[rng.choice(self._gestures)], rng)
        return _any_part(self._trails[pick], rng)

    def _of_rehearsal(self, label: str, rng: np.random.Generator) -> Trail:
        is_part_of_command = label == NONE and self._commands and rng.random() < 0.45
        acted = self._commands[rng.integers(len(self._commands))] if is_part_of_command else label
        rehearsal = self._rehearsed(acted, int(rng.integers(self._rehearsals[acted])))
        trail, (begun, done) = rehearsal.trail, rehearsal.telling
        first, last = trail.span
        if is_part_of_command and rng.random() < 0.45:
            return _aftermath(rehearsal, acted in _TOLD_BY_ITS_START, rng)
        if is_part_of_command:
            end = (begun + done) / 2
            return window(trail, _start(first, rng), end - rng.random() ** 2 * max(end - first, 0), 0, rng)
        if label == NONE:
            return _any_part(trail, rng)
        if rng.random() < 0.5:
            return window(trail, _start(first, rng), rng.uniform(done + 1, max(last, done + 3) + 2), 0, rng)
        return _to_its_end(trail, rng)


def _rehearsal(gestures: set[str], label: str, number: int) -> Rehearsal:
    return rehearse(label, np.random.default_rng([REHEARSED_LABELS.index(label), number]), gestures)


def _start(first: int, rng: np.random.Generator) -> float:
    """The hand may have been waiting in view."""
    return first - max(rng.uniform(-4, 4), 0)


def _to_its_end(trail: Trail, rng: np.random.Generator) -> Trail:
    """Then the hand goes, or stays where it is."""
    first, last = trail.span
    stay = rng.uniform(0, _LONGEST_STILL_STEPS) if rng.random() < 0.4 and trail.read[-1] else 0
    closing = CLOSING_STEPS if rng.random() < 0.6 else int(rng.integers(CLOSING_STEPS + 3))
    return window(trail, _start(first, rng), last + stay, closing * (stay < 2 or rng.random() < 0.4), rng)


def _any_part(trail: Trail, rng: np.random.Generator) -> Trail:
    first, last = trail.span
    if rng.random() < 0.5:
        return _to_its_end(trail, rng)
    return window(trail, _start(first, rng), rng.uniform(min(first + 3, last), last + 1), 0, rng)


def _aftermath(rehearsal: Rehearsal, may_keep_stroke: bool, rng: np.random.Generator) -> Trail:
    """What a stream sees after a command has fired. The hand is often not read until it is back at rest."""
    trail, done = rehearsal.trail, rehearsal.telling[1]
    first, last = trail.span
    keeps_stroke = may_keep_stroke and rng.random() < 0.4
    start = first if keeps_stroke else max(done + 1, rehearsal.release - rng.uniform(0, 4))
    if keeps_stroke or rng.random() < 0.4:
        trail = replace(
            trail, read=trail.read & (np.arange(len(trail.read)) >= rng.uniform(done, max(last, done)))
        )
    end = max(last, start + 3)
    return window(trail, start, max(done, rng.uniform(start + 3, end + _LONGEST_STILL_STEPS)), 0, rng)


def _lead_up(trail: Trail, rng: np.random.Generator) -> Trail:
    """Nobody says when a clip's gesture begins, but it is not over while most of the movement is to come."""
    first, last = trail.span
    travel = np.abs(np.diff(trail.points, axis=0, prepend=trail.points[:1])).max(axis=1).cumsum()
    end = min(float(np.searchsorted(travel, 0.35 * travel[-1])), first + 0.3 * (last - first))
    return window(trail, _start(first, rng), first + rng.uniform(0.5, 1) * max(end - first, 0), 0, rng)
