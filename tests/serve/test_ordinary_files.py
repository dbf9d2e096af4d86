"""Files that are stored in unusual ways give their clean twin's answer, by every way in."""

import json
import shutil

import httpx
import pytest
import trees
from workspaces import REPOSITORY, run

from gesture_models.vision.decoding import read_media

CASES = REPOSITORY / "tests/cases"
PICTURES = ["clean.jpg", "tiled.HEIC"]
SWIPES = [
    "clean.mp4",
    "delay_10ms.gif",
    "flip_in_matrix.mp4",
    "trimmed.mp4",
    "longer_audio.webm",
    "camcorder.MTS",
]
RIGHT = {
    **{CASES / "pictures" / name: ("pose", "thumbs_up") for name in PICTURES},
    **{CASES / "videos" / name: ("motion", "swipe_left") for name in SWIPES},
    CASES / "videos/three_minutes.mp4": ("motion", "none"),
}


@pytest.mark.parametrize("task", ["pose", "motion"])
def test_predict(bundles, tmp_path, task):
    files = [file for file in RIGHT if RIGHT[file][0] == task]
    lines = run(tmp_path, "gestures", "predict", bundles[task], *files, "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == [RIGHT[file][1] for file in files]


@pytest.mark.parametrize("name", ["clean.mp4", "delay_10ms.gif", "flip_in_matrix.mp4"])
def test_watch(bundles, tmp_path, name):
    arguments = (*bundles.values(), "--video", CASES / "videos" / name, "--json")
    events = map(json.loads, run(tmp_path, "gestures", "watch", *arguments).stdout.splitlines())
    assert [event["command"] for event in events if event["command"]] == ["back_10s"]


@pytest.mark.parametrize("file", RIGHT, ids=lambda file: file.name)
def test_http(service, file):
    task, label = RIGHT[file]
    answer = httpx.post(
        f"{service.url}/v1/predict/{task}", content=file.read_bytes(), timeout=120, trust_env=False
    )
    assert answer.json()["label"] == label
    assert task == "motion" or answer.json()["size"] == [2048, 1536]


@pytest.mark.parametrize(("folder", "names"), [("pictures", PICTURES), ("videos", SWIPES)])
def test_ingest(tmp_path, folder, names):
    (tmp_path / "own/gesture").mkdir(parents=True)
    for name in names:
        shutil.copy(CASES / folder / name, tmp_path / "own/gesture")
    rows = trees.ingested(tmp_path / "own", ["gesture"], clips=folder == "videos", track_hands=True).rows
    assert len(rows) == len(names) and rows["hand_found"].all() and not any(rows["problem"])
    assert set(rows["width"] / rows["height"]) == {4 / 3}
    assert set(rows["frames"]) == ({1} if folder == "pictures" else {29, 35})


def test_each_swipe_lasts_as_long_as_in_a_player():
    assert [read_media(CASES / "videos" / name).seconds for name in SWIPES] == pytest.approx(
        [2.82] * 6, abs=0.03
    )
