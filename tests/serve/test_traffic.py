"""Shadowing, drift and kept inputs, in a service that runs in this process."""

import io
import logging
import os
import shutil
import socket
import threading
import time
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
import uvicorn
from click.testing import CliRunner
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from serve.footage import photo, swipe
from servers import wait_until
from websockets.sync.client import connect

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.dataset.loading.facts import measure
from gesture_models.files import write_json
from gesture_models.hands.finder import HandFinder
from gesture_models.recording.kept import Doubt, KeptInputs
from gesture_models.runtime.bundle import Bundle
from gesture_models.serve.access import Access
from gesture_models.serve.app import create_app
from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.limits import ServiceLimits
from gesture_models.serve.traffic import observer
from gesture_models.serve.traffic.answered import Answered
from gesture_models.serve.traffic.challengers import Challengers
from gesture_models.serve.traffic.keeper import Keeper
from gesture_models.serve.traffic.observer import MOST_PICTURES_WAITING
from gesture_models.serve.uploads import Uploads
from gesture_models.vision.decoding import from_arrays, read_media
from gesture_models.vision.encoding import jpeg, write_video

ROCK, OK = photo("rock"), photo("ok")
EMPTY = jpeg(np.zeros((64, 64, 3), np.uint8), 90)


def changed(folder, copy, swapped=(), **changes):
    """A bundle that answers with one of two labels in place of the other."""
    bundle = Bundle.open(folder).copy_to(copy)
    others = dict(zip(swapped, reversed(swapped), strict=True))
    return bundle.amended(labels=[others.get(one, one) for one in bundle.spec.labels], **changes).folder


@contextmanager
def serving(model, challenger=None, keeper=None):
    catalogue = Catalogue([str(model)])
    challengers = Challengers(catalogue, [str(challenger)] if challenger else [], by_alias=False)
    app = create_app(
        catalogue, Access("127.0.0.1", None, None), ServiceLimits(8, 8, 2), None, challengers, keeper
    )
    server, listener = (
        uvicorn.Server(uvicorn.Config(app, log_config=None)),
        socket.create_server(("127.0.0.1", 0)),
    )
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            wait_until(lambda: challengers.models or not challenger, 60, "the challenger")
            yield client
    finally:
        server.should_exit = True
        thread.join()


def report(client, inputs, task="pose"):
    deadline = time.monotonic() + 60
    while (found := client.get("/v1/traffic").json()[task])["inputs"] < inputs:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def send(client, *uploads, task="pose", query=""):
    """One at a time, so that none is skipped."""
    answers, before = [], report(client, 0, task)["inputs"]
    for count, upload in enumerate(uploads, before + 1):
        answers.append(client.post(f"/v1/predict/{task}{query}", content=upload).json())
        report(client, count, task)
    return answers


def metric(client, name, **labels):
    samples = (
        one
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for one in family.samples
    )
    return sum(one.value for one in samples if one.name == name and labels.items() <= one.labels.items())


@pytest.fixture(autouse=True)
def busy(monkeypatch):
    """So that the machine's number of cores does not matter."""
    flag = threading.Event()
    monkeypatch.setattr(Uploads, "is_busy", lambda _: flag.is_set())
    return flag


@pytest.fixture
def contrary(bundles, tmp_path):
    return changed(bundles["pose"], tmp_path / "contrary", ("rock", "call"))


@pytest.fixture
def searches(monkeypatch):
    made = []
    for name in ("find", "find_beside"):
        real = getattr(HandFinder, name)
        monkeypatch.setattr(
            HandFinder, name, lambda *given, real=real: made.append(real.__name__) or real(*given)
        )
    return made


def test_a_shadow_is_counted_and_changes_no_answer(bundles, contrary, searches):
    with serving(bundles["pose"]) as client:
        alone = send(client, ROCK, OK, EMPTY, OK)
        assert report(client, 4) | {"mean_score": 1} == {
            **{"version": None, "inputs": 4, "no_hand_rate": 0.25, "mean_score": 1},
            **{"drift": {}, "shadow": None, "kept": None},
        }
    with serving(bundles["pose"], contrary) as client:
        assert send(client, ROCK, OK, EMPTY, OK) == alone
        shadow = report(client, 4)["shadow"]
        assert (shadow["compared"], shadow["disagreement_rate"]) == (3, 0.3333)
        assert shadow["disagreements"] == [{"served": "rock", "challenger": "call", "count": 1}]
        assert metric(client, "gestures_shadowed_total", outcome="disagreed") == 1
        assert metric(client, "gestures_no_hand_total") == 1
        assert metric(client, "gestures_score_sum") == pytest.approx(sum(one["score"] for one in alone) - 1)
    assert searches == ["find"] * 8


def test_the_closer_search_is_shared_but_another_tracker_makes_its_own(bundles, tmp_path, searches):
    idle = changed(bundles["pose"], tmp_path / "idle", ("rock", "none"))
    with serving(idle, idle) as client:
        assert send(client, ROCK)[0]["label"] == "none"
    assert searches == ["find", "find_beside"]
    tracker = Bundle.open(idle).spec.tracker.model_copy(update={"second_look": False})
    with serving(bundles["pose"], changed(bundles["pose"], tmp_path / "other", tracker=tracker)) as client:
        send(client, ROCK)
        assert report(client, 1)["shadow"]["disagreement_rate"] == 0
    assert searches[2:] == ["find", "find"]


def test_a_challenger_that_fails_or_hangs_costs_no_answer(bundles, tmp_path, monkeypatch):
    of_clips = changed(bundles["motion"], tmp_path / "clips", task="pose")
    with serving(bundles["pose"], of_clips) as client:
        assert send(client, ROCK)[0]["label"] == "rock"
        shadow = report(client, 1)["shadow"]
        assert shadow["failed"] == 1 and "reads clips" in shadow["problem"]
        is_free, count = threading.Event(), MOST_PICTURES_WAITING + 3
        monkeypatch.setattr(Answered, "answers_of", lambda *_: is_free.wait() and [])
        try:
            assert [client.post("/v1/predict/pose", content=EMPTY).status_code for _ in range(count)] == [
                200
            ] * count
            assert metric(client, "gestures_inputs_skipped_total") >= 2
        finally:
            is_free.set()


def test_a_busy_service_gives_its_shadow_only_a_small_share(bundles, monkeypatch, busy):
    monkeypatch.setattr(observer, "BUSY_SHARE", 1e-9)
    with serving(bundles["pose"], bundles["pose"]) as client:
        send(client, EMPTY, EMPTY)
        busy.set()
        client.post("/v1/predict/pose", content=EMPTY)
        wait_until(lambda: metric(client, "gestures_inputs_skipped_total") == 1, 60, "a skipped input")


def test_drift_is_to_the_likest_source(bundles, tmp_path):
    folder = changed(bundles["pose"], tmp_path / "profiled")
    facts = measure(read_media(EMPTY))
    like = {"brightness": [facts["brightness"]] * 51, "width": [640] * 51}
    write_json(folder / "data_profile.json", {"dark": like, "light": like | {"brightness": [200] * 51}})
    with serving(folder) as client:
        send(client, *[EMPTY] * 10)
        assert report(client, 10)["drift"] == {"brightness": 0, "width": 1}
        assert metric(client, "gestures_drift", measure="width") == 1


def test_a_disputed_picture_is_kept_once_unmirrored_and_without_its_metadata(bundles, contrary, tmp_path):
    store, upload, exif = KeptInputs(tmp_path / "kept"), io.BytesIO(), Image.Exif()
    exif[0x013B] = "A photographer"
    Image.open(io.BytesIO(ROCK)).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(upload, "PNG", exif=exif)
    with serving(bundles["pose"], contrary, Keeper(store, 1, 1, None)) as client:
        send(client, upload.getvalue(), upload.getvalue(), OK, EMPTY, query="?mirrored=true")
        assert report(client, 4)["kept"] == metric(client, "gestures_kept_inputs") == 1
    (kept,) = store.waiting("pose")
    assert (kept.doubt.suggested, kept.doubt.challenger) == ("rock", "call") and kept.doubt.hardness >= 1
    assert kept.expires == pytest.approx(time.time() + 24 * 3600, abs=600)
    assert np.abs(read_media(kept.path).middle.astype(int) - read_media(ROCK).middle).mean() < 2
    assert b"photographer" not in kept.path.read_bytes()


def test_an_unsure_frame_of_a_stream_is_kept_and_a_bad_disk_costs_no_answer(bundles, tmp_path, capsys):
    store, pose = KeptInputs(tmp_path / "kept"), Recognizer.load(bundles["pose"])

    def is_unsure(picture):
        answers = pose.predict(picture), pose.stream().push(read_media(picture).middle, 0).prediction
        return all(one.label == "peace" and one.score < 0.95 for one in answers)

    unsure = next(filter(is_unsure, (photo("peace", seed) for seed in range(50))))
    with serving(bundles["pose"], bundles["pose"], Keeper(store, 1, 1, None)) as client:
        with connect(f"ws://127.0.0.1:{client.base_url.port}/v1/stream", proxy=None) as stream:
            stream.send(unsure)
            stream.recv()
            assert report(client, 1)["shadow"]["compared"] == 1
        assert metric(client, "gestures_inputs_total", via="stream") == 1
        assert [kept.doubt.suggested for kept in store.waiting()] == ["peace"]
        shutil.rmtree(store.folder)
        store.folder.touch()
        assert [answer["label"] for answer in send(client, unsure, unsure)] == ["peace"] * 2
    assert capsys.readouterr().err.count("Could not learn from pose's traffic") == 1


def test_a_disputed_clip_is_kept_as_a_clip(bundles, tmp_path):
    store = KeptInputs(tmp_path / "kept")
    write_video(clip := tmp_path / "swipe.mp4", *swipe("swipe_left"))
    contrary = changed(bundles["motion"], tmp_path / "contrary", ("swipe_left", "swipe_up"))
    with serving(bundles["motion"], contrary, Keeper(store, 5, 1, None)) as client:
        client.post("/v1/predict/motion", files={"file": clip.read_bytes()})
        report(client, 1, "motion")
    (kept,) = store.waiting("motion")
    assert read_media(kept.path).seconds == pytest.approx(read_media(clip).seconds, abs=0.1)


def test_past_the_size_limit_each_labels_easiest_go_and_so_do_files_that_a_kill_left(tmp_path):
    store, picture = KeptInputs(tmp_path), from_arrays(np.zeros((32, 32, 3), np.uint8))
    for name, label, hardness in (("a", "ok", 0.9), ("b", "ok", 0.8), ("c", "ok", 0.7), ("d", "fist", 0.1)):
        size = store.keep("pose", name, picture, Doubt(label, 0.5, hardness), 60).size
    for name in (f"{'0' * 32}.jpg", "holiday.jpg"):
        (tmp_path / "pose" / name).touch()
        os.utime(tmp_path / "pose" / name, (0, 0))
    Keeper(store, 3.5 * size / 2**20, 1, None)
    assert [kept.id for kept in store.waiting()] == ["a", "d", "b"]
    assert sorted(file.stem for file in tmp_path.glob("pose/*.jpg")) == ["a", "b", "d", "holiday"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--keep-days", "3"], "--keep-days needs --keep-hard"),
        (["--keep-hard"], "needs a workspace"),
        (["--challenger", "motion/2"], "is for motion, which is not being served"),
    ],
)
def test_options_that_cannot_work_are_refused(bundles, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("gesture_models"), "handlers", [])
    result = CliRunner().invoke(main, ["serve", str(bundles["pose"]), *options])
    assert result.exit_code == 2 and cause in result.stderr
