"""ONNX for any other Keras operation, by tracing it through tf2onnx."""

import logging
from collections.abc import Callable
from typing import Any

import onnx
import tensorflow as tf

from gesture_models.architectures.onnx_graph import OPSET, Graph
from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError


def write_traced(graph: Graph, function: Callable[..., Any], inputs: list[str], like: list[Any]) -> list[str]:
    """Apply `function` to tensors of the graph, which have the shapes and types of those in `like`."""
    signature = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in like]
    with native_noise_hidden():
        import tf2onnx

        logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
        traced, _ = tf2onnx.convert.from_function(tf.function(function), signature, opset=OPSET)
    names = dict(zip((each.name for each in traced.graph.input), inputs, strict=True))
    copy = _Copy(graph, traced.graph, names, outer=None)
    outputs = [copy.of(output.name) for output in traced.graph.output]
    graph.include(copy.nodes, copy.constants)
    return outputs


class _Copy:
    """Copies nodes depth first under new names: tf2onnx's own order and names vary between runs."""

    def __init__(
        self, graph: Graph, source: onnx.GraphProto, names: dict[str, str], outer: "_Copy | None"
    ) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._graph = graph
        self._outer = outer
        self._names = names | {"": ""}
        self._producers = {output: node for node in source.node for output in node.output}
        self._source_constants = {constant.name: constant for constant in source.initializer}

    def of(self, name: str) -> str:
        """The new name of a tensor, once all that it needs is copied."""
        if name in self._names:
            return self._names[name]
        if name in self._source_constants:
            constant = self._source_constants[name]
            constant.name = self._names[name] = self._graph.new_name("constant")
            self.constants.append(constant)
        elif name in self._producers:
            self._copy_node(self._producers[name])
        elif self._outer:
            return self._outer.of(name)
        return self._names[name]

    def _copy_node(self, node: onnx.NodeProto) -> None:
        if node.op_type == "Erfc":
            self._expand_erfc(node)
            return
        if not onnx.defs.has(node.op_type):
            raise GestureError(f"cannot export the layer {self._graph.scope}: ONNX has no {node.op_type}")
        inputs = [self.of(name) for name in node.input]
        attributes = {}
        for attribute in node.attribute:
            value = onnx.helper.get_attribute_value(attribute)
            attributes[attribute.name] = self._copy_body(value) if attribute.HasField("g") else value
        outputs = [self._graph.new_name(node.op_type) for _ in node.output]
        self._names |= dict(zip(node.output, outputs, strict=True))
        self.nodes.append(onnx.helper.make_node(node.op_type, inputs, outputs, outputs[0], **attributes))

    def _expand_erfc(self, node: onnx.NodeProto) -> None:
        """As 1 - erf. Keras's GELU uses it, and tf2onnx passes it through."""
        one, erf, erfc = (self._graph.new_name(kind) for kind in ("constant", "Erf", "Sub"))
        argument = self.of(node.input[0])
        self.constants.append(onnx.helper.make_tensor(one, onnx.TensorProto.FLOAT, (), [1.0]))
        self.nodes.append(onnx.helper.make_node("Erf", [argument], [erf], erf))
        self.nodes.append(onnx.helper.make_node("Sub", [one, erf], [erfc], erfc))
        self._names[node.output[0]] = erfc

    def _copy_body(self, body: onnx.GraphProto) -> onnx.GraphProto:
        """The body of a loop or a branch."""
        names = {each.name: self._graph.new_name("argument") for each in body.input}
        copy = _Copy(self._graph, body, names, outer=self)
        for each in (*body.input, *body.output):
            each.name = copy.of(each.name)
            for dimension in each.type.tensor_type.shape.dim:
                dimension.ClearField("dim_param")
        name = self._graph.new_name("body")
        return onnx.helper.make_graph(copy.nodes, name, body.input, body.output, copy.constants)
