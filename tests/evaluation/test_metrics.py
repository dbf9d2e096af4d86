import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from gesture_models.evaluation.metrics import summarise


def answers(labels, predicted, groups, score=0.9):
    fields = {
        "source": "a",
        "hand": "left",
        "viewpoint": "palm",
        "basis": "person",
        "synthetic": False,
        "by_folds": False,
    }
    return pd.DataFrame({"label": labels, "predicted": predicted, "group": groups, "score": score, **fields})


def test_figures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels, predicted = rng.choice(["a", "b", "none"], 300), rng.choice(["a", "b", "c", "none"], 300)
    figures = summarise(answers(labels, predicted, rng.integers(30, size=300)))
    accuracy = (labels == predicted).mean()
    assert figures.macro_f1 == pytest.approx(
        f1_score(labels, predicted, labels=["a", "b", "none"], average="macro"), abs=1e-4
    )
    assert figures.false_fires == pytest.approx((predicted[labels == "none"] != "none").mean(), abs=1e-4)
    assert figures.calibration_error == pytest.approx(0.9 - accuracy, abs=1e-4)
    assert figures.accuracy_interval[0] < accuracy < figures.accuracy_interval[1]


def test_many_frames_of_few_people_give_a_wide_interval():
    predicted = ["a"] * 200 + ["b"] * 200
    few, many = (summarise(answers("a", predicted, np.arange(400) // size)) for size in (100, 1))
    assert np.ptp(few.accuracy_interval) > 4 * np.ptp(many.accuracy_interval)
