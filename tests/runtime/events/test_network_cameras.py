import json
import logging
import re
import signal
import socket
import ssl
import time
import traceback
from contextlib import ExitStack, closing

import av.logging
import numpy as np
import pytest
from cameras import LOGIN, as_a_camera_encodes, http_camera, rtsp_camera
from click.testing import CliRunner
from runtime.filming import held
from servers import free_port, running, wait_until
from workspaces import REPOSITORY, run

from gesture_models import GestureError
from gesture_models.cli.main import main
from gesture_models.vision import network_cameras
from gesture_models.vision.encoding import jpeg, write_video
from gesture_models.vision.feeds import camera_feed

# A frame's level says when it was due.
LEVELS = [jpeg(np.full((48, 64, 3), level, np.uint8), 90) for level in range(256)]
SECRET = "s3cret"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera")
    write_video(folder / "drawn.mp4", held("rock", 2), 12)
    return as_a_camera_encodes(folder / "drawn.mp4", folder / "rock.mp4")


def refusal(url):
    with pytest.raises(GestureError) as refused:
        next(camera_feed(url))
    assert refused.value.__context__ is None
    assert SECRET not in "".join(traceback.format_exception(refused.value))
    return str(refused.value)


def test_the_manuals_line_takes_an_rtsp_cameras_events_to_a_broker_across_a_restart(folders, video, tmp_path):
    def events():
        return [json.loads(line) for line in subscriber.log.read_text().splitlines()]

    (line,) = re.findall(
        r"^gestures watch .*mosquitto_pub.*", (REPOSITORY / "docs/streams.md").read_text(), re.M
    )
    port, broker_port = free_port(), free_port()
    broker = f"-h 127.0.0.1 -p {broker_port}"
    line = line.replace("-h HOST", broker).replace("pose motion", " ".join(map(str, folders.values())))
    with ExitStack() as stack:
        stack.enter_context(running(tmp_path, "/usr/sbin/mosquitto", "-p", broker_port, port=broker_port))
        subscriber = stack.enter_context(running(tmp_path, "mosquitto_sub", *broker.split(), "-t", "#"))
        with rtsp_camera(video, port) as camera:
            watch = stack.enter_context(running(tmp_path, "sh", "-c", line, GESTURES_CAMERA=camera.url))
            wait_until(events, 120, "an event")
        wait_until(lambda: "Lost camera" in watch.log.read_text(), 60, "the loss")
        before = len(events())
        with rtsp_camera(video, port):
            wait_until(lambda: len(events()) > before, 120, "an event after the restart")
    first, *_, last = events()
    assert (first["label"], last["label"]) == ("rock", "rock")
    assert last["time"] > first["time"]
    said = watch.log.read_text()
    assert f"Watching camera rtsp://127.0.0.1:{port}." in said and "is back" in said and SECRET not in said


def test_an_rtsp_refusal_is_explained_and_even_ffmpegs_own_log_lacks_the_password(video, caplog, capfd):
    caplog.set_level(1)
    av.logging.set_level(av.logging.TRACE)
    try:
        with rtsp_camera(video, free_port()) as camera:
            assert "password was not accepted" in refusal(camera.url.replace(LOGIN, f"viewer:{SECRET}"))
            assert "no stream at that path" in refusal(f"{camera.url[:-4]}user=a&password={SECRET}")
            with closing(camera_feed(f"{camera.url}?password={SECRET}")) as feed:
                assert next(feed)[0].shape == (240, 320, 3)
        assert "Connection refused" in refusal(camera.url)
    finally:
        av.logging.set_level(None)
    assert SECRET not in caplog.text + "".join(capfd.readouterr())


def test_an_rtsp_camera_that_hangs_is_joined_again(video, monkeypatch, caplog):
    monkeypatch.setattr(network_cameras, "SILENT_SECONDS", 1)
    with rtsp_camera(video, free_port()) as camera, closing(camera_feed(camera.url)) as feed:
        next(feed)
        camera.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: "no answer" in caplog.text, 60, "the loss")
        finally:
            camera.send_signal(signal.SIGCONT)
        wait_until(lambda: "is back" in caplog.text, 60, "the camera")


@pytest.mark.parametrize("path", ["/mjpeg", "/snapshot.jpg"])
def test_an_http_camera_gives_its_newest_frame_and_goes_on_after_a_restart(path, caplog):
    port = free_port()
    with ExitStack() as stack:
        with http_camera(LEVELS[:200], port=port) as url:
            feed = stack.enter_context(closing(camera_feed(url + path)))
            first, start = next(feed)
            time.sleep(1)
            later, seconds = next(feed)
            assert (int(later[0, 0, 0]) - int(first[0, 0, 0])) % 200 > 5 and seconds - start > 0.2
            assert not caplog.text
        wait_until(lambda: "Lost camera" in caplog.text, 60, "the loss")
        with http_camera(LEVELS[-1:], port=port):
            assert next(again for frame, again in feed if frame.min() > 250) > seconds
    assert [record.levelno for record in caplog.records] == [
        logging.WARNING
    ] * 2 and SECRET not in caplog.text


def test_what_is_no_camera_is_refused(video, monkeypatch):
    monkeypatch.setattr(network_cameras, "SILENT_SECONDS", 1)
    files = {"/page": b"<html>" * 500, "/clip.mp4": video.read_bytes()}
    with http_camera(LEVELS, files) as url:
        assert "not video" in refusal(f"{url}/page")
        assert "a recording" in refusal(f"{url}/clip.mp4")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "no answer" in refusal(f"rtsp://{LOGIN}@127.0.0.1:{mute.getsockname()[1]}")


def test_an_https_cameras_certificate_must_be_trusted(tmp_path, monkeypatch):
    names = ("-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")
    run(
        tmp_path,
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        "key",
        "-out",
        "pem",
        *names,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "pem", tmp_path / "key")
    with http_camera(LEVELS, tls=tls) as url:
        assert "SSL_CERT_FILE" in refusal(f"{url}/mjpeg")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "pem"))
        with closing(camera_feed(f"{url}/mjpeg")) as feed:
            assert next(feed)[0].shape == (48, 64, 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--camera rtsp://localhost:{port}/s3cret@127.0.0.1/live", "%2F"),
        ("--camera rtsp://viewer:s3cret", "not a number, or an address"),
        ("--camera viewer:s3cret@127.0.0.1:{port}/live", "not a number, or an address"),
        (
            "--camera RTSP://viewer:a@s3cret@127.0.0.1:{port}",
            "camera rtsp://127.0.0.1:{port}: Connection refused",
        ),
        ("--video rtsp://viewer:s3cret@127.0.0.1:{port}/live", "give it as the camera"),
        ("rtsp://viewer:s3cret@127.0.0.1:{port}/live", "give it as the camera"),
    ],
)
def test_a_mistyped_address_is_never_quoted(folders, arguments, cause):
    port = free_port()
    result = CliRunner().invoke(main, ["watch", str(folders["pose"]), *arguments.format(port=port).split()])
    assert result.exit_code == 2 and cause.format(port=port) in result.stderr and SECRET not in result.output
