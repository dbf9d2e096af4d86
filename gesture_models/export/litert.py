"""A bundle's model as a LiteRT file, for phones and small boards."""

import contextlib
import io
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.tools.flatbuffer_utils import convert_bytearray_to_object, convert_object_to_bytearray

from gesture_models.architectures.backend import tf
from gesture_models.architectures.onnx_graph import INPUT, OUTPUT
from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.export.landmarks_alone import HAND_SIZE, bare_graph, reads_landmarks, trial_hands
from gesture_models.export.tensorflow_ops import as_function
from gesture_models.features.base import ModelInput
from gesture_models.runtime.bundle import MODEL_FILE, Bundle

TOLERANCE = 1e-3


def to_litert(bundle: Bundle, examples: list[np.ndarray]) -> bytes:
    """For one sample at a time, and checked against the bundle on these inputs and others."""
    classifier, spec = bare_graph(bundle), bundle.spec.input
    if reads_landmarks(spec):
        score, hands = landmark_scorer(bundle), trial_hands()
        given, expected = hands.for_model(spec), classifier.run(hands.as_input(spec))
    else:
        score = as_function(onnx.load(bundle.folder / MODEL_FILE))
        given = np.stack(
            [*examples, np.random.default_rng(0).random(classifier.model_input.shape, np.float32)]
        )
        expected = classifier.run(given)
    content = packed(converted(score, {INPUT: given.shape[1:]}))
    require_same(run_litert(content, given), expected, bundle)
    return content


def landmark_scorer(bundle: Bundle) -> Callable[[Any], Any]:
    """From a tensor of one row of `Hands.for_model` to its scores."""
    graph, shape = as_function(onnx.load(bundle.folder / MODEL_FILE)), ModelInput.of(bundle.spec.input).shape

    def score(hands: Any) -> Any:
        row = tf.reshape(hands, (-1,))
        parts = (row[:HAND_SIZE], tf.zeros(math.prod(shape) - row.shape[0]), row[HAND_SIZE:])
        return graph(tf.reshape(tf.concat([one for one in parts if one.shape[0]], 0), (1, *shape)))

    return score


def converted(function: Callable[..., Any], shapes: Mapping[str, tuple[int, ...]]) -> schema.ModelT:
    """In built-in operators alone, from inputs of these names, in this order, to `scores`."""
    specs = [tf.TensorSpec((1, *shape), name=name) for name, shape in shapes.items()]
    traced = tf.function(lambda *inputs: {OUTPUT: function(*inputs)}, specs, autograph=False)
    concrete, owner = traced.get_concrete_function(), tf.Module()
    owner.weights = concrete.variables
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], owner)
    with native_noise_hidden(), contextlib.redirect_stdout(io.StringIO()):
        model = convert_bytearray_to_object(converter.convert())
    # The converter makes up the tensors' names and their order, and most runtimes go by one or the other.
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    places = {one.name.decode(): one.tensorIndex for one in (*signature.inputs, *signature.outputs)}
    for name, place in places.items():
        graph.tensors[place].name = name
    graph.inputs = [places[name] for name in shapes]
    return model


def packed(model: schema.ModelT) -> bytes:
    return bytes(convert_object_to_bytearray(model))


def run_litert(content: bytes, *inputs: np.ndarray) -> np.ndarray:
    """The output for each row of the inputs."""
    with native_noise_hidden():
        interpreter = Interpreter(model_content=content)
        interpreter.allocate_tensors()
    places, (output,) = interpreter.get_input_details(), interpreter.get_output_details()
    outputs = []
    for rows in zip(*inputs, strict=True):
        for place, row in zip(places, rows, strict=True):
            interpreter.set_tensor(place["index"], row[None].astype(np.float32))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(output["index"])[0])
    return np.array(outputs)


def require_same(scores: np.ndarray, expected: np.ndarray, bundle: Bundle) -> None:
    if not (difference := np.abs(scores - expected).max()) <= TOLERANCE:
        raise GestureError(
            f"{bundle.spec.name} scores up to {difference:.3f} differently on LiteRT, so nothing was written"
        )
