import numpy as np
import pytest
from sklearn.svm import SVC

from gesture_models import GestureError
from gesture_models.architectures.landmark_svm import Options, solve

LABELS = ["a", "b", "c", "d", "none"]


def blobs(counts, spread=0.5, seed=0):
    targets = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).normal(0, spread, (len(targets), len(counts)))
    return (2 * np.eye(len(counts))[targets] + noise).astype(np.float32), targets


@pytest.mark.parametrize("counts", [(7, 0, 0, 7, 0), (7, 6, 0, 5, 7)])
def test_answers_as_scikit_learn_does_and_never_an_unseen_label(scores_of, counts):
    inputs, targets = blobs(counts)
    probes, _ = blobs([20 * count for count in counts], seed=1)
    scores = scores_of(solve(inputs, targets, LABELS, Options()), probes)
    expected = SVC(C=10, class_weight="balanced").fit(inputs, targets).predict(probes)
    assert (scores.argmax(axis=1) == expected).mean() > 0.99
    assert not scores[:, np.array(counts) == 0].any()


def test_confidence_follows_accuracy(scores_of):
    probes, truths = blobs([200] * 5, spread=1, seed=1)
    scores = scores_of(solve(*blobs([300] * 5, spread=1), LABELS, Options()), probes)
    assert scores.max(axis=1).mean() == pytest.approx((scores.argmax(axis=1) == truths).mean(), abs=0.08)


def test_a_large_label_is_thinned_and_a_rare_one_still_found(scores_of):
    inputs, targets = blobs([15, 300, 300, 300, 100_000])
    model = solve(inputs, targets, LABELS, Options(max_rows=1000))
    probes, truths = blobs([100] * 5, seed=1)
    right = scores_of(model, probes).argmax(axis=1) == truths
    assert min(right[truths == label].mean() for label in range(5)) > 0.8
    assert model == solve(inputs, targets, LABELS, Options(max_rows=1000))


def test_one_label_is_explained():
    with pytest.raises(GestureError, match="at least two labels"):
        solve(*blobs([9, 0, 0, 0, 0]), LABELS, Options())
