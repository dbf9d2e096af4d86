"""The palm detector with its last layers adjusted, so that MediaPipe frames hands as our finder does.

Our models learn from landmarks that were read that way. The file is pinned by hash, so its numbering is too.
"""

import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

# MediaPipe drops palms that score under a half, though the landmark network is the better judge of them.
LEAST_PALM_SCORE = 0.3
# It means to turn each hand's direction to 90 degrees, and turns it to 90 radians: 27 degrees further.
TILT = (90 - math.pi / 2) % math.tau

_SCORE_BIASES = (133, 140)
_PLACE_WEIGHTS = {70: 6, 77: 2, 134: 6, 141: 2}
"""Kernels and biases, with the anchors of each. An anchor has a box and 7 points, as 9 pairs of outputs."""
_WRIST, _KNUCKLE = 2, 4


def adjusted(detector: bytes) -> bytes:
    edited = bytearray(detector)

    def weights(number: int) -> np.ndarray:
        return schema.Model.GetRootAs(edited).Buffers(number).DataAsNumpy().view(np.float16)

    for number in _SCORE_BIASES:
        weights(number)[:] += math.log(1 / LEAST_PALM_SCORE - 1)
    turn = np.array([[math.cos(TILT), math.sin(TILT)], [-math.sin(TILT), math.cos(TILT)]])
    for number, anchors in _PLACE_WEIGHTS.items():
        points = weights(number).reshape(anchors, 9, 2, -1)
        wrist = points[:, _WRIST].astype(float)
        points[:, _KNUCKLE] = wrist + turn @ (points[:, _KNUCKLE] - wrist)
    return bytes(edited)
