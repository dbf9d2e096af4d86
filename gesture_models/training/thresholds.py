"""The score below which each label gives way to `none`, chosen on validation data."""

import numpy as np

from gesture_models.labels import NONE

# A wrong command does harm, and a missed one is only shown again.
COST_OF_A_WRONG_LABEL = 2
USUAL = 0.5
HIGHEST = 0.9
# A few samples cannot show that a high threshold is safe: with this many, it may go half way there.
HALF_TRUSTED_SAMPLES = 50


def calibrate(scores: np.ndarray, targets: np.ndarray, labels: list[str]) -> dict[str, float]:
    answers, sureness = scores.argmax(axis=1), scores.max(axis=1)
    thresholds = {}
    for index, label in enumerate(labels):
        right, wrong = (sureness[(answers == index) & side] for side in (targets == index, targets != index))
        highest = USUAL + (HIGHEST - USUAL) * len(right) / (len(right) + HALF_TRUSTED_SAMPLES)
        choices = np.arange(0, highest + 1e-9, 0.05).round(2)
        costs = (right < choices[:, None]).sum(1) + COST_OF_A_WRONG_LABEL * (wrong >= choices[:, None]).sum(1)
        cheapest = choices[costs == costs.min()]
        if label != NONE:
            thresholds[label] = float(cheapest[np.abs(cheapest - USUAL).argmin()])
    return thresholds


def usual_score(scores: np.ndarray, targets: np.ndarray, labels: list[str]) -> float:
    is_right = (scores.argmax(axis=1) == targets) & (targets != labels.index(NONE))
    return round(float(np.quantile(scores.max(axis=1)[is_right], 0.1)), 3) if is_right.any() else 0
