"""A trained Keras model as ONNX, layer by layer under the layers' own names."""

from typing import TYPE_CHECKING, Any

import onnx

from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.training.backend import start_tensorflow

if TYPE_CHECKING:
    import keras


def to_onnx(model: "keras.Model") -> onnx.ModelProto:
    """A graph from `input` to `scores` with a free batch size.

    Equal models give equal bytes, unless a layer with no writer of its own holds a loop.
    """
    start_tensorflow()
    from gesture_models.training.onnx_layers import Value, write_layer
    from gesture_models.training.onnx_traced import write_traced

    graph = Graph(model.name, model.input_shape[1:])
    (first,), (last,) = model.inputs, model.outputs
    values = {id(first): Value(graph.mark_layer("input", INPUT), first.shape[1:])}
    calls = _calls_in_order(last)
    if any(_has_mask(output) for call in calls for output in call.outputs):
        # A mask travels beside the tensors, so such a model can only be traced whole.
        (scores,) = write_traced(graph, lambda inputs: model(inputs, training=False), [INPUT], [first])
        return graph.finish(graph.mark_layer("scores", scores), last.shape[-1], model.count_params())

    for call in calls:
        layer = call.operation
        graph.scope = layer.name
        inputs = [values[id(tensor)] for tensor in call.input_tensors]
        if written := write_layer(graph, layer, inputs):
            outputs, is_planar = [written[0]], written[1]
        else:
            tensors = [value.plain(graph) for value in inputs]
            outputs, is_planar = write_traced(graph, _as_function(call), tensors, call.input_tensors), False
        for output, tensor in zip(call.outputs, outputs, strict=True):
            values[id(output)] = Value(tensor, output.shape[1:], is_planar)
        graph.mark_layer(layer.name, outputs[0], call.outputs[0].shape[1:] if is_planar else None)
    return graph.finish(values[id(last)].plain(graph), last.shape[-1], model.count_params())


def _calls_in_order(output: Any) -> list[Any]:
    """Keras's records of the layer calls that lead to a tensor, each after those that feed it."""
    calls: dict[int, Any] = {}

    def visit(tensor: Any) -> None:
        layer, call_number, _ = tensor._keras_history
        call = layer._inbound_nodes[call_number]
        if not call.is_input and id(call) not in calls:
            for feeding in call.input_tensors:
                visit(feeding)
            calls[id(call)] = call

    visit(output)
    return list(calls.values())


def _has_mask(tensor: Any) -> bool:
    return getattr(tensor, "_keras_mask", None) is not None


def _as_function(call: Any) -> Any:
    def function(*tensors: Any) -> Any:
        arguments, keywords = call.arguments.fill_in(
            dict(zip(map(id, call.input_tensors), tensors, strict=True))
        )
        return call.operation(*arguments, **keywords)

    return function
