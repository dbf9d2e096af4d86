"""How likely each label is wrong, by classifiers that were fitted without that sample.

They are kernel ridge regressions, since all of their folds together cost little more than one. They are
thrown away afterwards: no model of the task learns from them, or from the test samples that they saw.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from gesture_models.dataset.review.views import View

ANCHORS = 500
KERNEL_SHARPNESS = 0.5
# The second round learns less from what the first doubted, and so can follow the rest more closely.
RIDGES = (0.3, 0.1)
USUAL_ERROR_RATE = 0.05
# What is believed before any sample is seen: a view's weight, how many samples the usual rate is worth, and
# how often each label has been given for each other.
_USUAL_WEIGHT, _WEIGHT_SPREAD = 5.0, 4.0
_BELIEF_SAMPLES, _BELIEF_SLIPS = 50, 1.0
_ESTIMATING_ROUNDS = 8
_MOST_CALIBRATED = 2000


# The matrices are small, and the idle threads of NumPy's BLAS and of SciPy's would spin against each other.
@threadpool_limits.wrap(limits=1, user_api="blas")
def judge(
    views: Sequence[View], labels: np.ndarray, folds: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the likeliest other label and the chance that its own is wrong.

    Labels and sources are numbered from 0. There are at least two labels, and every sample has some view.
    """
    counts = np.bincount(labels)
    targets = np.eye(len(counts), dtype=np.float32)[labels]
    # Or a new gesture's twenty samples would all give way to a look-alike's five hundred.
    balance = np.sqrt(np.median(counts) / counts).clip(0.5, 4)[labels]
    features = [_kernel_features(view.values) for view in views]
    shown = np.stack([view.shows for view in views])
    wrong = np.zeros(len(labels))
    for ridge in RIDGES:
        margins, weights = np.zeros((len(views), *targets.shape), np.float32), balance * (1 - wrong)
        for own, shows, values in zip(margins, shown, features, strict=True):
            own[shows] = _held_out_margins(values, targets[shows], weights[shows], folds[shows], ridge)
        others = _truths(_chances(margins, shown, labels), labels, sources) * (1 - targets)
        wrong = others.sum(axis=1).clip(0, 1)
    return (others - targets).argmax(axis=1), wrong


def _kernel_features(values: np.ndarray) -> np.ndarray:
    """Nyström's: their products are near those of a Gaussian kernel."""
    values = (values - values.mean(axis=0)).astype(np.float32)
    values /= np.sqrt((values**2).sum(axis=1).mean()) + 1e-9
    picks, squares = np.random.default_rng(0).permutation(len(values))[:ANCHORS], (values**2).sum(axis=1)
    kernel = np.exp(-KERNEL_SHARPNESS * (squares[:, None] + squares[picks] - 2 * values @ values[picks].T))
    root = np.linalg.cholesky(kernel[picks].astype(float) + 1e-3 * np.eye(len(picks)))
    return np.asarray(kernel @ solve_triangular(root, np.eye(len(picks)), lower=True).T.astype(np.float32))


def _held_out_margins(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, folds: np.ndarray, ridge: float
) -> np.ndarray:
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    weighted = ((features[own] * roots[own], targets[own] * roots[own]) for own in members)
    products, answers = zip(*((rows.T @ rows, rows.T @ wanted) for rows, wanted in weighted), strict=True)
    all_products = np.sum(products, axis=0, dtype=float) + ridge * np.eye(features.shape[1])
    all_answers, margins = np.sum(answers, axis=0, dtype=float), np.zeros_like(targets)
    for own, product, answer in zip(members, products, answers, strict=True):
        fitted = cho_solve(cho_factor(all_products - product), all_answers - answer)
        margins[own] = features[own] @ fitted.astype(np.float32)
    return margins


def _chances(margins: np.ndarray, shown: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each label's chance. Samples that have the same views share the weight that each view is given."""
    chances = np.zeros(margins.shape[1:])
    kinds = 2 ** np.arange(len(shown)) @ shown
    for kind in np.unique(kinds):
        own = np.flatnonzero(kinds == kind)
        evidence = margins[shown[:, own[0]]][:, own]
        some = np.random.default_rng(0).permutation(len(own))[:_MOST_CALIBRATED]
        weights = _view_weights(evidence[:, some], labels[own[some]])
        chances[own] = softmax(np.tensordot(weights, evidence, 1), axis=1)
    return chances


def _view_weights(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Those under which the labels are likeliest, given that some of them are wrong."""

    def loss(weights: np.ndarray) -> float:
        own = softmax(np.tensordot(weights, margins, 1), axis=1)[np.arange(len(labels)), labels]
        met = (1 - USUAL_ERROR_RATE) * own + USUAL_ERROR_RATE * (1 - own) / (margins.shape[2] - 1)
        return float((((weights - _USUAL_WEIGHT) / _WEIGHT_SPREAD) ** 2).sum() / 2 - np.log(met).sum())

    start = np.full(len(margins), _USUAL_WEIGHT)
    return np.asarray(minimize(loss, start, bounds=[(0, None)] * len(start), tol=1e-5).x)


def _truths(chances: np.ndarray, labels: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each label's chance of being the true one, once the given label is taken into account.

    How often a source is wrong, and which label is given for which, are estimated along the way. So clean
    data has few suspects, and a habit of mixing up two look-alikes counts against both.
    """
    is_given = np.eye(chances.shape[1], dtype=bool)[labels]
    others = 1 - np.eye(chances.shape[1])
    rates, slips = np.full(sources.max() + 1, USUAL_ERROR_RATE), others
    for _ in range(_ESTIMATING_ROUNDS):
        rate, mistaken = rates[sources, None], (slips / slips.sum(axis=0))[labels]
        truths = chances * np.where(is_given, 1 - rate, rate * mistaken)
        truths /= truths.sum(axis=1, keepdims=True)
        wrong = np.bincount(sources, 1 - truths[is_given]) + _BELIEF_SAMPLES * USUAL_ERROR_RATE
        rates = wrong / (np.bincount(sources) + _BELIEF_SAMPLES)
        slips = others * (is_given.T @ truths + _BELIEF_SLIPS)
    return np.asarray(truths)
