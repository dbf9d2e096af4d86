"""The path that a new user takes with their own data, under the default gates."""

import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from skeletons import KNOWN, NEW_POSE, add_source, hands, people, run_stages, workspace
from workspaces import edit_params

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.errors import GestureError
from gesture_models.synthetic.catalogue import pose_skeletons


@pytest.fixture(scope="module")
def demo(tmp_path_factory, with_empty_registry):
    """Rendered hands alone. Some of its `none` is an L, as in the starter data."""
    table = hands(KNOWN | {"ell": "ell"}, people(20, "rendered"), takes=5).replace({"label": {"ell": "none"}})
    root = workspace(tmp_path_factory.mktemp("demo") / "work", table, rendered=True)
    with_empty_registry(root)
    assert run_stages(root)["promoted"]
    return root


@pytest.fixture
def root(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "work"))
    return tmp_path / "work"


def twenty(poses, person=""):
    return hands(poses, [person], takes=20)


def share_answered(pose, label):
    classifier = Recognizer.load("pose").model.classifier
    # A table gives no handedness, and an app always does.
    scores = classifier.run(
        np.float32(np.c_[pose_skeletons(pose, 50, "unseen").reshape(50, -1), [-1, 1] * 25])
    )
    return sum(classifier.decide(row).label == label for row in scores) / 50


@pytest.mark.parametrize("pose", [NEW_POSE, "ell"])
def test_a_new_gesture_is_judged_by_folds_and_the_others_by_their_renders(root, pose, capsys):
    add_source(root, "mine", twenty({"new": pose}))
    verdict = run_stages(root)
    tested = verdict["metrics"]["test"]["by_label"]
    assert verdict["promoted"] and share_answered(pose, "new") >= 0.9
    assert (tested["new"]["real"], tested["new"]["rendered"]) == (20, 0) and tested["new"]["by_folds"] >= 14
    assert all(tested[label]["rendered"] >= 15 for label in KNOWN)
    assert "0 real samples and" in verdict["reasons"][0]

    printed = capsys.readouterr().out + CliRunner().invoke(main, ["models", "--json"]).stdout
    assert printed.count("20 real samples") >= 3 and "tested on renders alone: “none”, “fist”" in printed


def test_a_gesture_that_one_of_several_people_shows_is_tested_all_the_same(root):
    add_source(root, "mine", twenty({"new": NEW_POSE}, "ann"), people={"ann": "train"})
    test = run_stages(root)["metrics"]["test"]
    assert test["by_label"]["new"]["by_folds"] == 20 and "people may be in training too" in test["note"]

    add_source(root, "more", twenty({"newer": "call"}))
    assert run_stages(root)["promoted"], "the champion's own folds stand in for what it has learned"


def test_a_gain_on_a_small_source_shows_by_folds(tmp_path, with_empty_registry):
    root = workspace(tmp_path / "work", hands(KNOWN, people(30)))
    with_empty_registry(root)
    assert not run_stages(root)["metrics"]["test"]["by_folds"]
    add_source(root, "mine", hands({"fist": "fist sideways"}, people(10, "q"), takes=3))
    assert run_stages(root)["promoted"]


def test_what_was_not_tested_has_not_passed(root):
    add_source(root, "mine", twenty({"new": NEW_POSE}), side="train")
    edit_params(root, lambda params: params["tasks"]["pose"].update(split={"folds": 0}))
    verdict = run_stages(root)
    assert verdict["outcome"] == "refused" and "too few test samples of new (0)" in verdict["reasons"][0]


@pytest.mark.parametrize(
    ("poses", "maps"),
    [
        ({"two": "peace"}, "--map two=peace"),
        ({"fist": "open_palm", "open_palm": "fist"}, "--map fist=open_palm --map open_palm=fist"),
        ({"none": "fist"}, "--map none=fist"),
    ],
)
def test_a_known_pose_under_another_name_stops_with_the_command_that_merges_them(root, poses, maps):
    add_source(root, "mine", twenty(poses))
    with pytest.raises(GestureError, match=f"(?s)stopped before training.*{maps}") as stop:
        run_stages(root)
    command = str(stop.value).partition("If they are the same: gestures ")[2].splitlines()[0]
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    assert set(run_stages(root)["metrics"]["labels"]) == set(KNOWN)


def test_a_twin_that_its_own_source_shows_beside_the_original_is_put_to_the_test(root):
    add_source(root, "mine", twenty({"two": "peace", "peace": "peace"}))
    verdict = run_stages(root)
    assert verdict["outcome"] == "refused" and "recall is under 70%" in " ".join(verdict["reasons"])


def test_labels_can_be_declared_distinct(root):
    add_source(root, "mine", twenty({"two": "peace"}))
    edit_params(root, lambda params: params["tasks"]["pose"].update(distinct=[["peace", "two"]]))
    assert "two" in run_stages(root)["metrics"]["labels"]


@pytest.mark.parametrize("own_none", [{}, {"none": "hanging"}])
def test_a_task_of_a_few_poses_passes_over_the_others(tmp_path, monkeypatch, with_empty_registry, own_none):
    poses = {"good": "thumbs_up", "next": "point sideways", "hello": "open_palm"} | own_none
    misread = hands({"good": "thumbs_down"}, [""], takes=1)
    monkeypatch.chdir(root := workspace(tmp_path / "work", pd.concat([misread, twenty(poses)])))
    with_empty_registry(root)
    verdict = run_stages(root)
    assert verdict["promoted"] and verdict["metrics"]["test"]["by_label"]["none"]["rendered"] > 50
    assert share_answered("thumbs_up", "good") >= 0.9
    assert min(share_answered(pose, "none") for pose in ("thumbs_down", "fist", "peace")) >= 0.9
    assert '"next": null' in (root / "data/augmentation/pose.json").read_text(), "its mirror image is unknown"


def test_false_fires_that_were_not_measured_do_not_pass(tmp_path, with_empty_registry):
    root = workspace(tmp_path / "work", twenty({"good": "thumbs_up", "hello": "open_palm"}))
    with_empty_registry(root)
    edit_params(root, lambda params: params["tasks"]["pose"].update(supply_negatives=False))
    assert "false fires cannot be measured" in run_stages(root)["reasons"][0]
