"""Which side of a hand the camera sees."""

import numpy as np

from gesture_models.hands.types import HANDEDNESS_SIGNS, Hand

SIDES = ("palm", "edge", "back", "end")

_EDGE_ON_COSINE = 0.5
_END_ON_COSINE = 0.7


def side_seen(hand: Hand) -> str:
    """`end` is along the hand, from its knuckles or from its wrist."""
    wrist, index, little = hand.world_landmarks[[0, 5, 17]]
    along, normal = (index + little) / 2 - wrist, np.cross(index - wrist, little - wrist)
    if abs(along[2]) > _END_ON_COSINE * np.linalg.norm(along):
        return "end"
    if abs(normal[2]) < _EDGE_ON_COSINE * np.linalg.norm(normal):
        return "edge"
    return "palm" if normal[2] * HANDEDNESS_SIGNS[hand.handedness] < 0 else "back"
