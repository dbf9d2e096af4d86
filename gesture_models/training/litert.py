"""A trained network as a LiteRT file, for phones and small boards."""

import contextlib
import io

import numpy as np

from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Network
from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.training.backend import start_tensorflow
from gesture_models.training.recipe import Recipe

TOLERANCE = 1e-3


def to_litert(recipe: Recipe, weights: list[np.ndarray], bundle: Bundle) -> bytes:
    """For one input at a time, in built-in operators alone, and checked against the bundle's own model."""
    if recipe.spec.reads != bundle.spec.input.reads:
        raise GestureError(
            f"An earlier release trained this {recipe.architecture}. Retrain it, or drop --litert."
        )
    start_tensorflow()
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    network, classifier = ARCHITECTURES[recipe.architecture], Classifier(bundle)
    assert isinstance(network, Network)
    model = network.build(classifier.input_shape, len(bundle.spec.labels), recipe.typed_options)
    model.set_weights(weights)
    for layer in model.layers:
        if hasattr(layer, "unroll"):
            layer.unroll = True
    sample = np.random.default_rng(0).random((1, *classifier.input_shape), np.float32)
    with native_noise_hidden(), contextlib.redirect_stdout(io.StringIO()):
        try:
            traced = tf.function(lambda inputs: model(inputs, training=False)).get_concrete_function(sample)
            frozen = convert_variables_to_constants_v2(traced)
            converted = bytes(tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert())
            interpreter = Interpreter(model_content=converted)
            interpreter.allocate_tensors()
            interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample)
            interpreter.invoke()
            scores = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
        except Exception:  # The converter's errors share no narrower base.
            scores = None
    if scores is None or not np.allclose(scores, classifier.run(sample), atol=TOLERANCE):
        raise GestureError(f"{recipe.architecture} does not run on plain LiteRT. Export it without --litert.")
    return converted
