"""Checking that a bundle still gives its recorded answers: `python -m ...replay BUNDLE PROBES`."""

import sys
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.model import Model

ANSWERS_FILE = "answers.json"
# Wide enough for another processor's rounding through the hand networks, and no wider.
TOLERANCE = 0.05


def replay(bundle: Path, probes: Path) -> None:
    model = Model(Bundle.open(bundle))
    for name, recorded in read_json(probes / ANSWERS_FILE).items():
        scores = model.predict(probes / name).scores
        if scores.keys() != recorded.keys():
            raise GestureError("its labels are not the recorded ones")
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
