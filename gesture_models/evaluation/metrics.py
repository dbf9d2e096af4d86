"""Figures from a table of labels and answers."""

import numpy as np
import pandas as pd

from gesture_models.dataset.manifest import SUPPLIED
from gesture_models.dataset.splits.grouping import split_note
from gesture_models.evaluation.evidence import counts
from gesture_models.evaluation.records import Scores, Share
from gesture_models.labels import NONE

RESAMPLES = 500
CALIBRATION_BINS = 10


def summarise(answers: pd.DataFrame) -> Scores:
    right = answers["label"] == answers["predicted"]
    idle = answers["label"] == NONE
    # The worse of the two, or many easy skeletons would hide what the user's own `none` shows.
    fired = (~right[idle]).groupby(answers["source"][idle] == SUPPLIED).mean().max()
    tallies = _tallies(answers)
    accuracy, f1 = _scores(tallies.sum(axis=0))
    # Whole groups are resampled: one person's frames are not independent evidence.
    rng = np.random.default_rng(0)
    draws = (
        np.bincount(rng.integers(len(tallies), size=len(tallies)), minlength=len(tallies))
        for _ in range(RESAMPLES)
    )
    flat = tallies.reshape(len(tallies), -1)
    resampled = np.array([_scores((draw @ flat).reshape(3, -1)) for draw in draws])
    intervals = (
        np.quantile(resampled, [0.025, 0.975], axis=0).T.round(4).tolist() if len(tallies) > 1 else [None] * 2
    )
    return Scores(
        **vars(counts(answers)),
        groups=len(tallies),
        synthetic=bool(answers["synthetic"].any()),
        note=f"{counts(answers).in_words} ({split_note(answers)})",
        accuracy=round(accuracy, 4),
        accuracy_interval=intervals[0],
        macro_f1=round(f1, 4),
        macro_f1_interval=intervals[1],
        false_fires=round(float(fired), 4) if idle.any() else None,
        calibration_error=round(calibration_error(answers), 4),
        by_label=_shares_by(answers, "label"),
        by_source=_shares_by(answers, "source"),
        by_hand=_shares_by(answers[answers["hand"] != ""], "hand"),
        by_viewpoint={
            str(label): _shares_by(own, "viewpoint")
            for label, own in answers[~idle & (answers["viewpoint"] != "")].groupby("label")
        },
    )


def macro_f1(answers: pd.DataFrame) -> float:
    return _scores(_tallies(answers).sum(axis=0))[1]


def reliability(answers: pd.DataFrame) -> pd.DataFrame:
    """For each band of scores: the mean score, the share right and the count."""
    table = answers.assign(right=answers["label"] == answers["predicted"])
    bands = (table["score"] * CALIBRATION_BINS).clip(upper=CALIBRATION_BINS - 1).astype(int)
    return table.groupby(bands).agg(
        score=("score", "mean"), right=("right", "mean"), samples=("right", "size")
    )


def calibration_error(answers: pd.DataFrame) -> float:
    bands = reliability(answers)
    return float(np.average((bands["score"] - bands["right"]).abs(), weights=bands["samples"]))


def _tallies(answers: pd.DataFrame) -> np.ndarray:
    """Groups x (hits, true count, predicted count) x labels."""
    groups, names = pd.factorize(answers["group"], sort=True)
    codes, labels = pd.factorize(pd.concat([answers["label"], answers["predicted"]]), sort=True)
    true, predicted = codes.reshape(2, -1)
    tallies = np.zeros((len(names), 3, len(labels)), np.float32)
    np.add.at(tallies, (groups, 0, true), true == predicted)
    np.add.at(tallies, (groups, 1, true), 1)
    np.add.at(tallies, (groups, 2, predicted), 1)
    return tallies


def _scores(tally: np.ndarray) -> tuple[float, float]:
    """Accuracy, and F1 averaged over the labels that have samples."""
    hits, true, predicted = tally.astype(float)
    present = true > 0
    return float(hits.sum() / true.sum()), float((2 * hits[present] / (true + predicted)[present]).mean())


def _shares_by(answers: pd.DataFrame, column: str) -> dict[str, Share]:
    return {
        str(key): Share(round(float((own["label"] == own["predicted"]).mean()), 4), **vars(counts(own)))
        for key, own in answers.groupby(column)
    }
