"""The sides from which people show each pose, and what else their hands do."""

from typing import NamedTuple

import numpy as np

from gesture_models.labels import NONE
from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import Proportions, hand_joints, orientation, thumb_roll

Degrees = tuple[float, float]


class Viewpoint(NamedTuple):
    """A shape, and the ranges that its orientation is drawn from."""

    shape: str
    roll: Degrees = (-25, 25)
    pitch: Degrees = (-15, 30)
    twist: Degrees = (-25, 40)
    rolls_thumb: bool = False
    """Whether `roll` is where the thumb points, not the fingers."""


def _upright(shape: str, facing: float = 0, turn: float = 55) -> dict[str, Viewpoint]:
    """The palm is `facing` degrees from the camera, and may `turn` further before it is another pose."""
    front = Viewpoint(shape, (-20, 20), (-10, 25), (facing - turn / 2, facing + turn / 2))
    return {
        "front": front,
        "turned in": front._replace(twist=(facing + turn / 2, facing + turn)),
        "turned out": front._replace(twist=(facing - 0.8 * turn, facing - turn / 2)),
        "leaning in": front._replace(roll=(20, 40)),
        "leaning out": front._replace(roll=(-40, -20)),
        "from above": front._replace(pitch=(25, 45)),
        "from below": front._replace(pitch=(-35, -10)),
    }


def _around_thumb(shape: str, roll: Degrees) -> dict[str, Viewpoint]:
    pitches = {"front": (-15, 30), "half turned": (30, 70), "knuckles": (70, 115), "back": (115, 185)}
    return {side: Viewpoint(shape, roll, pitch, (-30, 30), True) for side, pitch in pitches.items()}


_UPRIGHT_FOREARM = Viewpoint("thumb_along", (-15, 25), (-15, 40), (-30, 40), True)

VIEWPOINTS: dict[str, dict[str, Viewpoint]] = {
    "call": _around_thumb("call", (-30, 40))
    | {"upright": Viewpoint("call", (30, 70), (-10, 50), (-20, 20), True)},
    "fist": _upright("fist", 5),
    "four": _upright("four", turn=50),
    "mute": {"edge": Viewpoint("point", (-10, 25), (-20, 10), (85, 135))},
    "ok": _upright("ok", 20),
    "open_palm": _upright("open"),
    "peace": _upright("peace"),
    "peace_inverted": _upright("peace", 180, 45),
    "point_up": _upright("point", 5),
    "rock": _upright("rock"),
    "stop": _upright("flat", turn=40),
    "stop_inverted": _upright("flat", 180, 40),
    "three": _upright("three", turn=50),
    "three2": _upright("thumb_and_two", turn=50),
    "thumbs_down": _around_thumb("thumb", (150, 210)),
    "thumbs_up": _around_thumb("thumb", (-30, 30)) | {"upright": _UPRIGHT_FOREARM},
    "two_up": _upright("two", turn=50),
    "two_up_inverted": _upright("two", 180, 45),
}
IDLE_VIEWPOINTS = [
    Viewpoint("relaxed", (140, 215), twist=(60, 220)),
    Viewpoint("relaxed", (60, 140), (0, 60), (90, 240)),
    Viewpoint("claw", (130, 220), twist=(60, 220)),
    Viewpoint("easy", (110, 230), (-10, 50), (0, 360)),
    Viewpoint("claw", (-60, 100), twist=(0, 200)),
    Viewpoint("fist", (140, 220), twist=(90, 240)),
    Viewpoint("relaxed", (120, 240), (20, 70), (130, 230)),
    Viewpoint("point", (80, 280), twist=(0, 360)),
    Viewpoint("little"),
    Viewpoint("relaxed", (120, 240), twist=(0, 360)),
    Viewpoint("ell"),
    Viewpoint("relaxed", (60, 120), twist=(140, 220)),
]
POSE_LABELS = (*VIEWPOINTS, NONE)


def posed_joints(
    proportions: Proportions, view: Viewpoint, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A right hand's joints, and the rotation that turned them."""
    shape = random_shape(view.shape, rng)
    roll, pitch, twist = (rng.uniform(*limits) for limits in (view.roll, view.pitch, view.twist))
    if view.rolls_thumb:
        roll += thumb_roll(shape, pitch, twist)
    rotation = orientation(roll, pitch, twist)
    return hand_joints(proportions, shape) @ rotation.T, rotation
