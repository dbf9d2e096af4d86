"""A model of landmarks that stands in for one that needs pixels, and how well two such models agree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.dataset.manifest import SUPPLIED, landmarks_of, readable_by, real_if_any, usable
from gesture_models.errors import GestureError
from gesture_models.export.landmarks_alone import Hands
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.training.recipe import Recipe
from gesture_models.training.train import Shortcuts, TaskData, train

STAND_IN = "landmark_svm"


@dataclass(frozen=True)
class Agreement:
    """Shares of the test pictures of one-handed poses in which a hand is found."""

    pictures: int
    rendered: bool
    same_label: float
    bundle_right: float
    export_right: float

    def __str__(self) -> str:
        return (
            f"gives the bundle's label on {self.same_label:.1%} of {self.pictures:,} "
            f"{'rendered ' * self.rendered}test pictures. It is right on {self.export_right:.1%} of them, "
            f"and the bundle on {self.bundle_right:.1%}"
        )


def stand_in(teacher: Bundle, data: TaskData, folder: Path) -> Bundle:
    """Learns the teacher's answers to the training pictures. Like any model, it passes over other poses."""
    rows, spec = usable(data.rows), teacher.spec
    pictures = _with_hands(rows[rows["side"] != "test"], teacher)
    taught = pictures.assign(label=_answers(teacher, pictures, data))
    taught = taught[~taught["label"].isin(spec.two_handed)]
    if (taught["label"][taught["side"] == "train"] == NONE).all():
        raise GestureError(
            f"MediaPipe classifies landmarks, and {spec.name} sees a gesture in none of the "
            f"{len(pictures):,} training pictures of {spec.task} that have them"
        )
    lessons = replace(
        data,
        rows=pd.concat([taught, rows[rows["source"] == SUPPLIED]]),
        mirrored_labels={label: data.mirrored_labels.get(label) for label in spec.labels},
        two_handed=[],
    )
    return train(spec.name, Recipe(task=spec.task, architecture=STAND_IN), lessons, folder, Shortcuts())


def agreement(bundle: Bundle, labels_of: Callable[[Hands], list[str]], data: TaskData) -> Agreement | None:
    """Between a bundle on the test pictures, and whatever labels their landmarks. None if there are none."""
    rows = usable(data.rows)
    rows = real_if_any(_with_hands(rows[rows["side"] == "test"], bundle))
    if rows.empty:
        return None
    hands = Hands(landmarks_of(rows), rows["handedness"].to_numpy())
    ours, theirs = np.array(_answers(bundle, rows, data)), np.array(labels_of(hands))
    shares = (ours == theirs, ours == rows["label"], theirs == rows["label"])
    return Agreement(
        len(rows), bool(rows["synthetic"].all()), *(round(float(one.mean()), 4) for one in shares)
    )


def _with_hands(rows: pd.DataFrame, bundle: Bundle) -> pd.DataFrame:
    """The pictures of one-handed poses."""
    kept = rows["hand_found"] & (rows["form"] != "landmarks") & ~rows["label"].isin(bundle.spec.two_handed)
    return readable_by(rows[kept], bundle.spec.input)


def _answers(bundle: Bundle, rows: pd.DataFrame, data: TaskData) -> list[str]:
    if rows.empty:
        return []
    classifier = Classifier(bundle)
    alone = rows.assign(partner=b"")
    scores = load_inputs(alone, bundle.spec.input, data.cache).scores(classifier.run)
    return [classifier.decide(row).label for row in scores]
