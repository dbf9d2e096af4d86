"""Which held-out samples a verdict rests on."""

import pandas as pd

from gesture_models.dataset.grouping import split_note
from gesture_models.dataset.manifest import ENOUGH_REAL, SUPPLIED
from gesture_models.labels import NONE


def evidence(answers: pd.DataFrame) -> pd.DataFrame:
    """For each label, its real samples if there are enough, and else its renders too."""
    real = ~answers["synthetic"]
    # No number of empty rooms shows what a model makes of a hand that means nothing.
    tells = real & ((answers["label"] != NONE) | answers["hand_found"] | ~answers["tracked"])
    has_enough = tells.groupby(answers["label"]).transform("sum") >= ENOUGH_REAL
    return answers[real | ~has_enough | (answers["source"] == SUPPLIED)]


def counts(answers: pd.DataFrame) -> dict[str, int]:
    rendered = int(answers["synthetic"].sum())
    return {"real": len(answers) - rendered, "rendered": rendered, "by_folds": int(answers["by_folds"].sum())}


def counts_in_words(answers: pd.DataFrame) -> str:
    count = counts(answers)
    folded = f", {count['by_folds']:,} of them by folds," if count["by_folds"] else ""
    return f"{count['real']:,} real samples{folded} and {count['rendered']:,} rendered"


def evidence_note(answers: pd.DataFrame) -> str:
    """What must be said beside a score on these answers."""
    return f"{counts_in_words(answers)} ({split_note(answers)})"
