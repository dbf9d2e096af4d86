"""Training a model of tracks on the parts of a clip that a stream would show.

A stream asks at every step, so the model must also learn that a command's lead-up, and whatever
follows it, are `none`. Most of what a stream asks about is plainly nothing, so training looks for the
moments of its own `none` footage at which the model would fire, and shows it those again.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, islice

import numpy as np
import pandas as pd

from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.augment.tracks import after, vary_tracks, window, with_both_hands
from gesture_models.features.base import Stored
from gesture_models.features.tracks import framed
from gesture_models.hands.tracking.normalised import CLOSING_STEPS, NormalisedTrack
from gesture_models.labels import NONE
from gesture_models.synthetic.motion.rehearsals import REHEARSED_LABELS, Rehearsal, passing_thing, rehearse

REHEARSALS_PER_CLIP = 10
MOST_REHEARSALS_PER_LABEL = 2500

MOST_IDLE_WINDOWS = 12_000
REVIEWED_AT_ONCE = 2000

_FALSE_FIRING_SHARE = 0.25
_PASSING_THING_SHARE = 0.06
_BOTH_HANDS_SHARE = 0.12
_FOLLOWS_OTHER_MOVEMENT = 0.3
_IDLE_HAND_PALMS = 1
_LONGEST_STILL_STEPS = 14
# A hand that is first read after one of these may as well have been raised, or laid down.
_TOLD_BY_ITS_START = ("swipe_up", "swipe_down")


class StreamWindows:
    def __init__(self, stored: Stored) -> None:
        self.tracks = stored.tracks()
        self._labels = stored.labels
        self._gestures = np.flatnonzero(self._labels != NONE)
        # A user's own `stop` may be another gesture, so only a rendered clip gives way to a rehearsal.
        self._is_rendered = stored.is_rendered & np.isin(self._labels, REHEARSED_LABELS)
        counts = sorted(Counter(self._labels[self._is_rendered]).items())
        self._rehearsals = {
            label: min(REHEARSALS_PER_CLIP * count, MOST_REHEARSALS_PER_LABEL) for label, count in counts
        }
        self._commands = [label for label in self._rehearsals if label != NONE]
        self._rehearsed = cache(partial(_rehearsal, stored.motions_taken()))
        self._passing_thing = cache(lambda number: passing_thing(np.random.default_rng(number)))
        company = pd.Series([self.tracks[pick].company.sum() for pick in self._gestures], dtype=float)
        usual = company.groupby(self._labels[self._gestures]).median()
        self._is_one_handed = len(usual) > 0 and usual.max() < _IDLE_HAND_PALMS
        self._stored = stored
        self._suspects: tuple[list[NormalisedTrack], np.ndarray] | None = None

    def review(self, chance_of_gesture: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator) -> None:
        if idle := self._idle_windows:
            some = [idle[at] for at in rng.permutation(len(idle))[:REVIEWED_AT_ONCE]]
            inputs = framed(some, ongoing=True)
            # The root keeps a few wrong labels from getting all the attention.
            self._suspects = some, np.cumsum(np.sqrt(chance_of_gesture(inputs).clip(1e-4)))

    @cached_property
    def _idle_windows(self) -> list[NormalisedTrack]:
        picks = np.random.default_rng(0).permutation(np.flatnonzero(self._labels == NONE))
        real_first = sorted(picks, key=self._stored.is_rendered.__getitem__)
        return list(islice(chain.from_iterable(map(self._stored.windows, real_first)), MOST_IDLE_WINDOWS))

    def varied(
        self, picks: np.ndarray, mirror: np.ndarray, settings: Augmentation, rng: np.random.Generator
    ) -> np.ndarray:
        tracks, idle = [], None
        for pick, flip in zip(picks, mirror, strict=True):
            track = self._window_for(pick, settings, rng)
            track = track.flipped() if flip else track
            follows = idle is not None and rng.random() < _FOLLOWS_OTHER_MOVEMENT
            tracks.append(after(idle, track, int(rng.integers(5))) if idle and follows else track)
            idle = track if self._labels[pick] == NONE else idle
        return vary_tracks(NormalisedTrack.stacked(tracks), rng).packed()

    def _window_for(self, pick: int, settings: Augmentation, rng: np.random.Generator) -> NormalisedTrack:
        label = self._labels[pick]
        if label == NONE and self._suspects and rng.random() < _FALSE_FIRING_SHARE:
            tracks, weights = self._suspects
            track = tracks[np.searchsorted(weights, rng.uniform(0, weights[-1]))]
            return window(track, track.span[0], len(track.read) - 1, 0, rng)
        if label == NONE and rng.random() < _PASSING_THING_SHARE:
            return _any_part(self._passing_thing(int(rng.integers(MOST_REHEARSALS_PER_LABEL))), rng)
        if label == NONE and self._is_one_handed and rng.random() < _BOTH_HANDS_SHARE:
            # Whatever both hands do at once is no gesture of a task whose gestures take one.
            track = self._window_for(rng.choice(self._gestures), settings, rng)
            return with_both_hands(track, rng)
        if self._is_rendered[pick] and rng.random() < settings.rehearse:
            return self._of_rehearsal(label, rng)
        return self._of_clip(pick, rng)

    def _of_clip(self, pick: int, rng: np.random.Generator) -> NormalisedTrack:
        if self._labels[pick] != NONE:
            return (_to_its_end if rng.random() < 0.6 else _most_of)(self.tracks[pick], rng)
        if len(self._gestures) and rng.random() < 0.2:
            return (_lead_up if rng.random() < 0.6 else _lead_out)(
                self.tracks[rng.choice(self._gestures)], rng
            )
        return _any_part(self.tracks[pick], rng)

    def _of_rehearsal(self, label: str, rng: np.random.Generator) -> NormalisedTrack:
        is_part_of_command = label == NONE and self._commands and rng.random() < 0.45
        acted = self._commands[rng.integers(len(self._commands))] if is_part_of_command else label
        rehearsal = self._rehearsed(acted, int(rng.integers(self._rehearsals[acted])))
        track, (begun, done) = rehearsal.track, rehearsal.telling
        first, last = track.span
        if is_part_of_command and rng.random() < 0.45:
            return _aftermath(rehearsal, acted in _TOLD_BY_ITS_START, rng)
        if is_part_of_command:
            end = (begun + done) / 2
            return window(track, _start(first, rng), end - rng.random() ** 2 * max(end - first, 0), 0, rng)
        if label == NONE:
            return _any_part(track, rng)
        if rng.random() < 0.5:
            return window(track, _start(first, rng), rng.uniform(done + 1, max(last, done + 3) + 2), 0, rng)
        return _to_its_end(track, rng)


def _rehearsal(gestures: set[str], label: str, number: int) -> Rehearsal:
    return rehearse(label, np.random.default_rng([REHEARSED_LABELS.index(label), number]), gestures)


def _start(first: int, rng: np.random.Generator) -> float:
    """The hand may have been waiting in view."""
    return first - max(rng.uniform(-4, 4), 0)


def _to_its_end(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """Then the hand goes, or stays where it is."""
    first, last = track.span
    stay = rng.uniform(0, _LONGEST_STILL_STEPS) if rng.random() < 0.4 and track.read[-1] else 0
    closing = CLOSING_STEPS if rng.random() < 0.6 else int(rng.integers(CLOSING_STEPS + 3))
    return window(track, _start(first, rng), last + stay, closing * (stay < 2 or rng.random() < 0.4), rng)


def _any_part(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    first, last = track.span
    if rng.random() < 0.5:
        return _to_its_end(track, rng)
    return window(track, _start(first, rng), rng.uniform(min(first + 3, last), last + 1), 0, rng)


def _aftermath(rehearsal: Rehearsal, may_keep_stroke: bool, rng: np.random.Generator) -> NormalisedTrack:
    """What a stream sees after a command has fired. The hand is often not read until it is back at rest."""
    track, done = rehearsal.track, rehearsal.telling[1]
    first, last = track.span
    keeps_stroke = may_keep_stroke and rng.random() < 0.4
    start = first if keeps_stroke else max(done + 1, rehearsal.release - rng.uniform(0, 4))
    if keeps_stroke or rng.random() < 0.4:
        track = replace(
            track, read=track.read & (np.arange(len(track.read)) >= rng.uniform(done, max(last, done)))
        )
    end = max(last, start + 3)
    return window(track, start, max(done, rng.uniform(start + 3, end + _LONGEST_STILL_STEPS)), 0, rng)


def _lead_up(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """Nobody says when a clip's gesture begins, but it is not over while most of the movement is to come."""
    first, last = track.span
    end = min(_step_at_travel(track, 0.35), first + 0.3 * (last - first))
    return window(track, _start(first, rng), first + rng.uniform(0.5, 1) * max(end - first, 0), 0, rng)


def _lead_out(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """What is left of a clip once its gesture has fired."""
    start = _step_at_travel(track, rng.uniform(0.7, 0.9))
    return window(track, start, rng.uniform(start + 2, max(track.span[1], start) + 8), 0, rng)


def _most_of(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """A stream should not have to wait for a clip's end to know its gesture."""
    first, last = track.span
    end = min(max(_step_at_travel(track, 0.8), first + 0.4 * (last - first)), last)
    return window(track, _start(first, rng), rng.uniform(end, last + 1), 0, rng)


def _step_at_travel(track: NormalisedTrack, share: float) -> float:
    travel = np.abs(np.diff(track.points, axis=0, prepend=track.points[:1])).max(axis=1).cumsum()
    return float(np.searchsorted(travel, share * travel[-1]))
