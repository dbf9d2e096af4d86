"""Rooms and bodies behind the hand, and the camera's own faults."""

import cv2
import numpy as np

from gesture_models.synthetic.hand.people import Person, muted_color
from gesture_models.synthetic.render.raster import Camera, Light


def draw_room(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """An unevenly lit wall with some furniture, as height x width x 3 floats."""
    size = (camera.width, camera.height)
    room = np.empty((camera.height, camera.width, 3), np.float32)
    room[:] = 0.6 * muted_color(rng) + 0.4 * rng.uniform(120, 255)
    for _ in range(rng.integers(0, 9)):
        corner, opposite = (rng.uniform(-0.2, 1.2, (2, 2)) * size).astype(int).tolist()
        color = (0.5 * room[0, 0] + 0.5 * muted_color(rng)).tolist()
        cv2.rectangle(room, corner, opposite, color, int(rng.choice([-1, -1, 2])))
    for cells, strength in ((3, 0.12), (24, 0.025)):
        patches = rng.normal(1, strength, (cells, cells)).astype(np.float32)
        room *= cv2.resize(patches, size, interpolation=cv2.INTER_CUBIC)[..., None]
    return cv2.GaussianBlur(room, (0, 0), rng.uniform(0.5, 1.5))


def draw_body(room: np.ndarray, face: np.ndarray, person: Person, camera: Camera, light: Light) -> None:
    """Paints a head and shoulders into the room, with the face's centre at a point given in palms."""
    center, scale = camera.project(face)

    def oval(x: float, y: float, half_width: float, half_height: float, color: np.ndarray) -> None:
        middle = (round(center[0] + x * scale), round(center[1] - y * scale))
        axes = (round(half_width * scale), round(half_height * scale))
        cv2.ellipse(room, middle, axes, 0, 0, 360, (color * light.tint).tolist(), -1)

    oval(0, -5.5, 2, 4, 0.85 * person.shirt)
    oval(0, -2.5, 2.3, 0.95, 0.85 * person.shirt)
    oval(0, -1.2, 0.52, 0.7, 0.52 * person.skin)
    oval(0, 0.35, 0.92, 1, person.hair)
    oval(0, -0.15, 0.76, 1, 0.64 * person.skin)
    for offset in (-0.32, 0.32):
        oval(offset, 0.08, 0.14, 0.06, 0.6 * person.hair)
    oval(0, -0.62, 0.25, 0.06, person.skin * (0.52, 0.36, 0.36))


def photograph(
    room: np.ndarray, layer: np.ndarray | None, grain: float, rng: np.random.Generator
) -> np.ndarray:
    """The limb's layer over the room, with sensor noise, as RGB bytes."""
    picture = room if layer is None else room * (1 - layer[..., 3:]) + layer[..., :3]
    noise = grain * rng.standard_normal((*room.shape[:2], 1), np.float32)
    return np.clip(picture + noise, 0, 255).astype(np.uint8)
