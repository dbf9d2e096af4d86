import gc
import json
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper
from runtime.filming import frame, held, labels_of, swipe_left

from gesture_models import GestureError, Recognizer
from gesture_models.features.spec import InputSpec
from gesture_models.hands.networks.download import NETWORK_FILES, hand_networks
from gesture_models.hands.networks.mediapipe import Landmarker
from gesture_models.runtime.bundle import Bundle, BundleSpec
from gesture_models.runtime.events.stream import Stream
from gesture_models.runtime.model import Model


@pytest.fixture
def calls(monkeypatch):
    """How often each network has run. A smaller view counts for its share of a full one."""
    counts, network = Counter(), Landmarker.__base__
    run = network._run

    def counted(self, pixels):
        counts[type(self).__name__] += pixels.shape[0] * pixels.shape[1] / self.size**2
        return run(self, pixels)

    monkeypatch.setattr(network, "_run", counted)
    return counts


def contrast_model(folder, task, **given):
    """A pixel model that answers `change` when its input is not the same all over."""
    spec = InputSpec(size=16, **given)
    nodes = [
        helper.make_node("Flatten", ["input"], ["flat"]),
        helper.make_node("ReduceMax", ["flat"], ["most"], axes=[1]),
        helper.make_node("ReduceMin", ["flat"], ["least"], axes=[1]),
        helper.make_node("Sub", ["most", "least"], ["spread"]),
        helper.make_node("Sign", ["spread"], ["change"]),
        helper.make_node("Sub", ["change", "change"], ["none"]),
        helper.make_node("Concat", ["none", "change"], ["scores"], axis=1),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, *shape])]
        for name, shape in (("input", spec.pixel_shape), ("scores", [2]))
    ]
    graph = helper.make_graph(nodes, task, *ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    described = BundleSpec(
        task=task, name=task, architecture="contrast", labels=["none", "change"], input=spec
    )
    networks = [hand_networks() / name for name in NETWORK_FILES if spec.needs_hands]
    return Recognizer(Model(Bundle.write(folder / task, described, model.SerializeToString(), networks)))


@pytest.mark.parametrize(("zoom", "mirrored"), [(1, False), (6, True)])
def test_every_model_gives_this_frames_hands_in_the_callers_pixels(pose, motion, zoom, mirrored):
    stream = motion.stream(pose, mirrored=mirrored)
    for step, x in enumerate(np.linspace(-1, 1, 6)):
        picture = cv2.resize(frame("peace", x), None, fx=zoom, fy=zoom)
        update = stream.push(picture, step / 12)
        assert update.prediction is update.predictions["motion"]
        for prediction in update.predictions.values():
            (hand,) = prediction.hands
            np.testing.assert_allclose(hand.landmarks[0] / zoom, (160 + 40 * x, 160), atol=10)
    assert json.loads(json.dumps(update.to_dict()))["predictions"]["pose"]["label"] == "peace"


@pytest.mark.parametrize("shape", [None, "peace"])
def test_a_still_scene_runs_no_network_despite_noise_and_exposure(pose, motion, calls, shape):
    stream, rng = pose.stream(motion), np.random.default_rng(0)
    for step in range(60):
        if step == 15:
            assert calls.pop("PalmDetector")
            calls.clear()
        noisy = frame(shape) * (1 - 0.1 * (step > 30)) + rng.normal(0, 4, (240, 320, 1))
        update = stream.push(noisy.clip(0, 255).astype(np.uint8), step / 12)
    assert (calls, update.prediction.label) == ({}, shape or "none")


def test_a_moving_hand_is_followed_without_the_detector(pose, calls):
    stream = pose.stream()
    for step in range(24):
        assert stream.push(frame("peace", 2 * np.sin(step / 4)), step / 12).prediction.hands
    assert calls["PalmDetector"] <= 5


def test_a_hand_that_fades_in_too_slowly_to_see_moving_is_found(pose):
    stream = pose.stream()
    for step in range(70):
        share = min(step / 40, 1)
        update = stream.push(cv2.addWeighted(frame("peace"), share, frame(), 1 - share, 0), step / 12)
    assert update.prediction.label == "peace"


def test_the_caller_may_reuse_its_buffer_and_change_threads(motion):
    stream, buffer, events = motion.stream(), frame().copy(), []
    for step, picture in enumerate(swipe_left()):
        buffer[:] = picture
        with ThreadPoolExecutor(1) as pool:
            events += pool.submit(stream.push, buffer, step / 12).result().events
    assert [event.label for event in events] == ["swipe_left"]


def test_uneven_and_repeated_times_on_any_clock_are_the_callers_own(motion):
    stream, frames = motion.stream(), swipe_left(30)
    steps = np.sort(np.random.default_rng(0).integers(0, len(frames), 60))
    (event,) = [event for step in steps for event in stream.push(frames[step], 1.8e9 + step / 30).events]
    assert event.label == "swipe_left"
    assert event.time in 1.8e9 + steps / 30


@pytest.mark.parametrize("restart", [0, 3600])
def test_a_stream_goes_on_after_a_jump_in_time_and_size(motion, restart):
    stream = motion.stream()
    assert labels_of(stream, swipe_left()) == ["swipe_left"]
    larger = [cv2.resize(picture, (480, 360)) for picture in swipe_left()]
    updates = [stream.push(picture, restart + step / 12) for step, picture in enumerate(larger)]
    assert [event.label for update in updates for event in update.events] == ["swipe_left"]


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (50, 60)])
def test_odd_frames_hold_no_hand(pose, motion, shape):
    frames = list(np.random.default_rng(0).integers(0, 256, (4, *shape), np.uint8))
    assert labels_of(pose.stream(motion), frames + [np.zeros(shape, np.uint8)] * 2) == []


@pytest.mark.parametrize(
    ("picture", "seconds", "cause"),
    [
        (np.zeros((9, 9, 3)), 1, "expected uint8"),
        (np.zeros((2, 9, 9, 3), np.uint8), 1, "height x width x 3"),
        (None, 1, "expected uint8"),
        (np.zeros((9, 9, 3), np.uint8), float("nan"), "finite number"),
        (np.zeros((9, 9, 3), np.uint8), "1", "finite number"),
    ],
)
def test_bad_input_is_refused_and_the_stream_goes_on(pose, picture, seconds, cause):
    stream = pose.stream()
    with pytest.raises(GestureError, match=cause):
        stream.push(picture, seconds)
    assert stream.push(frame("peace"), 2).prediction.label == "peace"


def test_models_that_cannot_stream_together_are_refused(pose, tmp_path):
    with pytest.raises(GestureError, match="two for pose"):
        pose.stream(pose)
    with pytest.raises(GestureError, match="reads depth maps"):
        contrast_model(tmp_path, "depth", reads="picture", channels="depth").stream()


@pytest.mark.parametrize("region", ["frame", "hand"])
@pytest.mark.parametrize("reads", ["picture", "clip"])
def test_pixel_models_fire_once(tmp_path, reads, region):
    recognizer = contrast_model(tmp_path, "pixels", reads=reads, region=region, frames=4)
    frames = [cv2.resize(picture, (800, 600)) for picture in held("peace", 1 if reads == "picture" else 0.5)]
    assert labels_of(recognizer.stream(), frames) == ["change"]


def test_the_model_may_change_between_any_two_frames(pose, motion, tmp_path):
    pixels = [
        contrast_model(tmp_path, task, reads=reads).model
        for task, reads in (("pose", "picture"), ("motion", "clip"))
    ]
    models = pixels
    stream = Stream(lambda: models)
    for step in range(24):
        models = [pose.model, motion.model] if step // 3 % 2 else pixels
        update = stream.push(frame("peace", step / 20), step / 12)
        assert [list(one.scores) for one in update.predictions.values()] == [
            m.bundle.spec.labels for m in models
        ]
    assert update.prediction.label == "peace"


def test_nothing_piles_up(pose, motion):
    stream, frames, sizes = pose.stream(motion), swipe_left(), []
    tracemalloc.start()
    for lap in range(4):
        for step, picture in enumerate(frames):
            stream.push(picture, (lap * len(frames) + step) / 12)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[1] < frames[0].nbytes / 2
