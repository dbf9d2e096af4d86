import numpy as np
import onnxruntime
import pytest
from ai_edge_litert.interpreter import Interpreter

from gesture_models import GestureError, Recognizer
from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Solver
from gesture_models.export import tensorflow_ops
from gesture_models.export.descriptions import described
from gesture_models.export.keras_model import to_onnx
from gesture_models.export.litert import to_litert
from gesture_models.export.tracing import with_features
from gesture_models.features.base import ModelInput
from gesture_models.features.kinds import INPUT_KINDS
from gesture_models.features.spec import APPEARANCE_SIZE, InputSpec
from gesture_models.files import read_json
from gesture_models.runtime.bundle import Bundle, BundleSpec

LABELS = ["fist", "peace", "none"]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_converts(name, tmp_path):
    architecture, rng = ARCHITECTURES[name], np.random.default_rng(0)
    spec = architecture.input.model_copy(update={"size": 56 if name == "leap_cnn" else 22, "frames": 8})
    kind = ModelInput.of(spec)
    inputs = rng.random((6, *kind.shape), np.float32)
    features = kind.features(inputs)
    if isinstance(architecture, Solver):
        graph = architecture.solve(features, np.arange(6) % 3, LABELS, architecture.options())
    else:
        network = architecture.build(features.shape[1:], len(LABELS), architecture.options())
        # Or every bias would be zero, and every normalisation would do nothing.
        network.set_weights(
            [one + rng.uniform(0, 0.2, one.shape) * (one.ndim == 1) for one in network.get_weights()]
        )
        graph = to_onnx(network)
    stated = BundleSpec(task="pose", name=name, architecture=name, labels=LABELS, input=spec)
    bundle = Bundle.write(tmp_path, stated, with_features(graph, kind).SerializeToString())

    runner = Interpreter(model_content=to_litert(bundle, list(inputs))).get_signature_runner()
    given = whole = inputs[:1]
    if spec.kind.appearance:
        whole[:, 42 : 42 + APPEARANCE_SIZE] = 0
        given = whole[whole != 0].reshape((1, 2, 21, 2) if spec.kind.pairs else (1, 21, 2))
    (expected,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"input": whole})
    np.testing.assert_allclose(runner(input=given)["scores"], expected, atol=1e-4)


@pytest.mark.parametrize("name", ["hand_fusion", "pixel_mlp"])
def test_each_file_gives_its_test_vectors_with_nothing_of_ours(name, released, export, tmp_path):
    export(stored := released(name), folder := tmp_path / "out", "--litert")
    guide = read_json(folder / "export.json")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    runner = Interpreter(str(folder / "model.tflite")).get_signature_runner()
    runs = {"model.onnx": lambda given: session.run(["scores"], given)[0]}
    runs["model.tflite"] = lambda given: runner(**given)["scores"]
    assert guide["files"].keys() == runs.keys()
    for file, about in guide["files"].items():
        assert len(about["test_vectors"]) == 4
        for vector in about["test_vectors"]:
            given = np.fromfile(folder / vector["input"], "<f4").reshape(about["input"]["shape"])
            (scores,) = runs[file]({about["input"]["name"]: given})
            np.testing.assert_allclose(scores, vector["scores"], atol=1e-4)
            best = guide["labels"][scores.argmax()]
            assert vector["label"] == (best if scores.max() >= guide["thresholds"].get(best, 0) else "none")
    shape = guide["files"]["model.tflite"]["input"]["shape"]
    assert shape == (
        [1, 21, 2] if name == "hand_fusion" else [1, *Bundle.open(stored).spec.input.pixel_shape]
    )

    before, after = (Recognizer.load(one).predict(folder / vector["picture"]) for one in (stored, folder))
    assert after.scores == pytest.approx(before.scores, abs=1e-4)

    export(folder, again := tmp_path / "again")
    assert not (again / "model.tflite").exists()
    assert read_json(again / "export.json")["files"] == {"model.onnx": guide["files"]["model.onnx"]}


def test_a_conversion_that_scores_differently_writes_nothing(released, export, tmp_path, monkeypatch):
    monkeypatch.setitem(tensorflow_ops.OPERATIONS, "Relu", tensorflow_ops.OPERATIONS["Abs"])
    stored = released("landmark_mlp")
    for option in ("--litert", "--mediapipe"):
        with pytest.raises(GestureError, match="differently on LiteRT, so nothing was written"):
            export(stored, tmp_path / "out", option)
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind", INPUT_KINDS)
def test_every_kind_of_input_is_described(kind):
    assert described(InputSpec(reads=kind))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"region": "hand", "channels": "gray", "size": 48}, ["1.5 times", "48 x 48", "0.299 R", "by 255."]),
        (
            {"region": "box", "box": (0.1, 0, 0.5, 1), "filter": "binary"},
            ["(0.1, 0.0, 0.5, 1.0)", "THRESH_OTSU"],
        ),
        ({"filter": "skin", "scale": "percentile"}, ["(170, 40, 40) to (20, 255, 255)", "5% and 95%"]),
        ({"region": "center", "channels": "depth", "scale": "inverted"}, ["400 mm", "Keep nearness."]),
    ],
)
def test_pixels_are_described_with_the_models_own_settings(settings, words):
    text = " ".join(described(InputSpec(reads="picture", **settings)))
    assert [one for one in words if one not in text] == []
