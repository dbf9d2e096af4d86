"""The poses and motions that can be made up as bare skeletons, by name.

They say what a user's samples resemble, and stand in for whatever else a hand may do.
"""

from itertools import product

import numpy as np

from gesture_models.labels import NONE
from gesture_models.synthetic.commands import COMMANDS
from gesture_models.synthetic.people import seeded
from gesture_models.synthetic.poses import VIEWS, View, posed_joints
from gesture_models.synthetic.rehearsals import DISTRACTION_NAMES, rehearse
from gesture_models.synthetic.shapes import fingers_shape
from gesture_models.synthetic.skeleton import Proportions
from gesture_models.vision.trails import Trail

_PIXELS_PER_PALM = 100
_SIDEWAYS, _DOWN, _ANY_TWIST = (60, 120), (150, 210), (-30, 210)
# With the thumb in or out, these fingers are up in a pose that has a name of its own.
_NAMED_FINGERS = {"0000", "1000", "1100", "1111", "0001"}

POSES: dict[str, list[View]] = {
    **{label: [view for view in views if view] for label, views in VIEWS.items() if label != NONE},
    **{
        f"fingers {raised}{' and thumb' * thumb}": [View(fingers_shape(raised, thumb))]
        for raised in map("".join, product("01", repeat=4))
        for thumb in (False, True)
        if raised not in _NAMED_FINGERS and (thumb or raised not in ("1110", "1001"))
    },
    **{
        f"{shape} {way}": [View(shape, roll, twist=_ANY_TWIST)]
        for shape in ("fist", "point", "peace", "easy")
        for way, roll in (("sideways", _SIDEWAYS), ("down", _DOWN))
    },
    "thumb sideways": [View("thumb", roll, (-10, 160), (-25, 25), True) for roll in (_SIDEWAYS, (-120, -60))],
    **{shape: [View(shape, twist=(-25, 60))] for shape in ("ell", "little", "pinch", "beak")},
    "claw": [View("claw", (-40, 60), twist=(0, 200))],
    "hanging": [View(shape, (120, 240), twist=(0, 360)) for shape in ("relaxed", "claw")],
    "lying": [View("relaxed", (60, 140), (0, 60), (90, 240))],
}
SIDEWAYS_POSES = {name for name in POSES if name.endswith("sideways")}
MOTIONS = (*COMMANDS, *DISTRACTION_NAMES)


def pose_skeletons(name: str, count: int, seed: str) -> np.ndarray:
    """Count x 21 x (x, y), of left and right hands."""
    views, rng = POSES[name], seeded(seed, name)
    hands = [
        posed_joints(Proportions.random(rng), views[turn % len(views)], rng)[0][:, :2]
        * (rng.choice((-1, 1)), -1)
        for turn in range(count)
    ]
    return _PIXELS_PER_PALM * np.array(hands, np.float32)


def motion_skeletons(name: str, count: int, seed: str) -> list[Trail]:
    label, rng = name if name in COMMANDS else NONE, seeded(seed, name)
    return [rehearse(label, rng, set(MOTIONS) - {name}).trail for _ in range(count)]
