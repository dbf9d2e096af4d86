"""Our Keras layers. Those named after a stock layer have its weights and results, faster on a CPU.

This module imports TensorFlow, so an architecture imports it inside `build`.
"""

import math
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


class _Convolution:
    """Takes channels last, with no dilation or groups."""

    kernel: Any
    bias: Any
    use_bias: bool
    strides: tuple[int, ...]
    padding: str
    activation: Callable[[Any], Any]

    def call(self, inputs: Any) -> Any:
        kernel = tf.convert_to_tensor(self.kernel)
        bias = tf.convert_to_tensor(self.bias) if self.use_bias else tf.zeros(kernel.shape[-1])
        if kernel.shape.rank == 4:
            outputs = _convolve(inputs, kernel, bias, self.strides, self.padding)
        elif kernel.shape[0] == self.strides[0] == 1:
            frames = _convolve(_fold_time(inputs), kernel[0], bias, self.strides[1:], self.padding)
            outputs = tf.reshape(frames, (-1, inputs.shape[1], *frames.shape[1:]))
        else:
            outputs = _convolve(inputs, kernel, bias, self.strides, self.padding)
        return self.activation(outputs)


class Conv2D(_Convolution, keras.layers.Conv2D):
    pass


class Conv3D(_Convolution, keras.layers.Conv3D):
    """With a kernel one frame deep, this is `TimeDistributed(Conv2D)` without the loop over frames."""


class BatchNormalization(keras.layers.BatchNormalization):
    """One fused kernel in training, over the last axis, where Keras makes many passes."""

    def __init__(self, momentum: float = 0.8, name: str | None = None) -> None:
        # At Keras's 0.99 the statistics need some 500 steps to forget their start: a whole small run.
        super().__init__(momentum=momentum, name=name)

    def call(self, inputs: Any, training: bool | None = None) -> Any:
        if not (training and self.trainable):
            return super().call(inputs, training=False)
        picture_shape = (1, 1, *inputs.shape[1:])[-3:]
        outputs, mean, sample_variance = tf.compat.v1.nn.fused_batch_norm(
            tf.reshape(inputs, (-1, *picture_shape)), self.gamma, self.beta, epsilon=self.epsilon
        )
        count = tf.cast(tf.size(inputs) // inputs.shape[-1], tf.float32)
        variance = sample_variance * (count - 1) / count
        for moving, value in ((self.moving_mean, mean), (self.moving_variance, variance)):
            moving.assign(moving * self.momentum + value * (1 - self.momentum))
        return tf.reshape(outputs, (-1, *inputs.shape[1:]))


class FrameChanges(keras.layers.Layer):
    """Adds three channels, in grey: the change since the frame before, its magnitude, and the
    difference from the clip's mean frame, which shows a hand that is held still."""

    # Changes are small beside the picture itself, and would otherwise start out unheard.
    GAIN = 4.0

    def call(self, clips: Any) -> Any:
        frames, channels = clips.shape[1], clips.shape[-1]
        gain = tf.fill((1, 1, channels, 1), self.GAIN / channels)
        gray = tf.nn.conv2d(_fold_time(clips), gain, 1, "VALID")
        rows = tf.reshape(gray, (-1, frames, math.prod(clips.shape[2:4])))
        earlier = tf.concat([rows[:, :1], rows[:, :-1]], axis=1)
        change = tf.reshape(rows - earlier, (-1, *clips.shape[1:4], 1))
        foreground = tf.reshape(rows - tf.reduce_mean(rows, 1, keepdims=True), (-1, *clips.shape[1:4], 1))
        return tf.concat([clips, change, tf.abs(change), foreground], axis=-1)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*shape[:-1], shape[-1] + 3)


class BackgroundSubtraction(keras.layers.Layer):
    """Takes a clip's mean frame from each of its frames, which leaves only what moves or appears."""

    GAIN = 2.0

    def call(self, clips: Any) -> Any:
        rows = tf.reshape(clips, (-1, clips.shape[1], math.prod(clips.shape[2:])))
        return tf.reshape(self.GAIN * (rows - tf.reduce_mean(rows, 1, keepdims=True)), (-1, *clips.shape[1:]))

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape


class Columns(keras.layers.Layer):
    """A run of the values in each row."""

    def __init__(self, start: int, end: int, name: str | None = None) -> None:
        super().__init__(name=name)
        self.start, self.end = start, end

    def call(self, rows: Any) -> Any:
        return rows[:, self.start : self.end]

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape[0], self.end - self.start


def pads(size: int, window: int, stride: int, padding: str) -> tuple[int, int]:
    """The zeros that Keras adds before and after one axis."""
    missing = max((math.ceil(size / stride) - 1) * stride + window - size, 0) if padding == "same" else 0
    return missing // 2, missing - missing // 2


def _fold_time(clips: Any) -> Any:
    return tf.reshape(clips, (-1, *clips.shape[2:]))


def _convolve(inputs: Any, kernel: Any, bias: Any, strides: tuple[int, ...], padding: str) -> Any:
    """TensorFlow's own forward pass and input gradient, with faster kernel and bias gradients."""
    is_3d = len(strides) == 3
    layout = {"strides": (1, *strides, 1), "padding": padding.upper()}

    @tf.custom_gradient
    def convolution(inputs: Any, kernel: Any, bias: Any) -> Any:
        def gradients(upstream: Any) -> tuple[Any, Any, Any]:
            to_inputs = tf.raw_ops.Conv3DBackpropInputV2 if is_3d else tf.raw_ops.Conv2DBackpropInput
            to_kernel = _kernel_gradient_3d if is_3d else _kernel_gradient_2d
            return (
                to_inputs(input_sizes=tf.shape(inputs), filter=kernel, out_backprop=upstream, **layout),
                to_kernel(inputs, upstream, tuple(kernel.shape), strides, padding),
                _sum_per_channel(upstream),
            )

        outputs = (tf.nn.conv3d if is_3d else tf.nn.conv2d)(inputs, kernel, **layout)
        return tf.nn.bias_add(outputs, bias), gradients

    return convolution(inputs, kernel, bias)


def _kernel_gradient_2d(
    pictures: Any, upstream: Any, shape: tuple[int, ...], strides: tuple[int, ...], padding: str
) -> Any:
    if min(pictures.shape[1:3]) < max(shape[:2]) and padding == "same":
        # oneDNN falls back to a routine 50 times slower for pictures smaller than the kernel.
        axes = zip(pictures.shape[1:3], shape[:2], strides, strict=True)
        pictures = tf.pad(pictures, ((0, 0), *(pads(*axis, padding) for axis in axes), (0, 0)))
        padding = "valid"
    return tf.raw_ops.Conv2DBackpropFilter(
        input=pictures,
        filter_sizes=shape,
        out_backprop=upstream,
        strides=(1, *strides, 1),
        padding=padding.upper(),
    )


def _kernel_gradient_3d(
    clips: Any, upstream: Any, shape: tuple[int, ...], strides: tuple[int, ...], padding: str
) -> Any:
    """One 2D gradient for each frame of the kernel: oneDNN's 3D routine can be 100 times slower."""
    depth, stride, frames, steps = shape[0], strides[0], clips.shape[1], upstream.shape[1]
    span = (steps - 1) * stride + 1
    # Whole frames as rows, because slicing is slow when the last axis is a few channels.
    rows = tf.reshape(clips, (-1, frames, math.prod(clips.shape[2:])))
    rows = tf.pad(rows, ((0, 0), pads(frames, depth, stride, padding), (0, 0)))
    shifted = [tf.reshape(rows[:, tap : tap + span : stride], (-1, *clips.shape[2:])) for tap in range(depth)]
    upstream = _fold_time(upstream)
    return tf.stack(
        [_kernel_gradient_2d(each, upstream, shape[1:], strides[1:], padding) for each in shifted]
    )


def _sum_per_channel(values: Any) -> Any:
    """Sums whole picture rows first: a sum along a few channels does not vectorise."""
    width, channels = values.shape[-2:]
    rows = tf.reshape(values, (-1, width * channels))
    row = tf.matmul(tf.ones((1, tf.shape(rows)[0])), rows)
    return tf.reduce_sum(tf.reshape(row, (width, channels)), axis=0)
