"""Rendered inputs and a bundle's answers to them, kept to prove later that it still works.

They are rendered so that no user's picture has to travel with a model.
"""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gesture_models.files import write_json
from gesture_models.runtime.model import Model
from gesture_models.runtime.replay import ANSWERS_FILE, INPUTS_FILE
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.vision import depth
from gesture_models.vision.filenames import depth_files

POSES = ("open_palm", "peace")


def record_probes(model: Model, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    spec = model.bundle.spec.input
    files, answers = [], {}
    inputs: dict[str, Any] = {}
    for pose in POSES:
        picture = render_pose(pose, seed=1)
        file = folder / f"{pose}-color.{'gif' if spec.reads_clips else 'png'}"
        first, *rest = map(Image.fromarray, model.classifier.model_input.probe(picture))
        first.save(file, save_all=bool(rest), append_images=rest, duration=100)
        if spec.reads_depth:
            gray = np.asarray(first.convert("L").resize((depth.WIDTH, depth.HEIGHT)))
            for name in depth_files(file.name) or ():
                (gray.astype("<u2") + 400).tofile(folder / name)
        files.append(file)
        footage = model.footage(file)
        answers[file.name] = model.predict_footage(footage).scores
        # Asked after the answer, which may have looked again and found other hands.
        if (given := model.classifier.inputs(footage)) is not None:
            inputs[file.name] = given
    write_json(folder / ANSWERS_FILE, answers)
    np.savez_compressed(folder / INPUTS_FILE, **inputs)
    return files
