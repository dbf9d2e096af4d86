"""Test vectors: rendered hands, what a model is given of each, and what it answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from gesture_models.export.landmarks_alone import as_input, reads_landmarks
from gesture_models.features.base import ModelInput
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
    """Of the hand that a model of stills reads, in pixels of the file."""
    input: np.ndarray
    answer: Answer


def record_vectors(model: Model, folder: Path) -> list[Vector]:
    classifier, spec = model.classifier, model.bundle.spec
    poses = dict.fromkeys(_CLEAREST + POSE_LABELS[:-1])
    vectors = []
    for pose in sorted(poses, key=lambda pose: pose not in spec.labels)[:COUNT]:
        footage = model.footage(file := write_probe(classifier.model_input, pose, folder))
        if (inputs := classifier.inputs(footage)) is None:
            file.unlink()
            continue
        landmarks = footage.hands[0].landmarks if spec.input.needs_hands and not footage.is_clip else None
        if landmarks is not None and reads_landmarks(spec.input):
            inputs = as_input(landmarks[None], classifier.model_input.shape)
        vectors.append(Vector(file, landmarks, inputs[0], classifier.decide(classifier.run(inputs)[0])))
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
