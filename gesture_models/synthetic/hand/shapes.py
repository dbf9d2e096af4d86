"""Named hand shapes, each with the leeway that different people give it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gesture_models.synthetic.hand.skeleton import Shape

_THUMBS = {
    "beside": [[0.55, 0.8, 0.2], [0.2, 0.97, 0.05], [0.1, 1, 0]],
    "loose": [[0.55, 0.7, 0.45], [0.35, 0.85, 0.4], [0.2, 0.9, 0.3]],
    "out": [[0.72, 0.65, 0.2], [0.65, 0.75, 0.1], [0.7, 0.7, 0]],
    "wide": [[0.85, 0.5, 0.15], [0.9, 0.4, 0.05], [1, 0.1, -0.1]],
    "raised": [[0.68, 0.7, 0.2], [0.82, 0.55, 0.1], [0.95, 0.3, 0]],
    "along": [[0.55, 0.8, 0.15], [0.5, 0.87, 0], [0.55, 0.82, -0.1]],
    "on_index": [[0.55, 0.75, 0.35], [0.05, 0.9, 0.45], [-0.4, 0.85, 0.35]],
    "on_middle": [[0.42, 0.68, 0.6], [-0.25, 0.7, 0.68], [-0.9, 0.4, 0.2]],
    "on_ring": [[0.2, 0.72, 0.66], [-0.6, 0.6, 0.55], [-0.8, 0.55, 0.15]],
    "on_palm": [[0.3, 0.78, 0.55], [-0.65, 0.7, 0.25], [-0.95, 0.2, -0.1]],
    "half_in": [[0.5, 0.78, 0.35], [-0.2, 0.9, 0.35], [-0.9, 0.4, 0.1]],
    "opposed": [[0.6, 0.45, 0.65], [0.45, 0.6, 0.65], [0.3, 0.8, 0.45]],
    "pinch": [[0.5, 0.6, 0.62], [0.1, 0.8, 0.6], [-0.25, 0.85, 0.45]],
}

# The least and the most bend, in degrees at each of the three joints.
_BENDS = {
    "|": [[-6, 0, 0], [12, 8, 5]],  # straight
    "(": [[8, 12, 8], [35, 45, 25]],  # relaxed
    "c": [[38, 55, 35], [55, 68, 42]],  # meets the thumb's tip
    "n": [[50, 85, 30], [78, 100, 50]],  # folded under the thumb
    "o": [[65, 95, 50], [90, 105, 65]],  # clenched
}
_TOGETHER = np.array([-1.5, 0, 1.5, 3])
_FANNED = np.array([13, 1, -10, -24])
_V = np.array([15, -10, 0, 0])


class _Leeway(NamedTuple):
    bends: str
    """Index to little finger."""
    thumbs: tuple[str, str]
    """The thumb lies anywhere between these."""
    spread: np.ndarray = _TOGETHER


_LEEWAYS = {
    "fist": _Leeway("oooo", ("on_index", "on_middle")),
    "thumb": _Leeway("oooo", ("raised", "wide")),
    "thumb_along": _Leeway("oooo", ("along", "raised")),
    "open": _Leeway("||||", ("out", "wide"), _FANNED),
    "flat": _Leeway("||||", ("beside", "beside")),
    "easy": _Leeway("||||", ("beside", "out"), _FANNED / 3),
    "relaxed": _Leeway("((((", ("loose", "beside"), _FANNED / 4),
    "grip": _Leeway("((((", ("opposed", "out"), _FANNED / 2),
    "claw": _Leeway("cccc", ("loose", "out"), _FANNED / 2),
    "beak": _Leeway("cccc", ("pinch", "pinch")),
    "point": _Leeway("|noo", ("on_middle", "on_ring"), np.array([4, 0, 0, 0])),
    "peace": _Leeway("||nn", ("on_middle", "on_ring"), _V),
    "two": _Leeway("||nn", ("on_middle", "on_ring"), np.array([-3, 1, 0, 0])),
    "three": _Leeway("|||n", ("on_ring", "on_palm"), np.array([14, 0, -13, 0])),
    "thumb_and_two": _Leeway("||nn", ("out", "wide"), _V),
    "four": _Leeway("||||", ("half_in", "on_palm"), _FANNED),
    "ok": _Leeway("c|||", ("pinch", "pinch"), np.array([6, 3, -9, -24])),
    "rock": _Leeway("|nn|", ("on_middle", "on_ring"), np.array([8, 0, 0, -14])),
    "call": _Leeway("nnn|", ("raised", "wide"), np.array([0, 0, 0, -25])),
    "pinch": _Leeway("cnoo", ("pinch", "pinch")),
    "ell": _Leeway("|noo", ("out", "wide")),
    "little": _Leeway("oon|", ("on_index", "on_middle"), np.array([0, 0, 0, -12])),
}


def fingers_shape(raised: str, thumb_out: bool) -> str:
    """The name of the shape with those of index to little finger up that `raised` gives as 1."""
    return raised.translate(str.maketrans("01", "n|")) + "+" * thumb_out


_LEEWAYS |= {
    fingers_shape(raised, thumb_out): _Leeway(fingers_shape(raised, False), thumbs, _FANNED * 0.8)
    for raised in map("".join, product("01", repeat=4))
    for thumb_out, thumbs in ((False, ("on_middle", "on_ring")), (True, ("out", "wide")))
}


def random_shape(name: str, rng: np.random.Generator) -> Shape:
    leeway = _LEEWAYS[name]
    first, second = (np.array(_THUMBS[thumb]) for thumb in leeway.thumbs)
    thumb = first + rng.random() * (second - first) + rng.normal(0, 0.06, (3, 3))
    least, most = np.array([_BENDS[bend] for bend in leeway.bends]).transpose(1, 0, 2)
    # Neighbouring fingers tense together.
    tension = 0.7 * rng.random() + 0.3 * rng.random((4, 1))
    spread = leeway.spread * rng.uniform(0.6, 1.3) + rng.normal(0, 1.2, 4)
    return Shape(thumb, np.column_stack([least + tension * (most - least), spread]))
