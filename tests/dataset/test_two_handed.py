"""Telling from photos and takes which poses are shown with both hands."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import trees
from click.testing import CliRunner
from PIL import Image
from two_hands import side_by_side, skeleton

from gesture_models.cli.main import main
from gesture_models.dataset.loading.stored import StoredRows
from gesture_models.dataset.settings import Task
from gesture_models.dataset.two_handed import Tally, two_handed_labels
from gesture_models.dataset.validation.twins import twins
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.partners import Showing, find_partners, is_clasp
from gesture_models.hands.settings import TrackerSpec
from gesture_models.paths import Workspace
from gesture_models.recording.recorder import Recorder
from gesture_models.vision.decoding import from_arrays
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import init_workspace

HAND = skeleton("peace")
ALONE, CLASP = Showing([HAND]), Showing([HAND], is_clasp=True)
APART, TOUCHING, IN_THE_LAP, HANGING = (
    Showing([HAND, skeleton(pose, x, y, "left")])
    for pose, x, y in (("peace", 3, 0), ("peace", 0.6, 0), ("lying", 1, 4), ("fist down", 2, 2))
)


@pytest.fixture
def root(tmp_path, monkeypatch):
    init_workspace(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def save_photos(folder, *shapes, count=3):
    folder.mkdir(parents=True)
    for number in range(count):
        Image.fromarray(side_by_side(*shapes, y=-1 - number / 10)).save(folder / f"{number}.png")


def pair_models(root):
    return [name for name, one in load_params(root / "params.yaml").models.items() if one.spec.kind.pairs]


@pytest.mark.parametrize(
    ("showings", "is_two_handed", "needs_both"),
    [
        ([APART] * 20, True, True),
        ([APART, ALONE] * 10, True, False),
        ([TOUCHING] * 20, True, False),
        ([CLASP] * 5 + [ALONE] * 15, True, False),
        ([APART] * 3 + [CLASP] + [ALONE] * 16, False, False),
        ([IN_THE_LAP, HANGING] * 9 + [ALONE] * 2, False, False),
    ],
)
def test_a_pose_takes_the_hands_that_are_at_work_in_it(showings, is_two_handed, needs_both):
    tally = Tally.of_showings(showings)
    assert (tally.is_two_handed, tally.needs_both) == (is_two_handed, needs_both)


def test_a_partner_is_found_and_a_hand_that_a_mirror_does_not_turn_is_a_clasp():
    finder, picture = HandFinder.of(hand_networks(), TrackerSpec()), side_by_side("peace", "peace")
    first, second = finder.find(picture)
    assert [hand.handedness for hand in find_partners(finder, picture, [first])] == [second.handedness]
    assert not find_partners(finder, side_by_side("peace"), finder.find(side_by_side("peace")))
    assert not is_clasp(finder, picture, first)
    assert is_clasp(finder, picture, replace(first, handedness=second.handedness))


def test_photos_say_which_labels_take_both_hands_and_are_read_again_in_a_mirror(tmp_path):
    save_photos(tmp_path / "mine/both", "peace", "peace")
    save_photos(tmp_path / "mine/one", "peace")
    rows = trees.ingested(tmp_path / "mine", ["both", "one"], track_hands=True).rows
    assert vars(two_handed_labels(rows)) == {"labels": ["both"], "need_both": ["both"]}
    assert vars(two_handed_labels(rows, ["one"])) == {"labels": ["one"], "need_both": []}

    in_two_sources = pd.concat([rows, rows], ignore_index=True).assign(
        source=lambda own: own["label"], resembles="peace"
    )
    assert not twins(in_two_sources, []) and twins(in_two_sources.assign(partner=b""), [])

    stored = StoredRows(rows[rows["label"] == "both"].head(1), trees.cache_beside(tmp_path / "mine", False))
    plain, mirrored = stored.readings(0)
    assert (plain.shape[:2], mirrored.shape[:2]) == ((3, 2), (2, 2))
    hands = np.array([stored.landmarks(), stored.partners()]).reshape(2, 42)
    assert np.abs(mirrored[..., :42] - hands).mean() < 4
    looks = plain[0, :, 42:]
    assert np.abs(plain[1, :, 42:] - looks).mean() < np.abs(mirrored[0, :, 42:] - looks).mean()


def test_a_united_box_holds_both_hands_of_a_hagrid_photo(tmp_path):
    save_photos(tmp_path / "mine/timeout", "peace", "peace", count=2)
    record = {"labels": ["timeout"] * 2, "bboxes": [[0.2, 0.2, 0.2, 0.5], [0.6, 0.2, 0.2, 0.5]]}
    united = {"united_label": ["timeout"], "united_bbox": [[0.2, 0.2, 0.6, 0.5]]}
    records = {"0": record | united, "1": record | dict.fromkeys(united)}
    (tmp_path / "mine/timeout.json").write_text(json.dumps(records))
    rows = trees.ingested(tmp_path / "mine", ["timeout"], kind="hagrid", track_hands=True).rows
    assert rows["two_handed"].tolist() == (rows["partner"] != b"").tolist() == [True, False]


@pytest.mark.parametrize(("left", "models"), [("peace", ["pose_hand_pair"]), (None, [])])
def test_adding_photos_of_both_hands_adds_a_model_for_them(root, left, models):
    save_photos(root / "mine/cheer", "peace", left)
    result = CliRunner().invoke(main, ["sources", "add", "mine", "mine", "--new", "cheer"])
    assert result.exit_code == 0 and pair_models(root) == models


def test_recording_both_hands_adds_that_model_and_a_take_with_one_is_pointed_out(root):
    def record(*shapes):
        recorder = Recorder(Workspace.find())
        recorder.add("pose", "cheer", "ann", from_arrays(side_by_side(*shapes)), False)
        return [one.text for one in recorder.task("pose").advice if "both hands" in one.text]

    assert not any(record("peace", "peace") for _ in range(3))
    assert pair_models(root) == ["pose_hand_pair"]
    (text,) = record("peace")
    assert "1 of the last 4 takes shows one, as the newest does" in text


@pytest.mark.parametrize(("given", "label"), [("stills", "b"), ("stills", "none"), ("clips", "a")])
def test_only_a_pose_of_the_task_can_be_said_to_take_both_hands(given, label):
    with pytest.raises(ValueError, match="two_handed"):
        Task(input=given, labels=["a"], two_handed=[label])
