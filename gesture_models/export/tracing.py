"""Putting a kind's features into a bundle's graph, by running their NumPy code on a stand-in array."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin

from gesture_models.architectures.onnx_graph import INPUT, LAYERS_KEY, Graph
from gesture_models.features.base import ModelInput

_ARITHMETIC = {
    **{"add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "matmul": "MatMul"},
    **{"maximum": "Max", "minimum": "Min", "absolute": "Abs", "sqrt": "Sqrt", "log": "Log"},
    **{"tanh": "Tanh", "arcsinh": "Asinh"},
}
_COMPARISONS = {"equal": "Equal", "less": "Less", "greater": "Greater", "greater_equal": "GreaterOrEqual"}
_REDUCTIONS = {"sum": "ReduceSum", "mean": "ReduceMean", "max": "ReduceMax", "min": "ReduceMin"}


def with_features(model: onnx.ModelProto, kind: ModelInput) -> onnx.ModelProto:
    """A model that takes features, changed to take the kind's inputs."""
    graph = Graph("features", kind.shape)
    traced: Any = _Traced(graph, INPUT, (1, *kind.shape))
    features: Any = kind.features(traced)
    front = graph.finish(features.tensor, 0).graph
    for node in model.graph.node:
        node.input[:] = [features.tensor if name == INPUT else name for name in node.input]
    nodes = [*front.node[:-1], *model.graph.node]
    constants = [*front.initializer, *model.graph.initializer]
    model.graph.CopyFrom(
        onnx.helper.make_graph(nodes, model.graph.name, front.input, model.graph.output, constants)
    )
    for entry in model.metadata_props:
        if entry.key == LAYERS_KEY:
            entry.value = entry.value.replace(
                f'"tensor": "{INPUT}"', f'"tensor": {json.dumps(features.tensor)}'
            )
    return model


class _Traced(NDArrayOperatorsMixin):
    """A tensor of the graph. Its first axis is the batch, and all its values are float32, truths included."""

    def __init__(self, graph: Graph, tensor: str, shape: tuple[int, ...]) -> None:
        self.graph, self.tensor, self.shape = graph, tensor, shape

    def reshape(self, *shape: int) -> "_Traced":
        return self._node("Reshape", np.zeros(self.shape).reshape(shape), self.tensor, shape)

    def __getitem__(self, index: Any) -> "_Traced":
        size = int(np.prod(self.shape))
        positions = np.arange(size).reshape(self.shape)[index]
        if np.array_equal(positions.ravel(), np.arange(size)):
            return self.reshape(-1, *positions.shape[1:])
        return self._node("Gather", positions, self.reshape(-1, size).tensor, positions[0], axis=1)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> "_Traced":
        like = ufunc(*(np.ones(np.shape(one)) for one in operands))
        inputs = [one.tensor if isinstance(one, _Traced) else np.float32(one) for one in operands]
        if operator := _COMPARISONS.get(ufunc.__name__):
            return self._as_float(self._node(operator, like, *inputs))
        return self._node(_ARITHMETIC[ufunc.__name__], like, *inputs)

    def __array_function__(self, function: Callable[..., Any], _: Any, args: Any, kwargs: Any) -> Any:
        name, axis = function.__name__, kwargs.get("axis")
        if name == "shape":
            return self.shape
        if name == "nan_to_num":
            is_not_finite = self.graph.add("IsNaN", self.graph.add("Mul", self.tensor, 0.0))
            return self._node("Where", self, is_not_finite, 0.0, self.tensor)
        if name == "stack" and axis == -1:
            return np.concatenate([one[..., None] for one in args[0]], axis=-1)
        if name == "concatenate":
            like = function([np.zeros(one.shape) for one in args[0]], axis=axis)
            return self._node("Concat", like, *(one.tensor for one in args[0]), axis=axis)
        like = function(np.zeros(self.shape), axis=axis)
        if name == "argmax":
            return self._as_float(self._node("ArgMax", like, self.tensor, axis=axis, keepdims=0))
        return self._node(_REDUCTIONS[name], like, self.tensor, [axis], keepdims=0)

    def _node(self, operator: str, like: Any, *inputs: Any, **attributes: Any) -> "_Traced":
        return _Traced(self.graph, self.graph.add(operator, *inputs, **attributes), like.shape)

    def _as_float(self, other: "_Traced") -> "_Traced":
        return self._node("Cast", other, other.tensor, to=onnx.TensorProto.FLOAT)
