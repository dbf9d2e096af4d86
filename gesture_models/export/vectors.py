"""Test vectors: rendered hands, what a model is given of each, and what it answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from gesture_models.export.landmarks_alone import HAND, as_input, bare_graph, reads_landmarks
from gesture_models.features.base import ModelInput
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.synthetic.render.poses import POSE_LABELS, render_pose
from gesture_models.vision import depth
from gesture_models.vision.filenames import depth_files

COUNT = 4
# A model's own labels go first, in this order. These are the poses that any hand tracker reads best.
_CLEAREST = ("open_palm", "peace", "thumbs_up", "fist", "ok", "rock")


@dataclass(frozen=True)
class Vector:
    file: Path
    landmarks: np.ndarray | None
    """Of the hand or the pair that a model of stills reads, in pixels of the file."""
    input: np.ndarray
    answer: Answer


def record_vectors(bundle: Bundle, folder: Path) -> list[Vector]:
    """Each has one hand. For a model of pairs, a last one shows two."""
    model, graph, spec = Model(bundle), bare_graph(bundle), bundle.spec.input
    poses = sorted(
        dict.fromkeys(_CLEAREST + POSE_LABELS[:-1]), key=lambda pose: pose not in bundle.spec.labels
    )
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
        landmarks = footage.hands[0].landmarks if spec.needs_hands and not spec.reads_clips else None
        if spec.kind.pairs:
            landmarks = np.array([*(hand.landmarks for hand in footage.hands), np.zeros(HAND)], np.float32)[
                :2
            ]
        if landmarks is not None and reads_landmarks(spec):
            inputs = as_input(landmarks[None], graph.model_input.shape)
        vectors.append(Vector(file, landmarks, inputs[0], graph.decide(graph.run(inputs)[0])))
    return vectors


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
