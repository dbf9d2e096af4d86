"""Rendered inputs and a bundle's answers to them, kept to prove later that it still works.

They are rendered so that no user's picture has to travel with a model.
"""

from pathlib import Path
from typing import Any

import numpy as np

from gesture_models.export.vectors import write_probe
from gesture_models.files import write_json
from gesture_models.runtime.model import Model
from gesture_models.runtime.replay import ANSWERS_FILE, INPUTS_FILE

POSES = ("open_palm", "peace")


def record_probes(model: Model, folder: Path) -> list[Path]:
    files, answers = [], {}
    inputs: dict[str, Any] = {}
    for pose in POSES:
        files.append(file := write_probe(model.classifier.model_input, pose, folder))
        footage = model.footage(file)
        answers[file.name] = model.predict_footage(footage).scores
        # Asked after the answer, which may have looked again and found other hands.
        if (given := model.classifier.inputs(footage)) is not None:
            inputs[file.name] = given
    write_json(folder / ANSWERS_FILE, answers)
    np.savez_compressed(folder / INPUTS_FILE, **inputs)
    return files
