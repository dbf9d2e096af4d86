"""ONNX for the Keras layers that our architectures use.

Pictures stay planar (pictures x C x H x W) from layer to layer, and a clip is its frames one after
another, because ONNX Runtime has fast kernels only for 2D work in that layout.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from gesture_models.architectures import layers as fast
from gesture_models.architectures.onnx_graph import Graph

ACTIVATIONS = {"linear": None, "relu": "Relu", "sigmoid": "Sigmoid", "softmax": "Softmax", "tanh": "Tanh"}

# The writers below assume these, in whichever layers have them.
USUAL_SETTINGS = {
    "axis": -1,
    "center": True,
    "data_format": "channels_last",
    "go_backwards": False,
    "groups": 1,
    "keepdims": False,
    "max_value": None,
    "negative_slope": 0,
    "return_sequences": False,
    "return_state": False,
    "stateful": False,
    "threshold": 0,
}


@dataclass(frozen=True)
class Value:
    """A tensor of the graph, and the shape that one sample of it has in Keras."""

    tensor: str
    shape: tuple[int, ...]
    is_planar: bool = False

    def plain(self, graph: Graph) -> str:
        if not self.is_planar:
            return self.tensor
        return graph.add("Reshape", graph.add("Transpose", self.tensor, perm=(0, 2, 3, 1)), (-1, *self.shape))

    def planar(self, graph: Graph) -> str:
        if self.is_planar:
            return self.tensor
        pictures = graph.add("Reshape", self.tensor, (-1, *(1, *self.shape)[-3:]))
        return graph.add("Transpose", pictures, perm=(0, 3, 1, 2))


Written = tuple[str, bool]
"""A layer's output, and whether it is planar."""
Writer = Callable[..., Written | None]
"""(graph, layer, input values...) to its output, or to None for a form that it cannot write."""


def write_layer(graph: Graph, layer: Any, inputs: list[Value]) -> Written | None:
    # By exact type: a subclass may compute anything.
    writer = WRITERS.get(type(layer))
    activation = getattr(layer, "activation", keras.activations.linear)
    if (
        writer is None
        or all(activation is not keras.activations.get(name) for name in ACTIVATIONS)
        or any(getattr(layer, key, usual) != usual for key, usual in USUAL_SETTINGS.items())
    ):
        return None
    return writer(graph, layer, *inputs)


def _activated(graph: Graph, layer: Any, tensor: str, is_planar: bool) -> Written:
    operator = ACTIVATIONS[layer.activation.__name__]
    attributes = {"axis": 1} if is_planar and operator == "Softmax" else {}
    return graph.add(operator, tensor, **attributes) if operator else tensor, is_planar


def _dense(graph: Graph, layer: Any, value: Value) -> Written:
    product = graph.add("MatMul", value.plain(graph), layer.kernel.numpy())
    outputs = graph.add("Add", product, layer.bias.numpy()) if layer.use_bias else product
    return _activated(graph, layer, outputs, False)


def _as_3d(values: tuple[int, ...]) -> tuple[int, ...]:
    return (1, 1, *values)[-3:]


def _window_attributes(value: Value, windows: tuple[int, ...], layer: Any) -> dict[str, Any]:
    """The strides and pads of a window within one picture."""
    sizes, strides = _as_3d(value.shape[:-1]), _as_3d(layer.strides)
    (top, bottom), (left, right) = (
        fast.pads(sizes[i], windows[i], strides[i], layer.padding) for i in (1, 2)
    )
    return {"strides": strides[1:], "pads": (top, left, bottom, right)}


def _frame_windows(frames: int, window: int, stride: int, padding: str) -> np.ndarray:
    """The frame numbers under each position of a window in time. Padding falls outside the clip."""
    before, after = fast.pads(frames, window, stride, padding)
    return np.arange(-before, frames + after - window + 1, stride)[:, None] + np.arange(window)


def _convolution(graph: Graph, layer: Any, value: Value) -> Written | None:
    depth, stride = _as_3d(layer.kernel_size)[0], _as_3d(layer.strides)[0]
    if max(layer.dilation_rate) > 1 or layer.padding == "causal":
        return None
    kernel = layer.kernel.numpy()
    kernel = kernel.reshape(*_as_3d(layer.kernel_size), *kernel.shape[-2:]).transpose(4, 0, 3, 1, 2)
    pictures = value.planar(graph)
    if depth > 1 or stride > 1:
        # Across time, a 3D convolution is a 2D one with neighbouring frames as further channels.
        frames, height, width, channels = value.shape
        windows = _frame_windows(frames, depth, stride, layer.padding)
        rows = graph.add("Reshape", pictures, (-1, frames, channels * height * width))
        rows_and_blank = graph.add("Pad", rows, (0, 0, 0, 0, 1, 0))
        stacks = graph.add("Gather", rows_and_blank, np.clip(windows, -1, frames), axis=1)
        pictures = graph.add("Reshape", stacks, (-1, depth * channels, height, width))
    outputs = graph.add(
        "Conv",
        pictures,
        kernel.reshape(len(kernel), -1, *kernel.shape[-2:]),
        *([layer.bias.numpy()] if layer.use_bias else []),
        **_window_attributes(value, _as_3d(layer.kernel_size), layer),
    )
    return _activated(graph, layer, outputs, True)


def _max_pool(graph: Graph, layer: Any, value: Value) -> Written:
    windows, stride = _as_3d(layer.pool_size), _as_3d(layer.strides)[0]
    attributes = _window_attributes(value, windows, layer)
    pooled = graph.add("MaxPool", value.planar(graph), kernel_shape=windows[1:], **attributes)
    if windows[0] == stride == 1:
        return pooled, True
    frames, (height, width, channels) = value.shape[0], layer.compute_output_shape((1, *value.shape))[2:]
    rows = graph.add("Reshape", pooled, (-1, frames, channels * height * width))
    taps = np.clip(_frame_windows(frames, windows[0], stride, layer.padding), 0, frames - 1).T
    largest = graph.add("Max", *(graph.add("Gather", rows, tap, axis=1) for tap in taps))
    return graph.add("Reshape", largest, (-1, channels, height, width)), True


def _global_pool(operator: str) -> Writer:
    def write(graph: Graph, layer: Any, value: Value) -> Written:
        return graph.add(operator, value.plain(graph), range(1, len(value.shape)), keepdims=0), False

    return write


def _batch_norm(graph: Graph, layer: Any, value: Value) -> Written:
    gamma = layer.gamma.numpy() if layer.scale else np.ones(value.shape[-1])
    beta, mean, variance = layer.beta.numpy(), layer.moving_mean.numpy(), layer.moving_variance.numpy()
    is_planar = len(value.shape) > 1
    inputs = value.planar(graph) if is_planar else value.tensor
    outputs = graph.add("BatchNormalization", inputs, gamma, beta, mean, variance, epsilon=layer.epsilon)
    return outputs, is_planar


def _frame_changes(graph: Graph, layer: Any, value: Value) -> Written:
    frames, height, width, _ = value.shape
    pictures = value.planar(graph)
    gray = graph.add("Mul", graph.add("ReduceMean", pictures, [1]), layer.GAIN)
    rows = graph.add("Reshape", gray, (-1, frames, height * width))
    earlier = graph.add("Gather", rows, [0, *range(frames - 1)], axis=1)
    change = graph.add("Reshape", graph.add("Sub", rows, earlier), (-1, 1, height, width))
    foreground = graph.add("Sub", rows, graph.add("ReduceMean", rows, [1]))
    foreground = graph.add("Reshape", foreground, (-1, 1, height, width))
    return graph.add("Concat", pictures, change, graph.add("Abs", change), foreground, axis=1), True


def _subtract_background(graph: Graph, layer: Any, value: Value) -> Written:
    clips = value.plain(graph)
    return graph.add("Mul", graph.add("Sub", clips, graph.add("ReduceMean", clips, [1])), layer.GAIN), False


def _recurrent(graph: Graph, layer: Any, value: Value, *initial_state: Value) -> Written | None:
    usual_gates = (keras.activations.tanh, keras.activations.sigmoid)
    if initial_state or not layer.use_bias or (layer.activation, layer.recurrent_activation) != usual_gates:
        return None
    is_gru = isinstance(layer, keras.layers.GRU)
    # Keras orders an LSTM's gates input, forget, cell, output; ONNX has input, output, forget, cell.
    gate_order = [0, 1, 2] if is_gru else [0, 3, 1, 2]
    kernel, recurrent_kernel, bias = (
        weights.reshape(-1, len(gate_order), layer.units)[:, gate_order].reshape(-1, weights.shape[-1])
        for weights in layer.get_weights()
    )
    _, last_step = graph.add_with_outputs(
        2,
        "GRU" if is_gru else "LSTM",
        graph.add("Transpose", value.plain(graph), perm=(1, 0, 2)),
        kernel.T[None],
        recurrent_kernel.T[None],
        np.pad(bias, ((0, 2 - len(bias)), (0, 0))).reshape(1, -1),
        hidden_size=layer.units,
        **({"linear_before_reset": int(layer.reset_after)} if is_gru else {}),
    )
    return graph.add("Squeeze", last_step, [0]), False


def _reshape(graph: Graph, layer: Any, value: Value) -> Written:
    shape = layer.compute_output_shape((1, *value.shape))[1:]
    return graph.add("Reshape", value.plain(graph), (-1, *shape)), False


def _rescale(graph: Graph, layer: Any, value: Value) -> Written:
    scaled = graph.add("Mul", value.plain(graph), np.float32(layer.scale))
    return graph.add("Add", scaled, np.float32(layer.offset)), False


def _add(graph: Graph, layer: Any, *values: Value) -> Written | None:
    if len({value.shape for value in values}) > 1:
        return None
    return graph.add("Sum", *(value.plain(graph) for value in values)), False


def _concatenate(graph: Graph, layer: Any, *values: Value) -> Written:
    return graph.add("Concat", *(value.plain(graph) for value in values), axis=-1), False


stock = keras.layers
WRITERS: dict[type, Writer] = {
    fast.BackgroundSubtraction: _subtract_background,
    fast.Columns: lambda graph, layer, value: (
        graph.add("Slice", value.tensor, [layer.start], [layer.end], [1]),
        False,
    ),
    fast.FrameChanges: _frame_changes,
    stock.Activation: lambda graph, layer, value: _activated(graph, layer, value.tensor, value.is_planar),
    stock.Add: _add,
    stock.Concatenate: _concatenate,
    stock.Dense: _dense,
    stock.ReLU: lambda graph, layer, value: (graph.add("Relu", value.tensor), value.is_planar),
    stock.Rescaling: _rescale,
    **dict.fromkeys((stock.BatchNormalization, fast.BatchNormalization), _batch_norm),
    **dict.fromkeys((stock.Conv1D, stock.Conv2D, stock.Conv3D, fast.Conv2D, fast.Conv3D), _convolution),
    **dict.fromkeys((stock.MaxPooling2D, stock.MaxPooling3D), _max_pool),
    **dict.fromkeys((stock.GRU, stock.LSTM), _recurrent),
    **dict.fromkeys((stock.Flatten, stock.Reshape), _reshape),
    **dict.fromkeys((stock.GlobalMaxPooling1D, stock.GlobalMaxPooling3D), _global_pool("ReduceMax")),
    stock.GlobalAveragePooling1D: _global_pool("ReduceMean"),
    stock.Dropout: lambda graph, layer, value: (value.tensor, value.is_planar),
}
