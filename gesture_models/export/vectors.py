"""Test vectors: rendered hands, what a model is given of each, and what it answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from gesture_models.export.landmarks_alone import Hands, bare_graph, reads_landmarks
from gesture_models.features.base import ModelInput
from gesture_models.hands.types import HANDEDNESS_SIGNS, Hand
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.synthetic.hand.viewpoints import VIEWPOINTS
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.vision import depth
from gesture_models.vision.filenames import depth_files

COUNT = 4
# A model's own labels go first, in this order. These are the poses that any hand tracker reads best.
_CLEAREST = ("open_palm", "peace", "thumbs_up", "fist", "ok", "rock")


@dataclass(frozen=True)
class Vector:
    file: Path
    hands: Hands | None
    """The hand or the pair that a model of stills reads, in pixels of the file."""
    input: np.ndarray
    answer: Answer


def record_vectors(bundle: Bundle, folder: Path) -> list[Vector]:
    """Each has one hand. For a model of pairs, a last one shows two."""
    model, graph, spec = Model(bundle), bare_graph(bundle), bundle.spec.input
    poses = sorted(dict.fromkeys((*_CLEAREST, *VIEWPOINTS)), key=lambda pose: pose not in bundle.spec.labels)
    files = [write_probe(graph.model_input, pose, folder) for pose in poses[:COUNT]]
    if spec.kind.pairs:
        picture = render_pose(poses[0], seed=1)
        Image.fromarray(np.hstack([picture, picture[:, ::-1]])).save(both := folder / "two_hands.png")
        files.append(both)
    vectors = []
    for file in files:
        if (inputs := graph.inputs(footage := model.footage(file))) is None:
            file.unlink()
            continue
        hands = _as_tracked(*footage.hands) if spec.needs_hands and not spec.reads_clips else None
        if hands and reads_landmarks(spec):
            inputs = hands.as_input(spec)
        vectors.append(Vector(file, hands, inputs[0], graph.decide(graph.run(inputs)[0])))
    return vectors


def _as_tracked(hand: Hand, *others: Hand) -> Hands:
    sign = np.array([HANDEDNESS_SIGNS[hand.handedness]])
    return Hands(hand.landmarks[None], sign, others[0].landmarks[None] if others else None)


def write_probe(kind: ModelInput, pose: str, folder: Path) -> Path:
    """A rendered hand, as the files that this kind of model reads."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{pose}-color.{'gif' if kind.spec.reads_clips else 'png'}"
    first, *rest = map(Image.fromarray, kind.probe(render_pose(pose, seed=1)))
    first.save(file, save_all=bool(rest), append_images=rest, duration=100)
    if kind.spec.reads_depth:
        gray = np.asarray(first.convert("L").resize((depth.WIDTH, depth.HEIGHT)))
        for name in depth_files(file.name) or ():
            (gray.astype("<u2") + 400).tofile(folder / name)
    return file
