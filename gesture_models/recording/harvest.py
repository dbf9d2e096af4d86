"""Turning a video of one pose into a landmark table, keeping the frames where the finger rules agree."""

import tempfile
from pathlib import Path

import numpy as np

from gesture_models.architectures import finger_rules
from gesture_models.console import progress
from gesture_models.errors import GestureError
from gesture_models.export.tracing import with_features
from gesture_models.features.base import ModelInput
from gesture_models.files import file_digest, write_csv
from gesture_models.hands.networks.download import network_files
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import Bundle, BundleSpec
from gesture_models.runtime.model import Model
from gesture_models.vision.decoding import shots_of
from gesture_models.vision.media import CLIP_PIXELS, thinned
from gesture_models.workspace.project import Project

# Faster than this, frames only repeat their neighbours.
FRAMES_A_SECOND = 12
HEADER = ["label", "person", "recording", *(f"{axis}{point}" for point in range(21) for axis in "xy")]


def harvest(
    project: Project, video: Path, label: str, table: Path | None, person: str, mirrored: bool
) -> tuple[Path, int, int]:
    """Returns the table, how many frames it holds, and how many were looked at."""
    if formula := next((text for text in (label, person) if text.startswith(tuple("=+-@\t\r"))), None):
        raise GestureError(f"{formula!r} would be a formula in a spreadsheet; start it with a letter")
    if table and table.exists():
        raise GestureError(f"{table} already exists, so nothing was written")
    recording = f"video_{file_digest(video).hex()[:12]}"
    rows, frames = [], 0
    with tempfile.TemporaryDirectory() as folder:
        rules = _rules(project, label, Path(folder))
        for shot in progress(thinned(shots_of(video), FRAMES_A_SECOND), f"Reading {video.name}", None):
            frame, _ = shot.decode(CLIP_PIXELS)
            answer = rules.classifier.best(rules.classifier.answers(rules.footage(frame, mirrored=mirrored)))
            frames += 1
            if answer.label == label and answer.hand:
                rows.append(
                    [label, person, recording, *(f"{value:.1f}" for value in answer.hand.landmarks.flat)]
                )
    if not rows:
        raise GestureError(
            f"{video}: the rules saw {label} in none of {frames} frames. Try `gestures explain`."
        )
    safe_label = "".join(letter if letter.isalnum() else "_" for letter in label)
    table = table or project.workspace.root / f"data/raw/harvested/{recording}-{safe_label}.csv"
    write_csv(table, [HEADER, *rows])
    return table, len(rows), frames


def _rules(project: Project, label: str, folder: Path) -> Model:
    """The workspace's own rules if it has any, else the shipped ones."""
    own = (
        model.typed_options
        for model in project.params.models.values()
        if model.architecture == "finger_rules"
    )
    options = next(own, finger_rules.Options())
    assert isinstance(options, finger_rules.Options)
    labels = list(dict.fromkeys([*finger_rules.rule_labels(options), NONE]))
    if label not in labels[:-1]:
        raise GestureError(
            f"no finger rule describes {label!r}; there are rules for {', '.join(labels[:-1])}"
        )
    rules = finger_rules.solve(np.empty(0), np.empty(0), labels, options)
    model = with_features(rules, ModelInput.of(finger_rules.ARCHITECTURE.input)).SerializeToString()
    spec = BundleSpec(
        task="harvest",
        name="rules",
        architecture="finger_rules",
        labels=labels,
        input=finger_rules.ARCHITECTURE.input,
    )
    networks = network_files(project.networks_folder)
    return Model(Bundle.write(folder, spec, model, networks))
