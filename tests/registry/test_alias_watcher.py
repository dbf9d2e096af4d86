import gc
import shutil
import threading

import pytest
from servers import free_port, mlflow_server, wait_until

from gesture_models import GestureError, Recognizer
from gesture_models.hands.networks.download import hand_networks
from gesture_models.registry import aliases
from gesture_models.runtime.store.outages import RegistryDownError
from gesture_models.synthetic.render.poses import render_pose

PICTURE = render_pose("fist")


@pytest.fixture(autouse=True)
def own_downloads(tmp_path, monkeypatch):
    (tmp_path / "cache/gesture-models").mkdir(parents=True)
    (tmp_path / "cache/gesture-models" / hand_networks().name).symlink_to(hand_networks())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_a_running_recognizer_takes_up_a_promotion_and_a_rollback(register, store):
    register("weak")
    recognizer, pinned = (
        Recognizer.load("pose", follow=True, every=0.05, max_hands=5),
        Recognizer.load("pose"),
    )
    stream = recognizer.stream()
    assert stream.push(PICTURE, 0).prediction.version == "1"
    register("good")
    wait_until(lambda: recognizer.predict(PICTURE).version == "2", 30, "the promotion")
    assert stream.push(PICTURE, 0.1).prediction.version == "2" and pinned.version == "1"
    assert recognizer.model.bundle.spec.tracker.max_hands == 5
    aliases.rollback(store, "a test")
    wait_until(lambda: recognizer.version == "1", 30, "the rollback")


def test_a_bad_bundle_or_a_lost_registry_leaves_the_model_in_use(register, store, caplog):
    register("weak")
    recognizer = Recognizer.load("pose", follow=True, every=3600)
    register("good")
    (store.bundle("2").folder / "model.onnx").write_bytes(b"half a download")
    recognizer.refresh()
    recognizer.refresh()
    assert recognizer.version == "1" and "model.onnx: damaged" in recognizer.problem
    assert caplog.text.count("Keeping version 1 of gesture-pose") == 1
    assert Recognizer.load("pose", follow=True).version == "1"

    shutil.rmtree("registry")
    recognizer.refresh()
    answers = []
    newcomer = threading.Thread(target=lambda: answers.append(recognizer.predict(PICTURE)))
    newcomer.start()
    newcomer.join()
    assert answers[0].version == "1" and answers[0].hands


def test_an_app_starts_from_its_last_model_while_the_server_is_off(register, store, tmp_path, monkeypatch):
    register("good")
    port = free_port()
    with mlflow_server(tmp_path, port, "--backend-store-uri", store.address.uri):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        running = Recognizer.load("pose", follow=True, every=3600)
    running.refresh()
    restarted = Recognizer.load("pose", follow=True, every=3600)
    for recognizer in (running, restarted):
        assert recognizer.predict(PICTURE).version == "1" and "was refused" in recognizer.problem
    with pytest.raises(RegistryDownError):
        Recognizer.load("pose@previous", follow=True)


def test_a_dropped_recognizer_leaves_no_thread(register):
    register("good")
    before = set(threading.enumerate())
    recognizer = Recognizer.load("pose", follow=True, every=3600)
    (thread,) = set(threading.enumerate()) - before
    del recognizer
    gc.collect()
    thread.join(30)
    assert not thread.is_alive()
    with pytest.raises(GestureError, match="every must be"):
        Recognizer.load("pose", follow=True, every=0)
