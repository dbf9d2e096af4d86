"""Checking that a bundle still gives its recorded answers: `python -m ...replay BUNDLE PROBES`.

The answers are compared on the model's recorded inputs, so that a better tracker fails no older bundle.
"""

import sys
from pathlib import Path

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.runtime.model import Model

ANSWERS_FILE = "answers.json"
INPUTS_FILE = "inputs.npz"
"""What the model was given for each probe. A probe in which no hand was found has no entry."""
# Wide enough for another processor's rounding, and no wider.
TOLERANCE = 0.05


def replay(bundle: Path, probes: Path) -> None:
    model = Model(Bundle.open(bundle))
    for name, recorded in read_json(probes / ANSWERS_FILE).items():
        scores = model.predict(probes / name).scores
        if scores.keys() != recorded.keys():
            raise GestureError("its labels are not the recorded ones")
        if not np.isfinite(list(scores.values())).all():
            raise GestureError(f"{name} gets scores that are not numbers")
        if (probes / INPUTS_FILE).exists():
            with np.load(probes / INPUTS_FILE) as inputs:
                _compare(name, _scores(model.classifier, inputs.get(name)), recorded)
        # Releases up to 0.2.1 kept no inputs. Of their tracking models, the hashes are the proof.
        elif not model.bundle.spec.input.needs_hands:
            _compare(name, scores, recorded)


def _scores(classifier: Classifier, inputs: np.ndarray | None) -> dict[str, float]:
    answers = [] if inputs is None else [classifier.decide(row) for row in classifier.run(inputs)]
    return dict(zip(classifier.spec.labels, classifier.best(answers).scores.tolist(), strict=True))


def _compare(name: str, scores: dict[str, float], recorded: dict[str, float]) -> None:
    for label, score in scores.items():
        if not abs(score - recorded[label]) <= TOLERANCE:
            raise GestureError(
                f"{name} scores {score:.3f} for {label}, not the recorded {recorded[label]:.3f}"
            )


if __name__ == "__main__":
    try:
        replay(Path(sys.argv[1]), Path(sys.argv[2]))
    except GestureError as error:
        sys.exit(str(error))
