import runpy
from pathlib import Path

import numpy as np
import pytest

from gesture_models.architectures import ARCHITECTURES
from gesture_models.export.keras_model import to_onnx


def assert_trains_alike(fast, plain, shape):
    """Outputs, every gradient, and the weights that a training call updates."""
    import tensorflow as tf

    rng = np.random.default_rng(0)
    inputs = tf.constant(rng.normal(1, 2, (3, *shape)), tf.float32)
    fast.build(inputs.shape)
    plain.build(inputs.shape)
    weights = [rng.uniform(-1, 1, each.shape) for each in plain.weights]
    upstream = rng.normal(size=plain.compute_output_shape(tuple(inputs.shape))).astype(np.float32)
    results = []
    for layer in (fast, plain):
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = layer(inputs, training=True)
        gradients = tape.gradient(outputs, [inputs, *layer.trainable_weights], tf.constant(upstream))
        results.append([outputs, *gradients, *layer.get_weights()])
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=5e-4)


@pytest.mark.parametrize("padding", ["same", "valid"])
@pytest.mark.parametrize(
    ("kernel", "strides"),
    [((3, 3, 3), 1), ((1, 3, 3), 1), ((1, 3, 3), (1, 2, 2)), ((3, 3, 3), 2), ((2, 3, 1), 1), ((1, 3, 3), 2)],
)
def test_conv3d_equals_the_plain_layer(keras, kernel, strides, padding):
    from gesture_models.architectures.layers import Conv3D

    settings = {"filters": 4, "kernel_size": kernel, "strides": strides, "padding": padding}
    assert_trains_alike(Conv3D(**settings), keras.layers.Conv3D(**settings), (6, 7, 8, 3))


@pytest.mark.parametrize(
    "settings", [{"activation": "relu"}, {"padding": "same", "strides": 2, "use_bias": False}]
)
def test_conv2d_equals_the_plain_layer(keras, settings):
    from gesture_models.architectures.layers import Conv2D

    assert_trains_alike(Conv2D(4, 3, **settings), keras.layers.Conv2D(4, 3, **settings), (7, 8, 3))


@pytest.mark.parametrize(("side", "strides"), [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_pictures_smaller_than_the_kernel(keras, side, strides):
    from gesture_models.architectures.layers import Conv3D

    fast, plain = (kind(4, 3, strides, "same") for kind in (Conv3D, keras.layers.Conv3D))
    assert_trains_alike(fast, plain, (2, side, side, 3))


@pytest.mark.parametrize("shape", [(4,), (5, 4), (5, 6, 4), (2, 5, 6, 4)])
def test_batch_norm_equals_the_plain_layer(keras, shape):
    from gesture_models.architectures.layers import BatchNormalization

    fast = BatchNormalization()
    assert_trains_alike(fast, keras.layers.BatchNormalization(momentum=fast.momentum), shape)


@pytest.mark.parametrize("name", ["conv3d", "cnn_gru"])
def test_background_subtraction_hides_a_still_room_and_exports(keras, scores_of, name):
    network, rng = ARCHITECTURES[name], np.random.default_rng(0)
    model = network.build((8, 16, 16, 3), 3, network.options(subtract_background=True))
    clips, room = rng.random((2, 8, 16, 16, 3), np.float32), rng.random((16, 16, 3), np.float32)
    np.testing.assert_allclose(scores_of(to_onnx(model), clips + room), model(clips), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("conv3d", (9, 20, 20, 3)),
        ("cnn_gru", (3, 128, 128, 3)),
        ("cnn_lstm", (3, 128, 128, 3)),
        ("leap_cnn", (90, 90, 1)),
    ],
)
def test_a_whole_model_equals_the_one_that_the_benchmark_compares_it_with(keras, name, shape):
    reference = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "reference.py"))
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    plain = reference["reference_model"](name, shape, 5)
    plain.set_weights([each + rng.normal(0, 0.03, each.shape) for each in plain.get_weights()])
    fast = ARCHITECTURES[name].build(shape, 5, ARCHITECTURES[name].options())
    pairs = zip(plain.get_weights(), fast.weights, strict=True)
    fast.set_weights([values.reshape(variable.shape) for values, variable in pairs])
    inputs = rng.random((2, *shape), np.float32)
    np.testing.assert_allclose(fast(inputs), plain(inputs), atol=1e-5)
