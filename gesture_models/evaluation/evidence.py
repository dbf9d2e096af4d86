"""Which held-out samples a verdict rests on."""

import pandas as pd

from gesture_models.dataset.manifest import ENOUGH_REAL, SUPPLIED
from gesture_models.evaluation.records import Counts
from gesture_models.labels import NONE


def evidence(answers: pd.DataFrame) -> pd.DataFrame:
    """For each label, its real samples if there are enough, and else its renders too."""
    real = ~answers["synthetic"]
    # No number of empty rooms shows what a model makes of a hand that means nothing.
    tells = real & ((answers["label"] != NONE) | answers["hand_found"] | ~answers["tracked"])
    has_enough = tells.groupby(answers["label"]).transform("sum") >= ENOUGH_REAL
    return answers[real | ~has_enough | (answers["source"] == SUPPLIED)]


def counts(answers: pd.DataFrame) -> Counts:
    rendered, by_folds = (int(answers[column].sum()) for column in ("synthetic", "by_folds"))
    return Counts(samples=len(answers), real=len(answers) - rendered, rendered=rendered, by_folds=by_folds)
