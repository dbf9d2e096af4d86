import numpy as np
import onnxruntime
import pytest

from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.export.tracing import with_features
from gesture_models.features.base import ModelInput
from gesture_models.features.kinds import INPUT_KINDS
from gesture_models.features.spec import InputSpec
from gesture_models.features.tracks import framed
from gesture_models.synthetic.catalogue import MOTIONS, motion_skeletons


@pytest.mark.parametrize("name", INPUT_KINDS)
def test_a_graph_gives_the_features_that_training_saw(name):
    kind = ModelInput.of(InputSpec(reads=name, size=8))
    inputs = np.random.default_rng(0).uniform(0, 200, (26, *kind.shape)).astype(np.float32)
    if name == "trail":
        inputs = framed([motion_skeletons(motion, 1, "")[0] for motion in MOTIONS])
    inputs[0] = 0
    expected = kind.features(inputs).reshape(len(inputs), -1)

    graph = Graph("flatten", kind.features(inputs).shape[1:])
    model = graph.finish(graph.add("Reshape", INPUT, (-1, expected.shape[1])), expected.shape[1])
    session = onnxruntime.InferenceSession(with_features(model, kind).SerializeToString())
    np.testing.assert_allclose(session.run(None, {INPUT: inputs})[0], expected, atol=1e-3)
