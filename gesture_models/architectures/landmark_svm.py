"""A support vector classifier with a radial kernel on the geometry of one hand's landmarks."""

from typing import Any

from pydantic import Field

from gesture_models.architectures.backend import np, onnx
from gesture_models.architectures.contract import Solver
from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings

# One row in this many is kept from the fit, to learn how sure a margin should make us.
CALIBRATION_STRIDE = 8


class Options(Settings):
    c: float = Field(default=10, gt=0)
    gamma: float = Field(default=1, gt=0)
    """A multiple of scikit-learn's `scale`: 1 / (features x their variance)."""
    max_rows: int = Field(default=12_000, ge=100)
    """The fit is quadratic in rows or worse, so the largest labels are thinned until this many remain."""
    seed: int = Field(default=0, ge=0)


def solve(
    inputs: "np.ndarray", targets: "np.ndarray", labels: list[str], options: Options
) -> "onnx.ModelProto":
    """Scores are a softmax over each label's worst margin against the other labels."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    from gesture_models.architectures.onnx_graph import INPUT, Graph

    present = np.unique(targets)
    if len(present) < 2:
        raise GestureError(f"landmark_svm needs hands of at least two labels, and has {len(present)}")
    if not np.isfinite(inputs).all():
        raise GestureError("landmark_svm: some landmarks are not finite")
    fitted, held_out = _choose_rows(targets, options)
    # Centred, so that float32 can take distances as differences of products.
    center = inputs[fitted].mean(axis=0, dtype=np.float64)
    gamma = options.gamma / (inputs.shape[1] * (float(inputs[fitted].var()) or 1))
    machine = SVC(C=options.c, gamma=gamma, class_weight="balanced", decision_function_shape="ovo")
    machine.fit(inputs[fitted] - center, targets[fitted])
    vectors = machine.support_vectors_
    coefficients, intercepts, contests = _pairwise(machine)

    calibration = held_out if len(held_out) else fitted
    margins = rbf_kernel(inputs[calibration] - center, vectors, gamma=gamma) @ coefficients + intercepts
    worst = np.hstack([margins, -margins])[:, contests].min(axis=2)
    sharpness = _sharpness(worst, np.searchsorted(present, targets[calibration]))

    graph = Graph("landmark_svm", inputs.shape[1:])
    centered = graph.add("Sub", graph.mark_layer("input", INPUT), center)
    exponents = graph.add("Gemm", centered, 2 * gamma * vectors.T, -gamma * (vectors**2).sum(axis=1))
    own_part = graph.add("Mul", graph.add("ReduceSumSquare", centered, [1]), gamma)
    kernel = graph.mark_layer("kernel", graph.add("Exp", graph.add("Sub", exponents, own_part)))
    pairs = graph.add("Gemm", kernel, coefficients, intercepts)
    both_ways = graph.add("Concat", pairs, graph.add("Neg", pairs), axis=1)
    least = graph.add("ReduceMin", graph.add("Gather", both_ways, contests, axis=1), [2], keepdims=0)
    shares = graph.add("Softmax", graph.add("Mul", graph.mark_layer("margins", least), sharpness))
    scores = graph.mark_layer("scores", graph.add("MatMul", shares, np.eye(len(labels))[present]))
    return graph.finish(scores, len(labels))


def _choose_rows(targets: "np.ndarray", options: Options) -> "tuple[np.ndarray, np.ndarray]":
    """Rows to fit and rows to calibrate on. Small labels keep all their rows."""
    rng = np.random.default_rng(options.seed)
    by_size = sorted((np.flatnonzero(targets == label) for label in np.unique(targets)), key=len)
    fitted: list[int] = []
    held_out: list[int] = []
    for done, rows in enumerate(by_size):
        share = max((options.max_rows - len(fitted) - len(held_out)) // (len(by_size) - done), 1)
        chosen = rng.permutation(rows)[:share].tolist()
        held_out += chosen[: len(chosen) // CALIBRATION_STRIDE]
        fitted += chosen[len(chosen) // CALIBRATION_STRIDE :]
    return np.array(fitted, int), np.array(held_out, int)


def _pairwise(machine: Any) -> "tuple[np.ndarray, np.ndarray, np.ndarray]":
    """LIBSVM's packed one-against-one form as coefficients (vectors x pairs) and intercepts.

    The third result lists each label's contests, as columns of the margins followed by their negatives.
    """
    count = len(machine.classes_)
    owners = np.repeat(np.arange(count), machine.n_support_)
    firsts, seconds = np.triu_indices(count, 1)
    coefficients = np.where(owners[:, None] == firsts, machine.dual_coef_[seconds - 1].T, 0)
    coefficients += np.where(owners[:, None] == seconds, machine.dual_coef_[firsts].T, 0)
    # With two classes, and only then, scikit-learn turns the sign towards the second.
    sign = -1 if count == 2 else 1
    contests = np.argsort(np.concatenate([firsts, seconds]), kind="stable").reshape(count, count - 1)
    return sign * coefficients, sign * machine.intercept_, contests


def _sharpness(margins: "np.ndarray", truths: "np.ndarray") -> float:
    """The factor on the margins whose softmax fits the truth best."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax

    # As in Platt's method: n right answers support a confidence of (n + 1) / (n + 2), never of 1.
    doubt = 1 / (len(truths) + 2)
    count = margins.shape[1]
    wanted = np.where(np.eye(count, dtype=bool)[truths], 1 - doubt, doubt / (count - 1))

    def loss(factor: float) -> float:
        return -float((wanted * log_softmax(factor * margins, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(0.1, 20), method="bounded").x)


ARCHITECTURE = Solver(InputSpec(reads="handed"), Options, solve)
