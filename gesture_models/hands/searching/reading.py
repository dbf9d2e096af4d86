"""From a region that may hold a hand to its landmarks, with no more passes than its doubt calls for."""

from collections.abc import Iterable

import numpy as np

from gesture_models.hands.geometry import STEADY_PALMS, apart, middle
from gesture_models.hands.networks.protocol import HandNetworks, Palm
from gesture_models.hands.regions import Region
from gesture_models.hands.types import Hand

_HOPELESS_QUICK_PRESENCE = 0.5
_SETTLED_QUICK_PRESENCE = 0.95
_SETTLED_PRESENCE = 0.95
_SETTLED_PRESENCE_ON_REREADING = 0.993
_REREADS = ((0.1, 1, 0), (0.5, 1.1, -0.25))
"""For each: the presence below which it is not worth it, and its zoom and turn."""
_TOUCHING_PALMS = 0.5


def read(networks: HandNetworks, rgb: np.ndarray, region: Region, is_doubtful: bool) -> Hand:
    """Most doubtful palms are furniture, which the quick network is enough to rule out."""
    hand = networks.read(rgb, region, quick=True)
    if hand.presence >= _SETTLED_QUICK_PRESENCE or (is_doubtful and hand.presence < _HOPELESS_QUICK_PRESENCE):
        return hand
    return read_fully(networks, rgb, region)


def read_fully(networks: HandNetworks, rgb: np.ndarray, region: Region) -> Hand:
    """The surest of up to three readings. One that drops a finger is seldom the surest."""
    hand = networks.read(rgb, region)
    if hand.presence >= _SETTLED_PRESENCE and _is_framed_well(hand, region):
        return hand
    for hopeless, zoom, turn in _REREADS:
        if hand.presence < hopeless:
            break
        around = Region.around_landmarks(hand.landmarks)
        again = networks.read(rgb, Region(around.center, zoom * around.edge, around.angle + turn))
        if again.presence >= _SETTLED_PRESENCE_ON_REREADING:
            return again
        hand = max(hand, again, key=lambda reading: reading.presence)
    return hand


def is_same(first: Hand, second: Hand) -> bool:
    """Whether two readings are of one hand, and not of a left and a right that touch."""
    one, other = first.landmarks, second.landmarks
    if first.handedness != second.handedness and apart(middle(one), middle(other), one) > _TOUCHING_PALMS:
        return apart(one, other, one) < STEADY_PALMS
    return apart(one.mean(axis=0), other.mean(axis=0), one) < 2 * STEADY_PALMS


def is_palm_of(hands: Iterable[Hand], palm: Palm) -> bool:
    known = (hand.landmarks for hand in hands)
    return any(apart(one[[0, 5, 9, 17]].mean(axis=0), palm.center, one) < _TOUCHING_PALMS for one in known)


def _is_framed_well(hand: Hand, region: Region) -> bool:
    """A region that is too tight cuts off a finger, while one a little off centre does no harm."""
    return Region.around_landmarks(hand.landmarks).is_close_to(region, most_shift=0.16, least_zoom=0.82)
