"""A bundle's ONNX graph as TensorFlow operations, which is what LiteRT's converter reads.

It knows the operators that this package writes, in the forms that it writes them.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import onnx

from gesture_models.architectures.backend import tf
from gesture_models.architectures.onnx_graph import INPUT, OUTPUT
from gesture_models.errors import GestureError


def as_function(model: onnx.ModelProto) -> Callable[[Any], Any]:
    """From a tensor of inputs to one of scores."""
    constants: dict[str, Any] = {one.name: onnx.numpy_helper.to_array(one) for one in model.graph.initializer}
    # The converter copies a constant many times over: posture_cnn's weights would take 6 GB.
    for name in {node.input[1] for node in model.graph.node if node.op_type == "MatMul"} & constants.keys():
        constants[name] = tf.Variable(constants[name], trainable=False)

    def run(inputs: Any) -> Any:
        values = constants | {INPUT: inputs}
        for node in model.graph.node:
            if not (operation := OPERATIONS.get(node.op_type)):
                raise GestureError(
                    f"cannot convert {node.name}: export/tensorflow_ops.py has no {node.op_type}"
                )
            attributes = {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}
            # Of a recurrent layer's two outputs, only the last is ever read.
            values[node.output[-1]] = operation(*(values[name] for name in node.input), **attributes)
        return values[OUTPUT]

    return run


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda values, axes, keepdims=1: function(values, axes.tolist(), keepdims=bool(keepdims))


def _channels_last(pictures: Any) -> Any:
    return tf.transpose(pictures, (0, 2, 3, 1))


def _channels_first(pictures: Any) -> Any:
    return tf.transpose(pictures, (0, 3, 1, 2))


def _padding(pads: list[int]) -> str:
    """Our graphs pad as Keras does, or not at all."""
    return "SAME" if any(pads) else "VALID"


def _convolution(pictures: Any, kernel: Any, bias: Any = 0, *, strides: list[int], pads: list[int]) -> Any:
    outputs = tf.nn.conv2d(_channels_last(pictures), kernel.transpose(2, 3, 1, 0), strides, _padding(pads))
    return _channels_first(outputs + bias)


def _max_pool(pictures: Any, kernel_shape: list[int], strides: list[int], pads: list[int]) -> Any:
    return _channels_first(tf.nn.max_pool2d(_channels_last(pictures), kernel_shape, strides, _padding(pads)))


def _batch_norm(values: Any, gamma: Any, beta: Any, mean: Any, variance: Any, epsilon: float) -> Any:
    scale, by_channel = gamma / np.sqrt(variance + epsilon), (-1, *(1,) * (len(values.shape) - 2))
    return values * scale.reshape(by_channel) + (beta - mean * scale).reshape(by_channel)


def _slice(values: Any, starts: Any, ends: Any, axes: Any) -> Any:
    return values[(slice(None),) * int(axes[0]) + (slice(int(starts[0]), int(ends[0])),)]


def _gather(values: Any, positions: Any, axis: int = 0) -> Any:
    # LiteRT does not count from the end.
    if isinstance(positions, np.ndarray):
        positions = positions % values.shape[axis]
    return tf.gather(values, tf.cast(positions, tf.int32), axis=axis)


def _asinh(values: Any) -> Any:
    size = tf.math.log(tf.abs(values) + tf.sqrt(values * values + 1))
    return tf.where(values < 0, -size, size)


def _given(steps: Any, kernel: Any, bias: Any) -> list[Any]:
    """What each step adds to the gates. The layer is unrolled, since plain LiteRT runs loops poorly."""
    return tf.unstack(tf.matmul(steps, kernel[0].T) + np.split(bias[0], 2)[0])


def _gru(
    steps: Any, kernel: Any, recurrent: Any, bias: Any, hidden_size: int, linear_before_reset: int
) -> Any:
    weights, biases = np.split(recurrent[0].T, 3, axis=1), np.split(bias[0], 6)[3:]
    state = tf.zeros((steps.shape[1], hidden_size))

    def recalled(values: Any, gate: int) -> Any:
        return values @ weights[gate] + biases[gate]

    for step in _given(steps, kernel, bias):
        given = tf.split(step, 3, axis=1)
        update, reset = (tf.sigmoid(given[gate] + recalled(state, gate)) for gate in (0, 1))
        news = given[2] + (reset * recalled(state, 2) if linear_before_reset else recalled(reset * state, 2))
        state = update * state + (1 - update) * tf.tanh(news)
    return state[None]


def _lstm(steps: Any, kernel: Any, recurrent: Any, bias: Any, hidden_size: int) -> Any:
    state = cell = tf.zeros((steps.shape[1], hidden_size))
    for step in _given(steps, kernel, bias):
        gates = step + state @ recurrent[0].T + np.split(bias[0], 2)[1]
        taken, shown, kept, news = tf.split(gates, 4, axis=1)
        cell = tf.sigmoid(kept) * cell + tf.sigmoid(taken) * tf.tanh(news)
        state = tf.sigmoid(shown) * tf.tanh(cell)
    return state[None]


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"Add": tf.add, "Sub": tf.subtract, "Mul": tf.multiply, "Div": tf.divide, "MatMul": tf.matmul},
    **{"Abs": tf.abs, "Exp": tf.exp, "Log": tf.math.log, "Neg": tf.negative, "Sqrt": tf.sqrt},
    **{"Asinh": _asinh, "Relu": tf.nn.relu, "Sigmoid": tf.sigmoid, "Softmax": tf.nn.softmax, "Tanh": tf.tanh},
    **{"Equal": tf.equal, "Less": tf.less, "Greater": tf.greater, "GreaterOrEqual": tf.greater_equal},
    **{"Clip": tf.clip_by_value, "Identity": tf.identity, "Transpose": tf.transpose, "Where": tf.where},
    **{"BatchNormalization": _batch_norm, "Conv": _convolution, "MaxPool": _max_pool},
    **{"Gather": _gather, "Slice": _slice, "GRU": _gru, "LSTM": _lstm},
    "ArgMax": lambda values, axis, keepdims: tf.argmax(values, axis, tf.int32),
    "Cast": lambda values, to: tf.cast(values, onnx.helper.tensor_dtype_to_np_dtype(to)),
    "Concat": lambda *values, axis: tf.concat(values, axis),
    "Gemm": lambda values, weights, bias: tf.matmul(values, weights) + bias,
    "IsNaN": lambda values: tf.not_equal(values, values),
    "Max": lambda *values: reduce(tf.maximum, values),
    "Min": lambda *values: reduce(tf.minimum, values),
    "Pad": lambda values, pads: tf.pad(values, pads.reshape(2, -1).T.tolist()),
    "ReduceMax": _reduction(tf.reduce_max),
    "ReduceMean": _reduction(tf.reduce_mean),
    "ReduceMin": _reduction(tf.reduce_min),
    "ReduceSum": _reduction(tf.reduce_sum),
    "ReduceSumSquare": lambda values, axes: tf.reduce_sum(values * values, axes.tolist(), keepdims=True),
    "Reshape": lambda values, shape: tf.reshape(values, shape.tolist()),
    "Squeeze": lambda values, axes: tf.squeeze(values, axes.tolist()),
    "Sum": lambda *values: reduce(operator.add, values),
}
