"""A trained network as a LiteRT file, for phones and small boards."""

import contextlib
import io

import numpy as np

from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.backend import keras, tf
from gesture_models.architectures.contract import Network
from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.classifier import Classifier
from gesture_models.settings import Settings

TOLERANCE = 1e-3


def to_litert(options: Settings, weights: list[np.ndarray], bundle: Bundle) -> bytes:
    """For one row of features at a time, in built-in operators alone, and checked against the bundle."""
    from ai_edge_litert.interpreter import Interpreter

    name, classifier = bundle.spec.architecture, Classifier(bundle)
    network, kind = ARCHITECTURES[name], classifier.model_input
    assert isinstance(network, Network)
    given = np.random.default_rng(0).random((1, *kind.shape), np.float32)
    sample = kind.features(given)
    model = network.build(sample.shape[1:], len(bundle.spec.labels), options)
    model.set_weights(weights)
    for layer in model.layers:
        if hasattr(layer, "unroll"):
            layer.unroll = True
    with native_noise_hidden(), contextlib.redirect_stdout(io.StringIO()):
        try:
            inputs = keras.Input(batch_shape=sample.shape)
            converted = bytes(
                tf.lite.TFLiteConverter.from_keras_model(keras.Model(inputs, model(inputs))).convert()
            )
            interpreter = Interpreter(model_content=converted)
            interpreter.allocate_tensors()
            interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample)
            interpreter.invoke()
            scores = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
        except Exception:  # The converter's errors share no narrower base.
            scores = None
    if scores is None or not np.allclose(scores, classifier.run(given), atol=TOLERANCE):
        raise GestureError(f"{name} does not run on plain LiteRT. Export it without --litert.")
    return converted
