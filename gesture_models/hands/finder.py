"""Finds the hands in one picture."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from gesture_models.hands.networks.mediapipe import MediaPipeNetworks
from gesture_models.hands.networks.protocol import HandNetworks
from gesture_models.hands.regions import Region, View
from gesture_models.hands.searching import looks
from gesture_models.hands.searching.findings import LEAST_PRESENCE, Findings
from gesture_models.hands.searching.reading import read_fully
from gesture_models.hands.searching.views import FINE_PIXELS
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.types import Hand

FINDER_VERSION = 9
"""Raise it with any change to what `find` returns: cached results are keyed on it."""


class HandFinder:
    """Not thread-safe: make one for each thread."""

    def __init__(self, networks: HandNetworks, spec: TrackerSpec) -> None:
        self.networks = networks
        self.spec = spec

    @classmethod
    def of(cls, folder: Path, spec: TrackerSpec) -> "HandFinder":
        return cls(MediaPipeNetworks(folder), spec)

    def find(self, rgb: np.ndarray) -> list[Hand]:
        """The hands in a height x width x 3 array of bytes, most prominent first."""
        found = Findings(self.networks, self.spec, rgb)
        deque(looks.for_everyone(found), 0)
        return found.by_prominence(found.hands)[: self.spec.max_hands]

    def find_beside(self, rgb: np.ndarray, idle: Sequence[Hand], others: Sequence[Hand] = ()) -> list[Hand]:
        """Further hands of those who have only idle ones so far, such as one that holds a phone."""
        found = Findings(self.networks, self.spec, rgb, others, idle)
        deque(looks.past_idle_hands(found), 0)
        return found.by_prominence(found.hands[len(others) :])

    def read_closely(self, rgb: np.ndarray, hand: Hand) -> Hand:
        """By the full network, where `find` was content with the quick one."""
        again = read_fully(self.networks, rgb, Region.around_landmarks(hand.landmarks))
        return again if again.presence >= LEAST_PRESENCE else replace(hand, appearance=again.appearance)

    def search(self, rgb: np.ndarray, known: list[Hand]) -> Iterator[list[Hand]]:
        """As `find` and then `find_beside`, a view at a time. Yields the hands that each view adds."""
        hands = list(known)
        for found, series in self._rounds(rgb, hands):
            count = len(found.hands)
            # The detector sees every pixel of so small a frame, whole or padded, and closer views add little.
            for _ in islice(series, 2 if max(rgb.shape) <= FINE_PIXELS else None):
                new, count = found.hands[count:], len(found.hands)
                hands += new
                yield new
                if len(hands) >= self.spec.max_hands:
                    return

    def _rounds(self, rgb: np.ndarray, hands: list[Hand]) -> Iterator[tuple[Findings, looks.Looks]]:
        """No model is at hand to say that the first hands show something, so they are taken for idle."""
        found = Findings(self.networks, self.spec, rgb, hands)
        yield found, looks.for_everyone(found)
        found = Findings(self.networks, self.spec, rgb, idle=list(hands))
        yield found, looks.past_idle_hands(found)

    def search_within(self, rgb: np.ndarray, known: list[Hand], views: list[View]) -> Iterator[list[Hand]]:
        """Likewise in these views alone, and in the first once more if it is in shadow."""
        found = Findings(self.networks, self.spec, rgb, idle=known)
        for _ in chain(looks.at(found, views), looks.in_shadow(found, views[0])):
            yield found.hands
            if found.hands:
                return
