"""The poses and motions that can be made up as bare skeletons, by name.

They say what a user's samples resemble, and stand in for whatever else a hand may do.
"""

from itertools import product

import numpy as np

from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.labels import NONE
from gesture_models.synthetic.hand.people import seeded
from gesture_models.synthetic.hand.shapes import fingers_shape
from gesture_models.synthetic.hand.skeleton import Proportions
from gesture_models.synthetic.hand.viewpoints import VIEWPOINTS, Viewpoint, posed_joints
from gesture_models.synthetic.motion.commands import COMMANDS
from gesture_models.synthetic.motion.rehearsals import DISTRACTION_NAMES, rehearse

_PIXELS_PER_PALM = 100
_SIDEWAYS, _DOWN, _ANY_TWIST = (60, 120), (150, 210), (-30, 210)
# With the thumb in or out, these fingers are up in a pose that has a name of its own.
_NAMED_FINGERS = {"0000", "1000", "1100", "1111", "0001"}

# As a skeleton, the back of one hand is the palm of the other.
POSES: dict[str, list[Viewpoint]] = {
    **{label: [*views.values()] for label, views in VIEWPOINTS.items() if not label.endswith("_inverted")},
    **{
        f"fingers {raised}{' and thumb' * thumb}": [Viewpoint(fingers_shape(raised, thumb))]
        for raised in map("".join, product("01", repeat=4))
        for thumb in (False, True)
        if raised not in _NAMED_FINGERS and (thumb or raised not in ("1110", "1001"))
    },
    **{
        f"{shape} {way}": [Viewpoint(shape, roll, twist=_ANY_TWIST)]
        for shape in ("fist", "point", "peace", "easy")
        for way, roll in (("sideways", _SIDEWAYS), ("down", _DOWN))
    },
    "thumb sideways": [
        Viewpoint("thumb", roll, (-10, 160), (-25, 25), True) for roll in (_SIDEWAYS, (-120, -60))
    ],
    **{shape: [Viewpoint(shape, twist=(-25, 60))] for shape in ("ell", "little", "pinch", "beak")},
    "claw": [Viewpoint("claw", (-40, 60), twist=(0, 200))],
    "hanging": [Viewpoint(shape, (120, 240), twist=(0, 360)) for shape in ("relaxed", "claw")],
    "lying": [Viewpoint("relaxed", (60, 140), (0, 60), (90, 240))],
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


def motion_skeletons(name: str, count: int, seed: str) -> list[NormalisedTrack]:
    label, rng = name if name in COMMANDS else NONE, seeded(seed, name)
    return [rehearse(label, rng, set(MOTIONS) - {name}).track for _ in range(count)]
