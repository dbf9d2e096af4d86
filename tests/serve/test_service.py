import base64
import io
import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import cv2
import httpx
import numpy as np
import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from serve.footage import photo, swipe
from servers import gestures_serve, wait_until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from workspaces import run

from gesture_models import Recognizer
from gesture_models.synthetic.render.motions import render_motion
from gesture_models.vision import filters
from gesture_models.vision.decoding import read_media
from gesture_models.vision.encoding import jpeg, write_video

PEACE = photo("peace")
TOKEN = "a-token-for-these-tests-only"


def client_of(service, **options):
    return httpx.Client(base_url=service.url, timeout=120, trust_env=False, **options)


def stream_of(service, query="", **options):
    return connect(f"ws://127.0.0.1:{service.port}/v1/stream{query}", proxy=None, open_timeout=120, **options)


def refusal_of(service, query="", **options):
    with pytest.raises(InvalidStatus) as refused, stream_of(service, query, **options):
        pass
    return refused.value.response


@pytest.fixture
def client(service):
    with client_of(service) as opened:
        yield opened


def samples(client, name):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return [sample for family in families for sample in family.samples if sample.name == name]


def wait_for_gauge(client, name, value):
    wait_until(lambda: samples(client, name)[0].value == value, 60, name)


def test_a_raw_body_and_a_form_get_the_recognizers_own_answer(client, bundles):
    recognizer = Recognizer.load(bundles["pose"])
    expected = recognizer.predict(PEACE).to_dict()
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    for upload in ({"content": PEACE, "headers": as_curl_sends_it}, {"files": {"file": PEACE}}):
        answer = client.post("/v1/predict/pose", **upload).json()
        assert answer == expected | {
            "task": "pose",
            "bundle": recognizer.model.bundle.behaviour,
            "size": [224, 224],
        }
    assert expected["label"] == "peace"


def test_left_is_the_performers_left_in_a_clip(client, tmp_path):
    write_video(clip := tmp_path / "swipe.mp4", *swipe("swipe_left"))
    answers = [
        client.post("/v1/predict/motion", params={"mirrored": mirrored}, content=clip.read_bytes()).json()
        for mirrored in (False, True)
    ]
    assert [answer["command"] for answer in answers] == ["back_10s", "forward_10s"]


@pytest.mark.parametrize(
    ("path", "upload", "status", "cause"),
    [
        ("pose", {"content": b""}, 422, "empty"),
        ("pose", {"content": b"<html>"}, 422, "not a picture or video"),
        ("pose", {"content": PEACE[:2000]}, 422, "truncated"),
        ("pose", {"files": {"a": PEACE, "b": PEACE}}, 400, "Too many files"),
        ("pose", {"files": {"file": PEACE}, "data": {"mirrored": "true"}}, 422, "in the query"),
        ("pose", {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        ("pose?mirrored=perhaps", {"content": PEACE}, 422, "mirrored"),
        ("motion", {"content": PEACE}, 422, "reads clips"),
        ("other", {"content": PEACE}, 404, "only motion, pose"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(client, path, upload, status, cause):
    response = client.post(f"/v1/predict/{path}", **upload)
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_small_file_of_too_many_pixels_is_refused(client):
    Image.new("1", (12_000, 12_000)).save(content := io.BytesIO(), "PNG")
    response = client.post("/v1/predict/pose", content=content.getvalue())
    assert response.status_code == 422 and "pixels" in response.text


def unfinished_upload(service, header, value):
    connection = HTTPConnection("127.0.0.1", service.port, timeout=120)
    connection.putrequest("POST", "/v1/predict/pose")
    connection.putheader(header, value)
    connection.endheaders()
    return closing(connection)


def test_an_oversized_upload_is_refused_before_it_ends(service):
    with unfinished_upload(service, "Content-Length", str(10**10)) as stated:
        assert stated.getresponse().status == 413
    with unfinished_upload(service, "Transfer-Encoding", "chunked") as endless:
        endless.send(b"10000\r\n%b\r\n" % bytes(0x10000) * 17)
        response = endless.getresponse()
        assert response.status == 413 and b"1 MB" in response.read()


def test_overload_gets_a_503_and_abandoned_uploads_free_their_places(service, client):
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(unfinished_upload(service, "Content-Length", "100"))
        wait_for_gauge(client, "gestures_uploads_in_progress", 4)
        response = client.post("/v1/predict/pose", content=PEACE)
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
        assert client.get("/healthz").status_code == client.get("/readyz").status_code == 200
    wait_for_gauge(client, "gestures_uploads_in_progress", 0)
    assert client.post("/v1/predict/pose", content=PEACE).status_code == 200


def test_callers_cannot_add_metric_labels(client):
    client.post("/v1/predict/made-up", content=PEACE)
    client.request("MADEUP", "/made-up")
    client.get("/static/made-up")
    client.post("/v1/predict/pose", content=PEACE)
    assert "made" not in client.get("/metrics").text.lower()
    counted = [sample.labels for sample in samples(client, "gestures_requests_total")]
    assert {"method": "POST", "route": "/v1/predict/{task}", "status": "404"} in counted
    assert {"task": "pose", "label": "peace"} in [
        one.labels for one in samples(client, "gestures_predictions_total")
    ]


def test_a_base_install_offers_nothing_of_the_workspace(client):
    assert client.get("/v1/models").json()["workspace"] is False
    paths = set(client.get("/openapi.json").json()["paths"])
    assert paths == {
        "/v1/models",
        "/v1/predict/{task}",
        "/v1/traffic",
        "/v1/views/{view}",
        "/metrics",
        "/healthz",
        "/readyz",
    }
    for method, path in (("GET", "/v1/tasks"), ("POST", "/v1/retrain"), ("GET", "/reports/.gitignore")):
        assert client.request(method, path).status_code == 404


def test_another_sites_page_cannot_drive_it(service, client):
    for origin in ("https://other.example", f"http://127.0.0.1:{service.port + 1}", "null"):
        response = client.post("/v1/predict/pose", content=PEACE, headers={"Origin": origin})
        assert response.status_code == 403 and "access-control-allow-origin" not in response.headers
        assert refusal_of(service, origin=origin).status_code == 403
    for host in ("other.example", "localhost.other.example", "[broken"):
        assert client.get("/v1/models", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 403
    own = f"localhost:{service.port}"
    page = client.get("/", headers={"Host": own, "Origin": f"http://{own}"})
    assert page.status_code == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--host", "0.0.0.0"), "needs a token"),
        (("--host", ""), "needs a token"),
        (("--token", "short"), "at least 16"),
        (("--admin-token", "short"), "admin token must be at least 16"),
        (("--token", TOKEN, "--admin-token", TOKEN), "must differ"),
        (("--certificate", __file__), "not a PEM certificate"),
        (("pose@previous",), "both for pose"),
    ],
)
def test_a_bad_start_is_refused(bundles, tmp_path, arguments, cause):
    assert cause in run(tmp_path, "gestures", "serve", bundles["pose"], *arguments, status=2).stderr


def test_a_port_in_use_is_named(service, bundles, tmp_path):
    result = run(tmp_path, "gestures", "serve", bundles["pose"], "--port", service.port, status=2)
    assert f"port {service.port}" in result.stderr


def test_a_token_guards_all_but_the_page_and_the_probes(bundles, tmp_path):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with (
        gestures_serve(tmp_path, bundles["pose"], GESTURES_TOKEN=TOKEN) as service,
        client_of(service) as client,
    ):
        for path in ("/", "/static/main.js", "/healthz", "/readyz"):
            assert client.get(path).status_code == 200
        for path in ("/v1/models", "/metrics", "/openapi.json"):
            for given in (b"", b"Bearer wrong", f"Basic {TOKEN}".encode(), b"Bearer \xff"):
                assert client.get(path, headers={"Authorization": given}).status_code == 401
            assert client.get(path, headers=bearer | {"Host": "tv.example"}).status_code == 200
        assert refusal_of(service).status_code == 401
        with stream_of(service, additional_headers=bearer) as stream:
            stream.send(PEACE)
            assert "pose" in json.loads(stream.recv())["predictions"]
        assert TOKEN not in client.post("/v1/session", headers=bearer).headers["Set-Cookie"]
        assert client.get("/v1/models").status_code == 200
        assert client.get("/v1/models", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert TOKEN not in service.log.read_text()


def commands_fired(service, query, frames, fps):
    events = []
    with stream_of(service, query) as stream:
        for index, frame in enumerate(frames):
            stream.send(json.dumps({"time": index / fps}))
            stream.send(jpeg(frame, 90))
            answer = json.loads(stream.recv())
            assert (answer["frame"], answer["dropped"]) == (index + 1, 0)
            events += answer["events"]
    return [event["command"] for event in events]


@pytest.mark.parametrize(("mirrored", "command"), [("false", "back_10s"), ("true", "forward_10s")])
def test_a_stream_fires_a_swipe_once(service, mirrored, command):
    assert commands_fired(service, f"?task=motion&mirrored={mirrored}", *swipe("swipe_left")) == [command]


def test_a_gesture_that_both_tasks_know_gives_one_command(service):
    frames, fps = render_motion("thumbs_up", seed=3)
    frames = [frames[0]] * round(fps) + frames + [frames[-1]] * round(2 * fps)
    for query in ("?task=pose", "?task=motion", ""):
        assert commands_fired(service, query, frames, fps).count("volume_up") == 1, query


def test_a_flooded_stream_drops_frames_and_answers_the_newest(service):
    pictures, answers = [photo("fist"), PEACE], []
    with stream_of(service) as stream:
        for index in range(200):
            stream.send(json.dumps({"time": index}))
            stream.send(pictures[index % 2])
        while not answers or answers[-1]["frame"] < 200:
            answers.append(json.loads(stream.recv()))
    assert len(answers) < 200 == sum(1 + answer["dropped"] for answer in answers)
    assert answers[-1]["time"] == 199


def test_a_stream_outlives_bad_messages_and_returns_the_filtered_view(service):
    with stream_of(service) as stream:
        for note, frame, cause in (
            ("{}", b"junk", "not a picture"),
            ('{"time": "soon"}', PEACE, "time"),
            ("[", PEACE, "JSON"),
        ):
            stream.send(note)
            stream.send(frame)
            assert cause in json.loads(stream.recv())["error"]
        stream.send('{"view": "binary"}')
        stream.send(PEACE)
        view = base64.b64decode(json.loads(stream.recv())["view"])
    shown = cv2.imdecode(np.frombuffer(view, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert np.array_equal(shown > 127, filters.binary(read_media(PEACE).middle) > 127)


def test_streams_are_limited_and_a_closed_one_frees_its_place(service, client):
    assert refusal_of(service, "?task=other").status_code == 404
    wait_for_gauge(client, "gestures_streams_open", 0)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(stream_of(service)).send(PEACE)
        refused = refusal_of(service)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    wait_for_gauge(client, "gestures_streams_open", 0)


def test_schemathesis_finds_no_server_error(studio, tmp_path):
    # Left to itself it would never guess a task, and so never get past the 404.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\ntask = "pose"\n')
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = (
        "--checks",
        checks,
        "--max-examples",
        20,
        "--generation-deterministic",
        "--request-timeout",
        120,
    )
    result = run(
        tmp_path,
        "schemathesis",
        "run",
        f"{studio.url}/openapi.json",
        "--phases",
        "coverage,fuzzing",
        *options,
        "--suppress-health-check",
        "all",
    )
    assert "Tested: 16" in result.stdout and "Traceback" not in studio.log.read_text()
