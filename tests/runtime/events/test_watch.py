import json
import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from click.testing import CliRunner
from runtime.filming import held, swipe_left
from workspaces import environment, run

from gesture_models import GestureError
from gesture_models.cli.main import main
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.vision.encoding import write_video
from gesture_models.vision.feeds import newest_frames, video_feed

# Prints each key that goes down or up on the display.
KEY_LOGGER = """
from Xlib import X, XK, display
screen = (server := display.Display()).screen()
keys = X.KeyPressMask | X.KeyReleaseMask
window = screen.root.create_window(0, 0, 99, 99, 0, screen.root_depth, event_mask=keys)
window.map()
window.set_input_focus(X.RevertToParent, X.CurrentTime)
server.sync()
print("ready", flush=True)
names = {XK.XK_Shift_L: "shift", XK.XK_space: "space"}
while True:
    if (event := server.next_event()).type in (X.KeyPress, X.KeyRelease):
        way = "down" if event.type == X.KeyPress else "up"
        print(names.get(server.keycode_to_keysym(event.detail, 0)), way, flush=True)
"""


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("watch") / "gestures.mp4"
    write_video(path, held("peace", 1) + swipe_left(), 12)
    return path


@pytest.fixture(scope="module")
def insistent(folders, tmp_path_factory):
    bundle = Bundle.open(folders["pose"]).copy_to(tmp_path_factory.mktemp("insistent"))
    return bundle.amended(
        events=EventSettings(caution=0.001, repeat={"peace": 0.15}, release=["peace"])
    ).folder


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def watch(*arguments):
    return CliRunner().invoke(main, ["watch", *map(str, arguments)])


def keys_logged(display, *command):
    logger = [sys.executable, "-c", KEY_LOGGER]
    with subprocess.Popen(
        logger, env=environment(DISPLAY=display), stdout=subprocess.PIPE, text=True
    ) as keys:
        try:
            assert keys.stdout.readline() == "ready\n"
            result = run(os.curdir, *command, DISPLAY=display)
        finally:
            keys.terminate()
        return result, keys.stdout.read().splitlines()


def test_watch_writes_a_line_for_each_event(folders, video):
    (line,) = watch(folders["motion"], "--video", video, "--json").stdout.splitlines()
    event = json.loads(line)
    assert (event["label"], event["command"], event["score"] > 0.8) == ("swipe_left", "back_10s", True)
    assert 4.4 < event["time"] < 5.5
    lines = watch(*folders.values(), "--video", video, "--mirrored").stdout.splitlines()
    assert [line.split("\t")[1:4:2] for line in (lines[0], lines[-1])] == [
        ["peace", "key:shift+space"],
        ["swipe_right", "-"],
    ]


def test_a_held_pose_repeats_and_is_released_by_a_named_hand(insistent, video):
    lines = [line.split("\t") for line in watch(insistent, "--video", video).stdout.splitlines()]
    events = list(map(json.loads, watch(insistent, "--video", video, "--json").stdout.splitlines()))
    start, *repeats, release = (line[3:5] for line in lines if line[1] == "peace")
    assert (start, release) == (["key:shift+space", "start"], ["-", "release"])
    assert repeats and all(one == ["key:shift+space", "repeat"] for one in repeats)
    for line, event in zip(lines, events, strict=True):
        hand = event["hand"]
        assert line[4:7] == [event["kind"], str(hand["id"]), hand["handedness"]]
        assert list(map(float, line[7:])) == pytest.approx([hand["x"], hand["y"]], abs=0.5)


def test_keys_are_pressed_for_a_start_and_each_repeat(insistent, video, display):
    result, keys = keys_logged(display, "gestures", "watch", insistent, "--video", video, "--keys")
    kinds = [line.split("\t")[4] for line in result.stdout.splitlines() if "peace" in line]
    assert "repeat" in kinds and keys.count("space down") == len(kinds) - kinds.count("release")


def test_scores_are_written_for_every_frame(folders, video):
    lines = watch(folders["pose"], "--video", video, "--scores", "--json").stdout.splitlines()
    updates = [json.loads(line) for line in lines]
    assert [update["time"] for update in updates] == pytest.approx([time for _, time in video_feed(video)])
    assert updates[15]["predictions"]["pose"]["scores"]["peace"] > 0.6
    assert [event["label"] for update in updates for event in update["events"]][:1] == ["peace"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--camera", 77], "Cannot open camera 77"),
        (["--video", "absent.mp4"], "absent.mp4: No such file"),
        (["--video", __file__], "not a picture or video"),
        (["--video", "a.mp4", "--camera", 0], "not both"),
    ],
)
def test_a_bad_source_is_named(folders, options, cause):
    result = watch(folders["pose"], *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_keys_are_pressed_when_asked_for(folders, video, display):
    command = ["gestures", "watch", folders["pose"], "--video", video]
    assert keys_logged(display, *command)[1] == []
    assert keys_logged(display, *command, "--keys")[1] == ["shift down", "space down", "space up", "shift up"]
    refused = run(os.curdir, *command[:2], folders["motion"], "--keys", status=2, DISPLAY=display)
    assert "no command names a key" in refused.stderr


def test_a_slow_consumer_gets_the_newest_frame_and_then_the_feeds_failure():
    is_consumed, is_ahead = threading.Event(), threading.Event()

    def camera():
        yield np.zeros(1), 0
        is_consumed.wait()
        yield from ((np.zeros(1), seconds) for seconds in range(1, 50))
        is_ahead.set()
        raise GestureError("unplugged")

    frames = newest_frames(camera(), "Camera")
    assert next(frames)[1] == 0
    is_consumed.set()
    is_ahead.wait()
    assert next(frames)[1] == 49
    with pytest.raises(GestureError, match="unplugged"):
        next(frames)
