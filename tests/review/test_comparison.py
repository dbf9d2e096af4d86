import json
import shutil

import cv2
import pandas as pd
import pytest
from PIL import Image
from runtime.conftest import folders  # noqa: F401
from skeletons import hands, people, save

from gesture_models import Recognizer
from gesture_models.runtime.bundle import Bundle
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.vision.encoding import write_video


def evaluated(gestures, *arguments):
    return json.loads(gestures("evaluate", *arguments, "--json").stdout)


@pytest.fixture
def photos(tmp_path):
    for folder, pose in (("Fist", "fist"), ("peace", "peace"), ("<b>hello", "open_palm")):
        (tmp_path / "photos" / folder).mkdir(parents=True)
        for seed in (1, 3):
            Image.fromarray(render_pose(pose, seed)).save(tmp_path / f"photos/{folder}/{seed}.png")
    (tmp_path / "photos/peace/cut.jpg").write_bytes(b"no picture")
    return tmp_path / "photos"


def test_two_bundles_side_by_side_with_no_workspace(folders, photos, gestures, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folders["pose"], "sound")
    Bundle.open(shutil.copytree(folders["pose"], tmp_path / "deaf")).amended(
        thresholds={"fist": 2, "open_palm": 2}
    )
    found = evaluated(gestures, "sound", "deaf", photos)
    sound, deaf = found["models"]
    assert (sound["scores"]["samples"], sound["scores"]["accuracy"], deaf["scores"]["accuracy"]) == (
        4,
        1,
        0.5,
    )
    assert deaf["other_labels"] == {"<b>hello": {"none": 2}} and "cut.jpg: not a picture" in found["notes"][0]
    assert len(found["differences"]) == 4
    for one in found["differences"]:
        said = one["answers"]["sound"]
        prediction = Recognizer.load("sound").predict(one["path"])
        assert (said["label"], said["score"]) == (prediction.label, pytest.approx(prediction.score, abs=1e-3))
    page = (tmp_path / "differences.html").read_text()
    assert page.count("data:image/jpeg") == 4 and "&lt;b&gt;hello" in page and "<b>" not in page

    shown = gestures("evaluate", "sound", "deaf", photos, "--map", "<b>hello=none", "--skip", "peace").stdout
    assert "They differ on 4" in shown and "3 skipped as labelled peace" in shown
    assert sorted(file.name for file in tmp_path.iterdir()) == ["deaf", "differences.html", "photos", "sound"]


def test_a_timed_video_gives_the_events_that_a_stream_does(folders, gestures, tmp_path):  # noqa: F811
    held = [render_pose("peace", 1)] * 10
    empty = [cv2.blur(held[0], (151, 151))] * 10
    (tmp_path / "timed").mkdir()
    write_video(tmp_path / "timed/evening.mp4", [*empty, *held, *empty, *held, *empty], 5)
    # The second peace sign is not listed, and the listed fist is never made.
    (tmp_path / "timed/times.csv").write_text("Start;End;Label\n2;4;peace\n9;9,5;fist\n")
    events = evaluated(gestures, folders["pose"], tmp_path / "timed")["models"][0]["scores"]["events"]
    point = events["curve"][events["level"]]
    assert (events["gestures"], point["missed"], point["false_commands"]) == (2, 0.5, 1)
    assert 0.5 < point["delay"] < 1.5


def test_a_source_is_read_with_its_settings_and_decisions(root, truth, gestures):
    table = root / "data/raw/first"
    before = evaluated(gestures, "pose", table)
    assert "on the train or val side of pose" in before["notes"][0]
    gestures(
        "review", "pose", *(word for name in truth for word in ("--relabel", f"first/{name}", truth[name]))
    )
    gestures("labels", "rename", "pose", "peace", "victory")
    scores = evaluated(gestures, "pose", table)["models"][0]["scores"]
    assert before["models"][0]["scores"]["by_label"]["peace"]["samples"] == 49
    assert [own["samples"] for own in scores["by_label"].values()] == [48] * 4
    assert scores["by_label"]["victory"]["accuracy"] > 0.9


def test_the_test_side_scores_as_in_the_pipeline(root, gestures):
    rows = pd.read_parquet("data/splits/pose.parquet").query("source == 'first'")
    table = pd.read_csv("data/raw/first/hands.csv", keep_default_na=False)
    test = save(root, "held_out", table[(rows["side"] == "test").to_numpy()])
    answers = pd.read_parquet("reports/pose/models/svm/answers.parquet")
    answers = answers.query("source == 'first' and side == 'test' and not by_folds")
    found = evaluated(gestures, "pose/1", test)
    assert found["models"][0]["scores"]["accuracy"] == round(
        (answers["label"] == answers["predicted"]).mean(), 4
    )
    assert (found["models"][0]["version"], found["notes"], found["page"]) == ("1", [], None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "none of its labels (like) is a model's"),
        (["--map", "like=thumbs"], "No model has the label 'thumbs'"),
        (["--skip", "love"], "has no label 'love'; it has like"),
        (["--kind", "jester"], "holds no stills"),
    ],
)
def test_labels_are_never_guessed(root, gestures, options, cause):
    table = save(root, "other", hands({"like": "thumbs_up"}, people(1)))
    assert cause in gestures("evaluate", "pose", table, *options, status=2).stderr
