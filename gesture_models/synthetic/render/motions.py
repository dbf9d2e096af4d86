"""Starter clips for the `motion` task."""

from pathlib import Path

import cv2
import numpy as np

from gesture_models.labels import NONE, mirror_map
from gesture_models.synthetic.hand.people import Person, render_everyone, seeded
from gesture_models.synthetic.motion.acting import Act
from gesture_models.synthetic.motion.commands import COMMANDS
from gesture_models.synthetic.motion.distractions import DISTRACTIONS
from gesture_models.synthetic.render.raster import Camera, Light, draw_limb
from gesture_models.synthetic.render.scenery import draw_body, draw_room, photograph
from gesture_models.vision.encoding import write_video

_SCRIPTS = COMMANDS | {NONE: DISTRACTIONS}
MOTION_LABELS = tuple(_SCRIPTS)
_MIRRORED = mirror_map(list(MOTION_LABELS), [], clips=True)

# With fewer, two clips that the tracker misses would put a label under the gate's floor for recall.
_TAKES_PER_TAKE = dict.fromkeys(COMMANDS, 2) | {NONE: 6}
_FRAME_SIZES = ((176, 100), (176, 100), (160, 120))
_FRAME_RATES = (10, 12, 12, 15)


def render_motions(folder: Path, people: int, takes: int, seed: int) -> None:
    """Writes `<person>/<label>/<n>.mp4`, with twice `takes` clips of each gesture, and more of `none`."""
    counts = {label: takes * _TAKES_PER_TAKE[label] for label in MOTION_LABELS}
    render_everyone(_save_take, folder, people, counts, seed, "Rendering hand motions")


def render_motion(label: str, seed: int = 0, left_hand: bool = False) -> tuple[list[np.ndarray], float]:
    """The RGB frames of one unmirrored clip, and their rate a second."""
    return _render(Person.numbered(1, seed), label, seed, left_hand, seeded(seed, label))


def _save_take(path: Path, person: Person, label: str, turn: int, rng: np.random.Generator) -> None:
    frames, rate = _render(person, label, turn, rng.random() < 0.35, rng)
    write_video(path.with_suffix(".mp4"), frames, rate)


def _render(
    person: Person, label: str, turn: int, left_hand: bool, rng: np.random.Generator
) -> tuple[list[np.ndarray], float]:
    width, height = _FRAME_SIZES[rng.integers(len(_FRAME_SIZES))]
    rate = float(rng.choice(_FRAME_RATES))
    camera = Camera(width, height, height / rng.uniform(3.3, 5.1), rng.uniform(6, 10))
    light = Light.random(rng)
    room = draw_room(camera, rng)
    face = rng.uniform((0.3, -0.2, -4), (2.8, 1.2, -2.8))
    draw_body(room, face, person, camera, light)

    act = Act((width / 2 / camera.pixels_per_palm, height / 2 / camera.pixels_per_palm), rng)
    # A left hand is a right hand's mirror image, so it acts out the mirrored label.
    scripts = _SCRIPTS[(_MIRRORED[label] or label) if left_hand else label]
    scripts[turn % len(scripts)](act)
    act.add_entry_and_exit()

    shoulder = np.add(face, (-1.9, -2.4, 0))
    exposure, grain = rng.uniform(0.01, 0.055), rng.uniform(0.5, 3)
    frames = []
    for time in np.arange(0, max(act.times[-1], 1), 1 / rate):
        limb = act.limb_at(time, person.proportions, shoulder)
        layer = draw_limb(limb, person, camera, light)
        later = act.limb_at(time + exposure, person.proportions, shoulder)
        (start, end), _ = camera.project(np.array([limb.joints.mean(axis=0), later.joints.mean(axis=0)]))
        frame = photograph(room, _smeared(layer, (end - start)[:2]), grain, rng)
        frames.append(cv2.flip(frame, 1) if left_hand else frame)
    return frames, rate


def _smeared(layer: np.ndarray, travel: np.ndarray) -> np.ndarray:
    """Motion blur, for a limb that travels this many pixels while the shutter is open."""
    reach = round(min(float(np.abs(travel).max()), 30) / 2)
    if reach == 0:
        return layer
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    x, y = np.round(travel * reach / np.abs(travel).max()).astype(int).tolist()
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), [1])
    return cv2.filter2D(layer, -1, kernel / kernel.sum(), borderType=cv2.BORDER_REPLICATE)
