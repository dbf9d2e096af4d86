"""One picture or clip, and what can be worked out from it. Each part waits until it is asked for."""

from collections.abc import Callable, Sequence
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
        self.close_readings: dict[int, Hand] = {}
        """By the id of a quick reading, where the cache has kept both."""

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

    def look_closely(self, hands: Sequence[Hand]) -> bool:
        """Whether any of these had only a quick reading, which the full network's then replaces."""
        quick = {id(hand) for hand in hands if hand.appearance is None}
        self.hands = [self._read_closely(hand) if id(hand) in quick else hand for hand in self.hands]
        return bool(quick)

    def look_past(self, idle: Sequence[Hand]) -> bool:
        """Whether a closer search finds other hands, which then come before these in `hands`."""
        finder, ids = self._finder(), set(map(id, idle))
        others = [hand for hand in self.hands if id(hand) not in ids]
        found = finder.find_beside(self.media.middle, idle, others)
        if found:
            self.hands = [*others, *found, *idle][: finder.spec.max_hands]
        return bool(found)

    def _read_closely(self, hand: Hand) -> Hand:
        return self.close_readings.pop(id(hand), None) or self._finder().read_closely(self.media.middle, hand)

    def _unmirrored(self, media: Media) -> Media:
        return media.flipped() if self.mirrored else media
