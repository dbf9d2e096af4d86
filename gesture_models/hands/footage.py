"""One picture or clip, and what can be worked out from it. Each part waits until it is asked for."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gesture_models.errors import MediaError
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.tracker import Tracker
from gesture_models.hands.tracking.tracks import clip_track
from gesture_models.hands.types import Hand, Track
from gesture_models.vision.depth import read_depth
from gesture_models.vision.media import PICTURE_PIXELS, Media, fitted

Value = TypeVar("Value")


class _once(cached_property[Value]):
    """Python 3.11's `cached_property` has one lock for all instances, so threads would take turns."""

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return (
            self if instance is None else vars(instance).setdefault(self.func.__name__, self.func(instance))
        )


class Footage:
    """Frames and landmarks are unmirrored, whatever the camera did, so that left is the performer's left."""

    def __init__(
        self,
        decode: Callable[[], Media],
        finder: Callable[[], HandFinder],
        mirrored: bool = False,
        file: Path | None = None,
    ) -> None:
        self._decode = decode
        self._finder = finder
        self.mirrored = mirrored
        self.file = file
        self.is_settled = False
        """Its hands are a stream's, which no further look may change."""
        self._as_found: list[Hand] | None = None
        # Copies share both, so no look is taken twice. Holding each hand keeps its id its own.
        self._close_readings: dict[int, tuple[Hand, Hand]] = {}
        self._searches: dict[tuple[int, ...], list[Hand]] = {}

    @_once
    def media(self) -> Media:
        return self._unmirrored(self._decode())

    @_once
    def is_clip(self) -> bool:
        return self.media.is_clip

    @_once
    def depth(self) -> Media:
        if self.file is None:
            raise MediaError("the given pixels", "a depth model needs the path of a colour file")
        return self._unmirrored(read_depth(self.file))

    @_once
    def hands(self) -> list[Hand]:
        """The hands of the middle frame, the most prominent first."""
        return self._finder().find(self.media.middle)

    @_once
    def steps(self) -> list[Step]:
        tracker = Tracker(self._finder())
        return [tracker.step(frame, seconds) for frame, seconds in self.media.as_a_stream()]

    @_once
    def track(self) -> Track:
        return clip_track(self.steps)

    def places(self) -> np.ndarray:
        """Every landmark of the track, in pixels of `media`."""
        scale = self.media.size[0] / fitted(self.media.original_size, PICTURE_PIXELS)[0]
        return self.track.landmarks[self.track.seen] * scale

    def recall(self, as_found: list[Hand], close: list[Hand]) -> None:
        """Takes the hands, and their close readings, from the cache."""
        self.hands = as_found
        self._close_readings = {id(pair[0]): pair for pair in zip(as_found, close, strict=True)}

    def afresh(self) -> "Footage":
        """For another model, which starts from the same hands as the first did."""
        fresh = copy(self)
        if self._as_found is not None:
            fresh.hands = self._as_found
        return fresh

    def look_closely(self, hands: Sequence[Hand]) -> bool:
        """Whether any of these had only a quick reading, which the full network's then replaces."""
        quick = {id(hand) for hand in hands if hand.appearance is None and not self.is_settled}
        if quick:
            self.change_hands(
                [self._read_closely(hand) if id(hand) in quick else hand for hand in self.hands]
            )
        return bool(quick)

    def look_past(self, idle: Sequence[Hand]) -> bool:
        """Whether a closer search finds other hands, which then come before these in `hands`."""
        if self.is_settled:
            return False
        finder, ids = self._finder(), tuple(map(id, idle))
        others = [hand for hand in self.hands if id(hand) not in ids]
        if ids not in self._searches:
            self._searches[ids] = finder.find_beside(self.media.middle, idle, others)
        if found := self._searches[ids]:
            self.change_hands([*others, *found, *idle][: finder.spec.max_hands])
        return bool(found)

    def change_hands(self, hands: list[Hand]) -> None:
        self._as_found, self.hands = self._as_found or self.hands, hands

    def _read_closely(self, hand: Hand) -> Hand:
        if id(hand) not in self._close_readings:
            self._close_readings[id(hand)] = hand, self._finder().read_closely(self.media.middle, hand)
        return self._close_readings[id(hand)][1]

    def _unmirrored(self, media: Media) -> Media:
        return media.flipped() if self.mirrored else media
