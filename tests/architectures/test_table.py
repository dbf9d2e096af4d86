import subprocess
import sys

import numpy as np
import onnx
import pytest

from gesture_models import GestureError
from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Solver
from gesture_models.evaluation.feature_maps import draw_feature_maps, layer_names
from gesture_models.export.keras_model import to_onnx
from gesture_models.features.base import ModelInput
from gesture_models.training.fit import fit
from gesture_models.training.recipe import TrainingSettings

LABELS = ["fist", "peace", "none"]
SMALL_SIZES = {"leap_cnn": 56}


def small_inputs(name, count):
    spec, rng = ARCHITECTURES[name].input, np.random.default_rng(0)
    kind = ModelInput.of(spec.model_copy(update={"size": SMALL_SIZES.get(name, 22), "frames": 9}))
    return kind.features(rng.random((count, *kind.shape), np.float32))


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_fits_exports_and_reloads(name, tmp_path, scores_of):
    architecture, inputs, targets = ARCHITECTURES[name], small_inputs(name, 6), np.arange(6) % 3
    if isinstance(architecture, Solver):
        exported = architecture.solve(inputs, targets, LABELS, architecture.options())
    else:
        model, history = fit(
            lambda: architecture.build(inputs.shape[1:], len(LABELS), architecture.options()),
            lambda epoch: [(inputs[:4], targets[:4]), (inputs[4:], targets[4:])],
            list,
            np.bincount(targets),
            TrainingSettings(epochs=2),
            tmp_path,
            name,
        )
        exported = to_onnx(model)
        assert len(history) == 2
        assert exported.SerializeToString() == to_onnx(model).SerializeToString()
        np.testing.assert_allclose(scores_of(exported, inputs), model(inputs), atol=1e-5)

    onnx.checker.check_model(exported, full_check=True)
    scores = scores_of(exported, inputs)
    assert scores.shape == (6, 3)
    assert scores.min() >= 0
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(scores_of(exported, inputs[3:4]), scores[3:4], atol=1e-5)

    file = tmp_path / "model.onnx"
    file.write_bytes(exported.SerializeToString())
    for layer in layer_names(file):
        sheet = draw_feature_maps(file, layer, inputs[0])
        assert (sheet.dtype, sheet.shape[2]) == (np.uint8, 3)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("conv3d", 3_207_013),
        ("cnn_gru", 116_117),
        ("cnn_lstm", 140_821),
        ("leap_cnn", 133_227),
        ("posture_cnn", 39_348_325),
    ],
)
def test_parameter_count_at_the_reference_input(keras, name, count):
    network = ARCHITECTURES[name]
    assert network.build(network.input.pixel_shape, 5, network.options()).count_params() == count


@pytest.mark.parametrize(
    ("name", "key", "least"),
    [
        ("conv3d", "size", 16),
        ("conv3d", "frames", 8),
        ("leap_cnn", "size", 53),
        ("deep_cnn", "size", 16),
        ("posture_cnn", "size", 6),
        ("motion_net", "frames", 2),
    ],
)
def test_the_least_input_runs_and_a_smaller_one_is_explained(keras, name, key, least):
    network = ARCHITECTURES[name]
    small = network.input.model_copy(update={"size": 16, "frames": 8})
    enough, too_small = (small.model_copy(update={key: value}).pixel_shape for value in (least, least - 1))
    assert network.build(enough, 3, network.options())(np.ones((1, *enough), np.float32)).shape == (1, 3)
    with pytest.raises(GestureError, match=f"{name} .* `{key}` of at least {least} "):
        network.build(too_small, 3, network.options())


def test_the_table_and_its_options_load_no_heavy_library():
    script = """
import sys
import gesture_models.training.recipe
from gesture_models.architectures import ARCHITECTURES
for architecture in ARCHITECTURES.values():
    architecture.options()
print(*{"tensorflow", "keras", "numpy", "sklearn", "onnx", "cv2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize("channels", [1, 3])
def test_motion_net_learns_direction_from_few_clips(tmp_path, channels):
    rng = np.random.default_rng(0)
    steps = np.array([(0, 2), (0, -2), (2, 0), (-2, 0)])
    targets = np.arange(160) % 4
    clips = rng.random((160, 1, 24, 24, channels), np.float32).repeat(5, axis=1) * 0.5
    for clip, target in zip(clips, targets, strict=True):
        middle = rng.integers(4, 16, 2)
        for time, frame in enumerate(clip, -2):
            top, left = middle + time * steps[target]
            frame[top : top + 4, left : left + 4] = 1
    network = ARCHITECTURES["motion_net"]
    model, _ = fit(
        lambda: network.build(clips.shape[1:], 4, network.options()),
        lambda epoch: zip(np.split(clips[:128], 8), np.split(targets[:128], 8), strict=True),
        list,
        np.bincount(targets),
        TrainingSettings(epochs=6, learning_rate=0.003),
        tmp_path,
        "motion_net",
    )
    assert (np.argmax(model(clips[128:]), axis=1) == targets[128:]).mean() >= 0.9
