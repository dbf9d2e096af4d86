"""Writes an ONNX classifier node by node. The same calls always give the same bytes."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

INPUT, OUTPUT = "input", "scores"
OPSET = 18
IR_VERSION = 9

LAYERS_KEY = "layers"
"""Metadata: each layer's name to its `tensor` and `planar_shape`. See `Graph.mark_layer`."""


class Graph:
    def __init__(self, name: str, input_shape: Sequence[int]) -> None:
        self.scope = name
        """The layer being written: it starts the names of new nodes."""
        self._name = name
        self._input_shape = input_shape
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._layers: dict[str, dict[str, Any]] = {}
        self._name_counts: Counter[str] = Counter()

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its output. An input is a tensor's name, or the values of a constant."""
        return self.add_with_outputs(1, operator, *inputs, **attributes)[0]

    def add_with_outputs(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [self._new_name(operator) for _ in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, outputs[0], **attributes))
        return outputs

    def _new_name(self, kind: str) -> str:
        name = f"{self.scope}/{kind}"
        self._name_counts[name] += 1
        return name if self._name_counts[name] == 1 else f"{name}_{self._name_counts[name]}"

    def mark_layer(self, name: str, tensor: str, planar_shape: Sequence[int] | None = None) -> str:
        """Offer a tensor to those who look inside the model.

        For one laid out as pictures x C x H x W, give the shape of a sample with its channels last.
        """
        self._layers[name] = {"tensor": tensor, "planar_shape": planar_shape}
        return tensor

    def finish(self, scores: str, classes: int) -> onnx.ModelProto:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [scores], [OUTPUT], OUTPUT)],
            self._name,
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["batch", *self._input_shape])],
            [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", classes])],
            self._constants,
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
            producer_name="gesture-models",
        )
        helper.set_model_props(model, {LAYERS_KEY: json.dumps(self._layers)})
        return model

    def _constant(self, values: Any) -> str:
        array = np.asarray(values)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64, copy=False)
        self._constants.append(numpy_helper.from_array(array, self._new_name("constant")))
        return self._constants[-1].name
