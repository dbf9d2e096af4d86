"""All that finding and tracking ask of the networks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gesture_models.hands.regions import Region, View
from gesture_models.hands.types import Hand


@dataclass(frozen=True)
class Palm:
    score: float
    center: np.ndarray
    size: float
    region: Region
    """Where to read the whole hand."""


@dataclass(frozen=True)
class Face:
    score: float
    center: np.ndarray
    size: float


class HandNetworks(Protocol):
    """Not thread-safe. A detector's time grows with its view's pixels, and each new shape takes memory."""

    def load(self) -> None:
        """Loads every network now, instead of when it is first needed."""

    def faces(self, rgb: np.ndarray, view: View) -> list[Face]:
        """The surest first. They only guide the search, so networks that know no faces may give none."""

    def palms(self, rgb: np.ndarray, view: View, least_score: float) -> list[Palm]:
        """The surest first."""

    def read(self, rgb: np.ndarray, region: Region, quick: bool = False) -> Hand:
        """The hand in a region. There is always an answer: its `presence` says whether to believe it.

        A `quick` reading takes half the time, is less precise, and has no `appearance`.
        """
