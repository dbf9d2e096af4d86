"""What the tracker makes of each frame. Everything after it reads these, live or from the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gesture_models.hands.types import Hand


@dataclass(frozen=True)
class Sighting:
    hand_id: int
    """The same for as long as the hand can be told to be the same."""
    hand: Hand
    """The same object, for as long as the hand need not be read again."""
    arrived_at: float
    """When it moved into view. One that was there from the first frame arrives when it first stirs."""
    still_since: float
    earlier: Sequence[np.ndarray] = ()
    """Where a hand that has just been found was in the steps before, going back."""


@dataclass(frozen=True)
class Step:
    time: float
    blobs: np.ndarray
    is_cut: bool
    sightings: Mapping[int, Sighting] = field(default_factory=dict)
    """By the hand's id."""
