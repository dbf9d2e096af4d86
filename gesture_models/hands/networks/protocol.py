"""All that finding and tracking ask of the networks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gesture_models.hands.regions import Region
from gesture_models.hands.types import Hand


@dataclass(frozen=True)
class Palm:
    score: float
    center: np.ndarray
    size: float
    region: Region
    """Where to read the whole hand."""


class HandNetworks(Protocol):
    """Not thread-safe."""

    detector_pixels: int
    """A view that is longer than this loses detail."""

    def load(self) -> None:
        """Loads every network now, instead of when it is first needed."""

    def detect(self, rgb: np.ndarray, view: Region | None, least_score: float) -> list[Palm]:
        """The palms in a view of the picture, or in all of it, surest first."""

    def read(self, rgb: np.ndarray, region: Region, quick: bool = False) -> Hand:
        """The hand in a region. There is always an answer: its `presence` says whether to believe it.

        A `quick` reading takes half the time, is less precise, and has no `appearance`.
        """
