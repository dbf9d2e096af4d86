"""A trained Keras model as ONNX, layer by layer under the layers' own names."""

import onnx

from gesture_models.architectures.backend import keras
from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.errors import GestureError


def to_onnx(model: "keras.Model") -> onnx.ModelProto:
    """A graph from `input` to `scores` with a free batch size. Equal models give equal bytes."""
    from gesture_models.export.keras_layers import Value, write_layer

    graph = Graph(model.name, model.input_shape[1:])
    (first,), (last,) = model.inputs, model.outputs
    values = {id(first): Value(graph.mark_layer("input", INPUT), first.shape[1:])}
    for layer in (one for one in model.layers if not isinstance(one, keras.layers.InputLayer)):
        graph.scope = layer.name
        if not (
            written := write_layer(graph, layer, [values[id(one)] for one in keras.tree.flatten(layer.input)])
        ):
            raise GestureError(
                f"cannot export the layer {layer.name}: export/keras_layers.py has no writer for it"
            )
        (tensor, is_planar), shape = written, layer.output.shape[1:]
        values[id(layer.output)] = Value(tensor, shape, is_planar)
        graph.mark_layer(layer.name, tensor, shape if is_planar else None)
    return graph.finish(values[id(last)].plain(graph), last.shape[-1])
