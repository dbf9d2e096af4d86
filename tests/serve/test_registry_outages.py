"""A real MLflow server, behind a network that fails."""

import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from relay import Relay
from serve.footage import photo
from servers import free_port, gestures_serve, mlflow_server, running, wait_until
from workspaces import run

from gesture_models import Recognizer
from gesture_models.registry.store import task_store
from gesture_models.runtime.store import timeouts
from gesture_models.runtime.store.outages import RegistryDownError

PEACE = photo("peace")


def publish(task, bundle):
    with task_store(None, task) as store:
        run_id = store.log_run(task, task, {}, [], {}, {"model/data/bundle": [bundle]})
        store.client.create_registered_model(store.name)
        version = store.client.create_model_version(store.name, f"runs:/{run_id}/model", run_id).version
        store.client.set_registered_model_alias(store.name, "champion", version)


@pytest.fixture(scope="module")
def server(bundles, with_empty_registry, tmp_path_factory):
    """The port of a server whose champions are the released bundles."""
    folder, port = tmp_path_factory.mktemp("mlflow"), free_port()
    database = with_empty_registry(folder).registry / "mlflow.db"
    with mlflow_server(folder, port, "--backend-store-uri", f"sqlite:///{database}"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
            patch.setenv(timeouts.VARIABLE, "120")
            for task, bundle in bundles.items():
                publish(task, bundle)
        yield port


@pytest.fixture
def network(server, tmp_path, monkeypatch):
    with Relay(server) as relay:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", relay.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield relay


def is_ready(service):
    return httpx.get(f"{service.url}/readyz", trust_env=False, timeout=60).is_success


def served(service):
    return httpx.get(f"{service.url}/v1/models", trust_env=False, timeout=60).json()["models"]


def test_a_silent_registry_is_given_up_on_and_the_last_good_copies_are_served(network, tmp_path):
    for task in ("pose", "motion"):
        Recognizer.load(task, follow=True, every=3600)
    (tmp_path / "hand.jpg").write_bytes(PEACE)
    network.passes = lambda chunk: False
    with (
        running(tmp_path, "gestures", "predict", "pose", "hand.jpg") as predict,
        running(tmp_path, "gestures", "models") as models,
        gestures_serve(tmp_path) as service,
    ):
        wait_until(lambda: len(served(service)) == 2, 100, "the last good copies")
        assert all("timed out" in model["problem"] for model in served(service))
        answer = httpx.post(f"{service.url}/v1/predict/pose", content=PEACE, trust_env=False, timeout=60)
        assert (answer.json()["label"], answer.json()["version"]) == ("peace", "1")
        for command in (predict, models):
            assert command.wait(100) == 75 and "timed out" in command.log.read_text()
        network.passes = lambda chunk: True
        wait_until(lambda: not any(model["problem"] for model in served(service)), 100, "the registry")


def test_the_service_listens_and_serves_a_folder_before_the_registry_has_answered(network, bundles, tmp_path):
    network.passes = lambda chunk: False
    with gestures_serve(tmp_path, bundles["pose"], "motion", **{timeouts.VARIABLE: "3600"}) as service:
        assert [model["task"] for model in served(service)] == ["pose"] and not is_ready(service)
        waiting = httpx.post(f"{service.url}/v1/predict/motion", content=PEACE, trust_env=False, timeout=60)
        assert waiting.status_code == 503 and "Waiting for the registry" in waiting.text


def test_an_app_follows_its_last_copy_and_a_writer_gives_up(network, monkeypatch):
    following = Recognizer.load("pose", follow=True, every=3600)
    network.passes = lambda chunk: False
    monkeypatch.setattr(timeouts, "SECONDS", 1)
    following.refresh()
    for recognizer in (following, Recognizer.load("pose", follow=True, every=3600)):
        assert recognizer.version == "1" and "timed out" in recognizer.problem
    with pytest.raises(RegistryDownError, match="timed out"), task_store(None, "pose"):
        pass


def test_a_download_that_stalls_is_given_up_on(network, monkeypatch):
    network.passes = lambda chunk: not (chunk.startswith(b"GET") and b"/model.onnx HTTP" in chunk)
    monkeypatch.setattr(timeouts, "DOWNLOAD_SECONDS", 1)
    with pytest.raises(RegistryDownError, match="timed out"):
        Recognizer.load("pose")


def test_transfers_that_outlast_the_time_limits_are_not_cut(network, bundles, monkeypatch):
    for limit in ("SECONDS", "DOWNLOAD_SECONDS"):
        monkeypatch.setattr(timeouts, limit, 3)
    largest = max(file.stat().st_size for file in bundles["pose"].rglob("*"))
    network.bytes_per_second = largest / 3.5
    try:
        publish("slow", bundles["pose"])
        assert Recognizer.load("slow").predict(PEACE).label == "peace"
    finally:
        with task_store(None, "slow") as store:
            store.client.delete_registered_model(store.name)


@contextmanager
def front_door(status, certificate=None):
    """What may stand before a registry: a proxy that gives every request one answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Handler) as door:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            door.socket = context.wrap_socket(door.socket, server_side=True)
        threading.Thread(target=door.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http{'s' * bool(certificate)}://user:secret@127.0.0.1:{door.server_port}"
        door.shutdown()


@pytest.fixture
def cause_at(monkeypatch):
    def cause(uri):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        with pytest.raises(RegistryDownError) as raised:
            Recognizer.load("pose")
        assert "secret" not in str(raised.value)
        return str(raised.value)

    return cause


@pytest.mark.parametrize(
    ("status", "cause"),
    [(401, "not logged in (401)"), (403, "permission denied (403)"), (502, "failed (502)")],
)
def test_a_refusal_is_named(cause_at, status, cause):
    with front_door(status) as uri:
        assert cause in cause_at(uri)


def test_a_bad_certificate_is_named_and_can_be_trusted(cause_at, tmp_path, monkeypatch):
    names = ("-subj", "/CN=registry", "-addext", "subjectAltName=IP:127.0.0.1")
    files = ("-keyout", "both.pem", "-out", "both.pem")
    run(tmp_path, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files)
    with front_door(401, tmp_path / "both.pem") as uri:
        assert "certificate is not trusted (self" in cause_at(uri)
        monkeypatch.setenv("MLFLOW_TRACKING_SERVER_CERT_PATH", str(tmp_path / "both.pem"))
        assert "401" in cause_at(uri)


def test_a_closed_port_and_an_unknown_host_are_named(cause_at, monkeypatch):
    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    assert "the connection was refused" in cause_at(f"http://127.0.0.1:{free_port()}")
    # So that no name server is asked. tests/team has a real failed look-up.
    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "unknown host" in cause_at("http://registry.invalid")
