"""Poses as rules on each finger's reading. Nothing is learned: the rules are compiled into the graph.

A pose is out as soon as one reading is not among those that it accepts. Otherwise its total is the mean
weight of the readings. The best total wins if it reaches the threshold; else the answer is `none`.
"""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from gesture_models.architectures.backend import np, onnx
from gesture_models.architectures.contract import Solver
from gesture_models.architectures.finger_poses import SHIPPED_POSES
from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.hands.finger_terms import FINGERS, TERMS, Curl, Direction, Gap
from gesture_models.labels import NONE, plain
from gesture_models.settings import Settings

Weight = Annotated[float, Field(gt=0, le=1)]

# Far below any difference of weights, and above float32's rounding.
TIE_BREAK = 1e-5


def _weighted(terms: Any) -> Any:
    """One term, or a list of them, stands for each at full weight."""
    terms = [terms] if isinstance(terms, str) else terms
    return {str(term): 1 for term in terms} if isinstance(terms, list | tuple) else terms


class FingerRule(Settings):
    """The readings that a finger may have, each with its weight. What is left out may be anything."""

    curl: Annotated[dict[Curl, Weight], BeforeValidator(_weighted)] = Field(default_factory=dict)
    direction: Annotated[dict[Direction, Weight], BeforeValidator(_weighted)] = Field(default_factory=dict)
    gap: Annotated[dict[Gap, Weight], BeforeValidator(_weighted)] = Field(default_factory=dict)


class Pose(Settings):
    thumb: FingerRule = Field(default_factory=FingerRule)
    index: FingerRule = Field(default_factory=FingerRule)
    middle: FingerRule = Field(default_factory=FingerRule)
    ring: FingerRule = Field(default_factory=FingerRule)
    little: FingerRule = Field(default_factory=FingerRule)

    @property
    def condition_count(self) -> int:
        return sum(bool(getattr(getattr(self, finger), kind)) for finger in FINGERS for kind in TERMS)

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not self.condition_count:
            raise ValueError("a pose needs a curl, direction or gap for at least one finger")
        return self


class Options(Settings):
    poses: dict[str, Pose | None] = Field(default_factory=dict)
    """Adds a pose, or replaces the shipped one of that name. `null` removes it."""
    labels: dict[str, str] = Field(default_factory=dict)
    """A pose's label, where that is not its name. Several poses may share one."""
    threshold: float = Field(default=0.8, gt=0.5, le=1)


def solve(
    inputs: "np.ndarray", targets: "np.ndarray", labels: list[str], options: Options
) -> "onnx.ModelProto":
    """The winning pose's label scores its total, and `none` the rest."""
    from gesture_models.architectures.onnx_graph import INPUT, Graph

    poses = _poses(options)
    answers = _answers(list(poses), labels, options)
    weights = np.array([_weights(pose) for pose in poses.values()]).T
    # Of two equal totals, that of the pose with more conditions says more.
    precedence = [TIE_BREAK * pose.condition_count for pose in poses.values()]

    graph = Graph("finger_rules", weights.shape[:1])
    graph.mark_layer("input", INPUT)
    totals = graph.mark_layer("totals", graph.add("Clip", graph.add("MatMul", INPUT, weights), 0.0, 1.0))
    winner = graph.add("ArgMax", graph.add("Add", totals, precedence), axis=1, keepdims=0)
    best = graph.add("ReduceMax", totals, [1])
    score = graph.add("Where", graph.add("Greater", best, options.threshold - TIE_BREAK), best, 0.0)
    one_hot = np.eye(len(labels))
    nothing = one_hot[labels.index(NONE)]
    shift = graph.add("Mul", graph.add("Gather", one_hot[answers] - nothing, winner), score)
    return graph.finish(graph.mark_layer("scores", graph.add("Add", shift, nothing)), len(labels))


def rule_labels(options: Options) -> list[str]:
    """Every label that some rule answers."""
    renamed = {plain(name): label for name, label in options.labels.items()}
    return [renamed.get(name, name) for name in _poses(options)]


def _poses(options: Options) -> dict[str, Pose]:
    """The user's poses come first, and so win exact ties."""
    poses = {plain(name): pose for name, pose in options.poses.items()}
    poses |= {name: Pose.model_validate(pose) for name, pose in SHIPPED_POSES.items() if name not in poses}
    kept = {name: pose for name, pose in poses.items() if pose}
    if not kept:
        raise GestureError("finger_rules: `poses` removes every pose")
    return kept


def _answers(poses: list[str], labels: list[str], options: Options) -> list[int]:
    """Each pose's label index. A shipped pose that is not in the task still competes, for `none`."""
    indices = {plain(label): index for index, label in enumerate(labels)}
    renamed = {plain(name): plain(label) for name, label in options.labels.items()}
    for name in renamed:
        if name not in poses:
            raise GestureError(
                f"finger_rules: `labels` names the unknown pose {name!r}. Poses: {', '.join(poses)}"
            )
    for name in poses:
        label = renamed.get(name, name)
        if label not in indices and (name in renamed or name not in SHIPPED_POSES):
            raise GestureError(
                f"finger_rules: the pose {name!r} answers {label!r}, which the task does not have. "
                f"Labels: {', '.join(labels)}"
            )
    return [indices.get(renamed.get(name, name), labels.index(NONE)) for name in poses]


def _weights(pose: Pose) -> list[float]:
    """What each one-hot reading adds to the pose's total. One that is not accepted takes it below zero."""
    weights = []
    for finger in FINGERS:
        for kind, terms in TERMS.items():
            accepted = getattr(getattr(pose, finger), kind)
            refusal = -1.0 if accepted else 0.0
            weights += [
                accepted[term] / pose.condition_count if term in accepted else refusal for term in terms
            ]
    return weights


ARCHITECTURE = Solver(InputSpec(reads="fingers"), Options, solve)
