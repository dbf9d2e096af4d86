import numpy as np

from gesture_models.training.thresholds import calibrate

LABELS = ["fist", "ok", "none"]


def fist_answers(right, wrong):
    sureness = np.array([*right, *wrong])
    scores = np.column_stack([sureness, (1 - sureness) / 2, (1 - sureness) / 2])
    return scores, np.array([0] * len(right) + [2] * len(wrong))


def test_a_threshold_parts_right_answers_from_wrong_ones():
    assert calibrate(*fist_answers([0.95] * 200, [0.72] * 5), LABELS) == {"fist": 0.75, "ok": 0.5}


def test_a_model_that_is_right_when_unsure_keeps_its_answers():
    assert calibrate(*fist_answers([0.42] * 20, []), LABELS)["fist"] == 0.4


def test_a_gesture_with_few_samples_is_not_held_to_a_high_threshold():
    assert calibrate(*fist_answers([0.95] * 3, [0.72] * 5), LABELS)["fist"] == 0.5
