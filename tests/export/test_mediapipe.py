"""The exported task file in MediaPipe's own runtime: `@mediapipe/tasks-vision`, in Chromium."""

import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from export.example_site import hands_in, install, opened, surest
from playwright.sync_api import expect
from serve.browsing import camera_file
from serve.footage import held, photo

from gesture_models import GestureError, Recognizer
from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.dataset.manifest import usable
from gesture_models.export.landmarks_alone import Hands
from gesture_models.export.litert import run_litert
from gesture_models.features.spec import InputSpec
from gesture_models.files import read_json, write_atomically
from gesture_models.hands.geometry import as_complex
from gesture_models.hands.networks.download import NETWORK_FILES, PALM_NETWORK, hand_networks
from gesture_models.hands.networks.mediapipe import PalmDetector
from gesture_models.hands.searching.views import whole
from gesture_models.hands.types import HANDEDNESS_SIGNS
from gesture_models.paths import Workspace
from gesture_models.runtime.bundle import Bundle, BundleSpec
from gesture_models.runtime.classifier import Classifier
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.training.recipe import Recipe
from gesture_models.training.train import Shortcuts, train
from gesture_models.workspace.project import Project

TASK = "gesture_recognizer.task"


@pytest.fixture(scope="module")
def site(tmp_path_factory, school, export):
    site = install(tmp_path_factory.mktemp("site"))
    said = export(school[1].folder, site / "model", "--mediapipe")
    assert all(words in said for words in ("the bundle's scores", "small, dark", "motions", "trigger"))
    return site


@pytest.fixture(scope="module")
def page(site):
    with opened(site, camera_file(site / "camera.y4m", held("rock", 10), 5)) as page:
        yield page


def pictures(site, *poses):
    for pose in poses:
        write_atomically(site / f"pictures/{pose}.jpg", photo(pose, 78))
    return [site / f"pictures/{pose}.jpg" for pose in poses]


def assert_reads_as_the_bundle(found, folder):
    classifier = Classifier(Bundle.open(folder))
    for hand in (hand for hands in found for hand in hands):
        given = Hands(np.array([hand["landmarks"]]), np.array([HANDEDNESS_SIGNS[hand["handedness"]]]))
        answer = classifier.decide(classifier.run(given.as_input(classifier.spec.input))[0])
        assert hand["label"] == answer.label
        assert hand["label"] == "none" or hand["score"] == pytest.approx(answer.score, abs=0.001)


def test_a_taught_gesture_gets_the_same_labels_as_in_python(site, page, school, taught):
    files = pictures(site, "rock", "fist", "open_palm", "peace", "call")
    found = hands_in(page, site, site / "model" / TASK, files)
    recognizer = Recognizer.load(school[1].folder)
    assert all(found)
    predictions = [recognizer.predict(file) for file in files]
    assert list(map(surest, found)) == [one.label for one in predictions]
    assert [hands[0]["handedness"] for hands in found] == [one.hands[0].handedness for one in predictions]
    assert list(map(surest, found)) == [taught, "fist", "open_palm", "peace", "none"]
    assert_reads_as_the_bundle(found, school[1].folder)


@pytest.mark.parametrize("name", ["hand_fusion", "finger_rules"])
def test_a_released_model_keeps_its_labels_and_thresholds(name, site, page, released, export):
    stored = released(name)
    Bundle.open(stored).amended(thresholds={"peace": 1.01, "fist": 0.3})
    said = export(stored, site / name, "--mediapipe")
    assert ("was not compared with the bundle on pictures" in said) == (name == "hand_fusion")
    vectors = read_json(site / name / "export.json")["files"][TASK]["test_vectors"]
    found = hands_in(page, site, site / name / TASK, [site / name / one["picture"] for one in vectors])
    assert [one["label"] for one in vectors[:2]] == ["open_palm", "None"]
    assert list(map(surest, found[:2])) == ["open_palm", "none"]
    assert_reads_as_the_bundle(found, stored)


def by_heart(root, folder, labels, answers):
    """A model of pixels that knows the workspace's pictures, and gives its own answer to each label."""
    spec, data = (
        InputSpec(reads="picture", region="hand", size=16),
        Project.of(Workspace.at(root)).task_data("pose"),
    )
    inputs = load_inputs(usable(data.rows), spec, data.cache)
    known = inputs.samples.plain(np.arange(len(inputs.rows))).reshape(len(inputs.rows), -1)
    graph = Graph("by_heart", spec.pixel_shape)
    nearness = graph.add(
        "Gemm", graph.add("Reshape", INPUT, (-1, known.shape[1])), 2 * known.T, -(known**2).sum(1)
    )
    votes = np.eye(len(labels))[[labels.index(answers.get(label, label)) for label in inputs.rows["label"]]]
    model = graph.finish(
        graph.add("Gather", votes, graph.add("ArgMax", nearness, axis=1, keepdims=0)), len(labels)
    )
    stated = BundleSpec(task="pose", name="by_heart", architecture="deep_cnn", labels=labels, input=spec)
    networks = (hand_networks() / name for name in NETWORK_FILES)
    return Bundle.write(folder, stated, model.SerializeToString(), networks).folder


def test_a_stand_in_learns_the_answers_of_a_model_of_pixels(
    site, page, school, taught, export, tmp_path, monkeypatch
):
    labels = ["horns", "fist", "open_palm", "peace", "unused", "none"]
    stored = by_heart(school[0], tmp_path, labels, {taught: "horns", "fist": "peace", "peace": "fist"})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GestureError, match="Run this in a workspace with the pictures of pose"):
        export(stored, site / "pixels", "--mediapipe")
    monkeypatch.chdir(school[0])
    said = export(stored, site / "pixels", "--mediapipe")
    assert "the bundle's label on 100.0% of 2 test pictures. It is right on 0.0%" in said
    assert "gave to no training picture: unused" in said
    assert read_json(site / "pixels/export.json")["files"][TASK]["agreement"]["same_label"] == 1
    found = hands_in(page, site, site / "pixels" / TASK, pictures(site, "rock", "fist", "open_palm", "peace"))
    assert list(map(surest, found)) == ["horns", "peace", "open_palm", "fist"]


def test_the_detector_passes_the_palms_that_ours_does_and_undoes_mediapipes_tilt(site, tmp_path):
    with (
        zipfile.ZipFile(site / "model" / TASK) as task,
        zipfile.ZipFile(task.open("hand_landmarker.task")) as inner,
    ):
        (edited := tmp_path / "detector.tflite").write_bytes(inner.read("hand_detector.tflite"))
    picture = render_pose("peace")
    (score, _, ours), *_ = PalmDetector(hand_networks() / PALM_NETWORK).detect(picture, whole(picture), 0.3)
    (raised, _, theirs), *_ = PalmDetector(edited).detect(picture, whole(picture), 0.5)
    assert raised / (1 - raised) == pytest.approx(score / (1 - score) * 0.7 / 0.3, rel=0.01)
    assert theirs[0] == pytest.approx(ours[0], abs=0.5)
    up, tilted = (as_complex(points[4] - points[2]) for points in (ours, theirs))
    assert np.angle(up / tilted, deg=True) == pytest.approx(26.6, abs=0.5)


def test_two_handed_labels_stay_behind_but_reach_litert(
    site, page, school, taught, export, tmp_path, monkeypatch
):
    data = replace(Project.of(Workspace.at(school[0])).task_data("pose"), two_handed=[])
    recipe = Recipe(task="pose", architecture="hand_pair", training={"epochs": 6, "learning_rate": 0.003})
    bundle = train("pair", recipe, data, tmp_path, Shortcuts()).amended(
        two_handed=["fist"], need_both=["fist"]
    )
    monkeypatch.chdir(school[0])
    said = export(bundle.folder, folder := site / "pair", "--mediapipe", "--litert")
    assert "the labels that take both hands: fist" in said
    guide = read_json(folder / "export.json")
    assert guide["files"][TASK]["labels"] == ["open_palm", "peace", taught, "None"]
    found = hands_in(page, site, folder / TASK, pictures(site, "fist", "open_palm"))
    assert [hands[0]["label"] for hands in found] == ["none", "open_palm"]

    assert "both orders" in guide["decision"][1]
    vectors = guide["files"]["model.tflite"]["test_vectors"]
    hands = np.array([np.fromfile(folder / vector["input"], "<f4").reshape(2, 21, 2) for vector in vectors])
    assert hands[:, 1].any(axis=(1, 2)).tolist() == [False] * 4 + [True]
    scores = run_litert((folder / "model.tflite").read_bytes(), hands)
    np.testing.assert_allclose(scores, [vector["scores"] for vector in vectors], atol=1e-4)
    assert vectors[2]["label"] == "fist"

    bundle.amended(two_handed=bundle.spec.labels[:-1])
    with pytest.raises(GestureError, match="one hand at a time, and every gesture of pose takes both"):
        export(bundle.folder, tmp_path / "out", "--mediapipe")


def test_what_mediapipe_cannot_take_is_refused(released, export, tmp_path):
    with pytest.raises(GestureError, match="reads clips, and MediaPipe classifies one frame at a time"):
        export(released("track_net"), tmp_path / "out", "--mediapipe")
    bundle = Bundle.open(released("landmark_mlp"))
    for label in ("None", "two\nlines"):
        bundle.amended(labels=[label, *bundle.spec.labels[1:]])
        with pytest.raises(GestureError, match=re.escape(f"cannot have a gesture named {label!r}")):
            export(bundle.folder, tmp_path / "out", "--mediapipe")
    assert not (tmp_path / "out").exists()


def test_the_example_page_reads_a_picture_and_the_camera(site, page, taught):
    output = page.locator("output")
    expect(output).to_have_text("Ready")
    page.set_input_files("input", site / "package.json")
    expect(output).to_contain_text("Failed")
    page.set_input_files("input", pictures(site, "peace"))
    expect(output).to_contain_text("peace")
    page.get_by_role("button", name="Use the camera").click()
    expect(output).to_contain_text(taught)
