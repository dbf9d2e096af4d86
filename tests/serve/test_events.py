"""Repeats, releases, hands and a wake gesture, over the WebSocket and on the page."""

import json
import tarfile
from copy import deepcopy
from dataclasses import asdict

import httpx
import pytest
from playwright.sync_api import expect
from serve.browsing import camera_file, open_page
from serve.footage import held
from servers import gestures_serve
from websockets.sync.client import connect
from workspaces import REPOSITORY

from gesture_models.evaluation.records import EventPoint, Events
from gesture_models.files import write_json
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.vision.encoding import jpeg

EVENTS = {"repeat": {"thumbs_up": 0.4}, "release": ["thumbs_up"], "wake": "thumbs_up", "wake_seconds": 4}


@pytest.fixture(scope="module")
def remote(bundles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("remote")
    bundle = Bundle.open(bundles["pose"]).copy_to(folder / "pose").amended(events=EventSettings(**EVENTS))
    with gestures_serve(folder, bundle.folder) as process:
        yield process


def test_a_held_pose_counts_as_one_gesture(remote):
    (model,) = httpx.get(f"{remote.url}/v1/models").json()["models"]
    assert EVENTS.items() <= model.items()

    thumb, events = held("thumbs_up", 1)[0], []
    with connect(f"{remote.url.replace('http', 'ws')}/v1/stream") as stream:
        for index, frame in enumerate([thumb] * 12 + [thumb * 0] * 5):
            stream.send(json.dumps({"time": index / 6}))
            stream.send(jpeg(frame, 90))
            events += json.loads(stream.recv())["events"]
    start, *repeats, release = ((event["kind"], event["command"]) for event in events)
    assert (start, {*repeats}, release) == (
        ("start", "volume_up"),
        {("repeat", "volume_up")},
        ("release", None),
    )
    assert len({event["hand"]["id"] for event in events}) == 1

    metrics = httpx.get(f"{remote.url}/metrics").text
    assert 'gestures_events_total{label="thumbs_up",task="pose"} 1.0' in metrics
    assert f'gestures_repeats_total{{label="thumbs_up",task="pose"}} {len(repeats)}.0' in metrics


def test_the_page_names_the_wake_gesture_and_follows_repeats(remote, tmp_path):
    with open_page(remote.url, camera_file(tmp_path / "camera.y4m", held("thumbs_up", 4)[:1], 10)) as page:
        expect(page.locator("#wake")).to_have_text("Show thumbs up first. Other gestures then count for 4 s.")
        expect(page.locator("#events li").first).to_contain_text("repeat")
        expect(page.locator("#events li").first).to_contain_text(" hand ")
        assert page.locator("#player").evaluate("video => video.volume") > 0.65


def test_the_leaderboard_shows_events_where_a_verdict_has_them(studio):
    with tarfile.open(REPOSITORY / "tests/released/0.2.1/workspace.tar.xz") as archive:
        (member,) = (one for one in archive if one.name.endswith("reports/verdicts/pose.json"))
        last = json.load(archive.extractfile(member))
    old, new = last["verdicts"][0], deepcopy(last["verdicts"][0])
    curve = [EventPoint(0.5, 0.1, 0, 90, 540, 0.1), EventPoint(0.9, 0.1, 0.125, 4, 24, 0.3)]
    new["metrics"]["test"]["events"] = asdict(Events(40, 10, curve, level=1))
    write_json(studio.root / "reports/verdicts/pose.json", last | {"verdicts": [new, old]})
    with open_page(f"{studio.url}/#models") as page:
        for column, cells in ((4, ["Missed", "12.5%", ""]), (5, ["False commands an hour", "24", ""])):
            expect(page.locator(f".leaderboard tr > :nth-child({column})")).to_have_text(cells)
