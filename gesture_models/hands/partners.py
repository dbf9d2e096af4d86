"""Looks for a hand's partner, which the finder passes over once someone shows one hand."""

from dataclasses import dataclass

import numpy as np

from gesture_models.hands.finder import HandFinder
from gesture_models.hands.pairs import possible_pairs, with_partner
from gesture_models.hands.regions import Region
from gesture_models.hands.searching import views
from gesture_models.hands.searching.findings import Findings
from gesture_models.hands.types import Hand

_VIEW_HANDS = 2.5


@dataclass(frozen=True)
class Showing:
    """The hands that a picture's label is about."""

    hands: list[Hand]
    """None, one, or one and its partner."""
    is_clasp: bool = False

    @classmethod
    def of(cls, finder: HandFinder, rgb: np.ndarray) -> "Showing":
        hands = finder.find(rgb)
        hands = with_partner(hands + find_partners(finder, rgb, hands))
        return cls(hands, len(hands) == 1 and is_clasp(finder, rgb, hands[0]))


def is_clasp(finder: HandFinder, rgb: np.ndarray, hand: Hand) -> bool:
    """Whether this is two hands that were read as one. True of about a third of those, and of no others.

    In a mirror, a left hand turns into a right one. Of a clasp, the network reads the other hand instead.
    """
    mirrored = hand.landmarks * (-1, 1) + (rgb.shape[1], 0)
    again = finder.networks.read(np.ascontiguousarray(rgb[:, ::-1]), Region.around_landmarks(mirrored))
    return again.handedness == hand.handedness


def find_partners(finder: HandFinder, rgb: np.ndarray, hands: list[Hand]) -> list[Hand]:
    """Further hands, beside those that have no partner, for as long as there is room for more."""
    paired = {at for pair in possible_pairs(hands) for at in pair}
    partners: list[Hand] = []
    for hand in (hand for at, hand in enumerate(hands) if at not in paired):
        if finder.spec.second_look and len(hands) + len(partners) < finder.spec.max_hands:
            found = Findings(finder.networks, finder.spec, rgb, idle=[*hands, *partners])
            around = Region.around_landmarks(hand.landmarks)
            found.look(views.fine(Region(around.center, _VIEW_HANDS * around.edge)))
            partners += with_partner([hand, *found.hands])[1:]
    return [one if one.appearance is not None else finder.read_closely(rgb, one) for one in partners]
