"""Starter pictures for the `pose` task."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from gesture_models.labels import NONE
from gesture_models.synthetic.hand.people import Person, render_everyone, seeded
from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import Proportions, hand_joints, orientation, thumb_roll
from gesture_models.synthetic.render.raster import Camera, Light, Limb, draw_limb
from gesture_models.synthetic.render.scenery import draw_body, draw_room, photograph

PICTURE_PIXELS = 224
_NONE_TAKES_PER_TAKE = 3


class Viewpoint(NamedTuple):
    """A shape, and the ranges in degrees that its orientation is drawn from."""

    shape: str
    roll: tuple[float, float] = (-25, 25)
    pitch: tuple[float, float] = (-15, 30)
    twist: tuple[float, float] = (-25, 40)
    rolls_thumb: bool = False
    """Whether `roll` is where the thumb points, not the fingers."""


# The `_inverted` poses are left out: the tracker often reads a rendered hand's back as its palm, and a
# model that learned them from renders took a quarter of real `peace` signs for `peace_inverted`.
VIEWPOINTS: dict[str, list[Viewpoint | None]] = {
    "call": [
        Viewpoint("call", (-40, 40), (80, 175), (-20, 20), True),
        Viewpoint("call", (0, 70), (-10, 60), (-20, 20), True),
    ],
    "fist": [Viewpoint("fist", pitch=(-15, 45), twist=(-30, 55))],
    "four": [Viewpoint("four")],
    "mute": [Viewpoint("point", (-10, 25), (-20, 10), (85, 135))],
    "ok": [Viewpoint("ok", twist=(-10, 65))],
    "open_palm": [Viewpoint("open")],
    "peace": [Viewpoint("peace", twist=(-30, 50))],
    "point_up": [Viewpoint("point", twist=(-30, 65))],
    "rock": [Viewpoint("rock")],
    "stop": [Viewpoint("flat", twist=(-25, 30))],
    "three": [Viewpoint("three")],
    "three2": [Viewpoint("thumb_and_two")],
    "thumbs_down": [Viewpoint("thumb", (150, 210), (-10, 150), (-25, 25), True)],
    "thumbs_up": [Viewpoint("thumb", (-30, 30), (0, 160), (-25, 25), True)],
    "two_up": [Viewpoint("two")],
    NONE: [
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
        None,
    ],
}
POSE_LABELS = tuple(VIEWPOINTS)


def render_poses(folder: Path, people: int, takes: int, seed: int) -> None:
    """Writes `<person>/<label>/<n>.jpg`. `none` has the most to cover, and gets three times the takes."""
    counts = dict.fromkeys(POSE_LABELS, takes) | {NONE: _NONE_TAKES_PER_TAKE * takes}
    render_everyone(_save_take, folder, people, counts, seed, "Rendering hand poses")


def render_pose(label: str, seed: int = 0, left_hand: bool = False) -> np.ndarray:
    """One RGB picture of a pose. The seed picks the person, the viewpoint and the room."""
    return _render(Person.numbered(1, seed), VIEWPOINTS[label][0], left_hand, seeded(seed, label))


def _save_take(path: Path, person: Person, label: str, turn: int, rng: np.random.Generator) -> None:
    views = VIEWPOINTS[label]
    picture = _render(person, views[turn % len(views)], rng.random() < 0.5, rng)
    Image.fromarray(picture).save(path.with_suffix(".jpg"), quality=int(rng.integers(75, 95)))


def _render(person: Person, view: Viewpoint | None, left_hand: bool, rng: np.random.Generator) -> np.ndarray:
    camera = Camera(
        PICTURE_PIXELS, PICTURE_PIXELS, PICTURE_PIXELS * rng.uniform(0.23, 0.33), rng.uniform(5, 14)
    )
    light = Light.random(rng)
    room = draw_room(camera, rng)
    if rng.random() < 0.4 or view is None:
        draw_body(room, rng.uniform((1, 0, -5), (3, 2, -2)), person, camera, light)
    layer = None if view is None else draw_limb(_pose_limb(person, view, rng), person, camera, light)
    picture = cv2.GaussianBlur(photograph(room, layer, rng.uniform(1, 6), rng), (0, 0), rng.uniform(0.3, 1))
    return cv2.flip(picture, 1) if left_hand else picture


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


def _pose_limb(person: Person, view: Viewpoint, rng: np.random.Generator) -> Limb:
    joints, rotation = posed_joints(person.proportions, view, rng)
    joints -= (joints.min(axis=0) + joints.max(axis=0)) / 2 + rng.uniform(-0.35, 0.35, 3)
    forearm = -rotation[:, 1] + rng.normal((0, -0.15, -0.15), 0.15)
    elbow = joints[0] + 2.7 * forearm / np.linalg.norm(forearm)
    return Limb(joints, rotation, elbow, shoulder=elbow + 4 * forearm * (1, 1, 0) - (0, 1, 1.5))
