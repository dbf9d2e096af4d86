"""What the hand tracker finds."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

HANDEDNESS_SIGNS = {"left": -1, "right": 1}


@dataclass(frozen=True)
class Hand:
    landmarks: np.ndarray
    """21 x (x, y) in pixels of the picture."""
    world_landmarks: np.ndarray
    """21 x (x, y, z) in metres from the hand's centre, with x and y along the picture's axes."""
    handedness: Literal["left", "right"]
    """The performer's own hand, given an unmirrored picture."""
    presence: float
    appearance: np.ndarray | None = field(default=None, kw_only=True, repr=False)
    """What the full landmark network saw: the pooled features that its outputs are worked out from."""

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the landmarks."""
        (left, top), (right, bottom) = self.landmarks.min(axis=0), self.landmarks.max(axis=0)
        return float(left), float(top), float(right), float(bottom)


@dataclass(frozen=True)
class Track:
    """One hand through time."""

    times: np.ndarray
    """Seconds from the clip's start, one per step."""
    landmarks: np.ndarray
    """Steps x 21 x (x, y) in pixels; NaN at a step where the hand is not seen."""
    read: np.ndarray
    """The steps at which the landmarks are a reading of the gesturing hand, and more than a guess."""
    movement: np.ndarray
    """A blob for each step: what moves near the hand."""
    ongoing: bool = False
    """The track is a stream's latest seconds, so the gesture may not be over."""
    company: np.ndarray | None = None
    """For each step, how fast the same person's other hand moves, in palms a second."""

    @property
    def seen(self) -> np.ndarray:
        return ~np.isnan(self.landmarks[:, 0, 0])
