"""Starter pictures for the `pose` task."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gesture_models.labels import NONE
from gesture_models.synthetic.hand.people import Person, render_everyone, seeded
from gesture_models.synthetic.hand.viewpoints import (
    IDLE_VIEWPOINTS,
    POSE_LABELS,
    VIEWPOINTS,
    Viewpoint,
    posed_joints,
)
from gesture_models.synthetic.render.raster import Camera, Light, Limb, draw_limb
from gesture_models.synthetic.render.scenery import draw_body, draw_room, photograph

PICTURE_PIXELS = 224
_NONE_TAKES_PER_TAKE = 3


def render_poses(folder: Path, people: int, takes: int, seed: int) -> None:
    """Writes `<person>/<label>/<n>.jpg`. `none` has the most to cover, and gets three times the takes."""
    counts = dict.fromkeys(POSE_LABELS, takes) | {NONE: _NONE_TAKES_PER_TAKE * takes}
    render_everyone(_save_take, folder, people, counts, seed, "Rendering hand poses")


def render_pose(label: str, seed: int = 0, left_hand: bool = False, side: str | None = None) -> np.ndarray:
    """One RGB picture of a pose, by default from its usual side. The seed picks the person and the room."""
    view = VIEWPOINTS[label][side] if side else _views(label)[0]
    return _render(Person.numbered(1, seed), view, left_hand, seeded(seed, label))


def _views(label: str) -> list[Viewpoint | None]:
    return [*IDLE_VIEWPOINTS, None] if label == NONE else [*VIEWPOINTS[label].values()]


def _save_take(path: Path, person: Person, label: str, turn: int, rng: np.random.Generator) -> None:
    views = _views(label)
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


def _pose_limb(person: Person, view: Viewpoint, rng: np.random.Generator) -> Limb:
    joints, rotation = posed_joints(person.proportions, view, rng)
    joints -= (joints.min(axis=0) + joints.max(axis=0)) / 2 + rng.uniform(-0.35, 0.35, 3)
    # The elbow stays low, and the wrist bends to make up for it.
    lowering = rng.uniform(0, 1.2) * (rotation[1, 1] > -0.3)
    forearm = -rotation[:, 1] + rng.normal((0, -lowering, -0.15), 0.15)
    forearm /= np.linalg.norm(forearm)
    elbow = joints[0] + 2.7 * forearm
    return Limb(joints, rotation, elbow, shoulder=elbow + 4 * forearm * (1, 1, 0) - (0, 1, 1.5))
