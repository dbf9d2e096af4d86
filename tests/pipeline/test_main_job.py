"""`dvc repro` on rendered hands, and everything that a user then does with the result."""

import json
import shutil
import sys

import numpy as np
import pytest
import trees
from PIL import Image
from workspaces import edit_params, run, stages_run

from gesture_models import Recognizer
from gesture_models.files import read_json
from gesture_models.synthetic.render.poses import render_pose


def shrink(params):
    del params["tasks"]["motion"], params["sources"]["starter_motions"], params["starter"]["motions"]
    params["starter"]["poses"].update(people=7, takes=2)
    params["models"] = {name: params["models"][name] for name in ("hand_fusion", "finger_rules")}
    # Three steps an epoch would leave it unsure enough for a processor's rounding to decide.
    params["models"]["hand_fusion"]["samples_per_epoch"] = 640
    params["models"]["broken"] = {
        "task": "pose",
        "architecture": "pixel_mlp",
        "input": {"channels": "depth", "region": "frame"},
    }


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, with_empty_registry):
    root = tmp_path_factory.mktemp("main") / "my gestés"
    run(root.parent, "gestures", "init", root)
    with_empty_registry(root)
    edit_params(root, shrink)
    (root / "registry/gates.yaml").write_text("pose: {min_recall: 0, max_false_fires: 1}")
    result = run(root, "dvc", "repro")
    edit_params(root, lambda params: params["models"].pop("broken"))
    run(root, "dvc", "repro")
    Image.fromarray(render_pose("peace", seed=5)).save(root / "peace.png")
    return root, result


@pytest.fixture
def root(first_run, monkeypatch):
    monkeypatch.chdir(first_run[0])
    return first_run[0]


def versions(root):
    return [json.loads(line) for line in run(root, "gestures", "models", "--json").stdout.splitlines()]


def test_the_run_ends_with_a_champion_though_one_model_failed(first_run):
    root, result = first_run
    closing = result.stdout[result.stdout.index("gesture-pose (champion: version 1)") :]
    assert "failed: models.broken: no training sample has depth maps" in closing
    assert "Tested on: 0 real samples and 42 rendered (synthetic data)" in closing
    assert not any(word in result.stderr for word in ("Warning", "WARNING", "INFO", "Traceback"))
    assert versions(root)[0]["aliases"] == ["champion"]
    for report in (
        "data/index.html",
        "augmentation.jpg",
        "leaderboard.html",
        "models/hand_fusion/curves.png",
    ):
        assert (root / "reports/pose" / report).stat().st_size


def test_a_second_run_does_nothing(root):
    assert stages_run(run(root, "dvc", "repro")) == []


def test_dvc_shows_metrics_plots_and_params(root):
    assert "test.macro_f1" in run(root, "dvc", "metrics", "show").stdout
    plots = json.loads(run(root, "dvc", "plots", "show", "--json").stdout)
    assert "reports/pose/curves/hand_fusion.json" in plots["data"] and not plots.get("errors")
    assert "starter.poses.people" in run(root, "dvc", "params", "diff").stdout


def test_an_experiment_trains_one_model_and_moves_no_alias_until_it_is_kept(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy")
    run(copy, "git", "add", "-A")
    run(copy, "git", "commit", "-m", "A baseline")
    before = versions(copy)
    tried = run(copy, "dvc", "exp", "run", "-S", "models.hand_fusion.training.learning_rate=0.003")
    assert stages_run(tried) == ["train@hand_fusion", "evaluate@hand_fusion", "register@pose"]
    assert versions(copy) == before
    assert stages_run(run(copy, "dvc", "repro")) == ["register@pose"]
    assert len(versions(copy)) == len(before) + 1


def test_predict_goes_on_past_a_bad_file_and_draws(root, tmp_path):
    result = run(
        root,
        "gestures",
        "predict",
        "pose",
        "params.yaml",
        "./peace.png",
        "--json",
        "--draw",
        tmp_path,
        status=2,
    )
    answer = json.loads(result.stdout)
    assert (answer["path"], answer["label"]) == ("./peace.png", "peace")
    assert np.shape(answer["hands"][0]["landmarks"]) == (21, 2) and np.shape(
        answer["hands"][0]["world_landmarks"]
    ) == (21, 3)
    assert result.stderr == "Error: params.yaml: not a picture or video that can be read\n"
    assert (tmp_path / "peace.labelled.jpg").exists()


def test_an_app_gets_landmarks_on_its_own_picture(root):
    recognizer = Recognizer.load("pose")
    picture = np.asarray(Image.fromarray(render_pose("thumbs_up", seed=5)).resize((1792, 1792)))
    plain, mirrored = recognizer.predict(picture), recognizer.predict(picture[:, ::-1], mirrored=True)
    assert (plain.label, plain.command, mirrored.label) == ("thumbs_up", "volume_up", "thumbs_up")
    assert plain.hands[0].handedness == mirrored.hands[0].handedness == "right"
    assert np.allclose(plain.hands[0].landmarks[:, 0], 1792 - mirrored.hands[0].landmarks[:, 0], atol=10)
    small = recognizer.predict(render_pose("thumbs_up", seed=5))
    assert np.abs(small.hands[0].landmarks * 8 - plain.hands[0].landmarks).mean() < 40
    empty = recognizer.predict(np.zeros((64, 64, 3), np.uint8))
    assert (empty.label, empty.hands) == ("none", [])


def test_an_app_imports_no_part_of_the_platform(root):
    code = "import sys, gesture_models as g\n"
    code += "print(g.Recognizer.load('pose').predict('peace.png').label, *sys.modules)"
    label, *modules = run(root, sys.executable, "-c", code).stdout.split()
    assert label == "peace" and not {"tensorflow", "keras", "dvc", "prefect", "mlflow", "pandas"} & set(
        modules
    )


def test_an_exported_bundle_needs_no_workspace(root, tmp_path):
    run(root, "gestures", "export", "pose", tmp_path / "bundle", "--litert", "--mediapipe")
    assert "\tpeace\t" in run(tmp_path, "gestures", "predict", "bundle", root / "peace.png").stdout
    guide = read_json(tmp_path / "bundle/export.json")
    assert guide["version"] == "1" and all((tmp_path / "bundle" / file).is_file() for file in guide["files"])
    assert list(guide["files"]) == ["model.onnx", "model.tflite", "gesture_recognizer.task"]


def test_looking_inside(root, tmp_path):
    assert (
        "index"
        in run(root, "gestures", "explain", "data/models/pose/finger_rules/bundle", "peace.png").stdout
    )
    layer = run(root, "gestures", "feature-maps", "pose", "peace.png").stdout.split()[1]
    run(
        root,
        "gestures",
        "feature-maps",
        "pose",
        "peace.png",
        "--layer",
        layer,
        "--out",
        tmp_path / "maps.png",
    )
    assert np.asarray(Image.open(tmp_path / "maps.png")).std() > 0


def test_harvesting_keeps_the_frames_where_the_rules_agree(root, tmp_path):
    video = trees.video(
        tmp_path / "take.mp4", [render_pose("peace", seed=5)] * 4 + [render_pose("fist", seed=5)] * 3
    )
    run(root, "gestures", "harvest", video, "peace", "--person", "ann", "--to", tmp_path / "table/peace.csv")
    rows = trees.ingested(tmp_path / "table", ["peace"], kind="keypoints").rows
    assert rows[["label", "person"]].to_numpy().tolist() == [["peace", "ann"]] * 4


def test_leaving_one_person_out(root):
    results = json.loads(run(root, "gestures", "cross-validate", "finger_rules", "--json").stdout)
    assert (
        len(results["folds"]) == 7 and results["all"]["samples"] == 294 and results["all"]["accuracy"] > 0.5
    )


def test_provenance_names_the_commit_params_and_data(root, tmp_path):
    made = json.loads(run(root, "gestures", "provenance", "pose/1", "--save", tmp_path).stdout)
    assert made["git_commit"] == run(root, "git", "rev-parse", "HEAD").stdout.strip()
    assert (
        made["data_fingerprint"]
        == read_json(root / "reports/pose/models/hand_fusion/metrics.json")["data_fingerprint"]
    )
    assert made["params"]["training.epochs"] == "50" and (tmp_path / "dvc.lock").exists()


def test_a_warm_start_out_of_time_is_already_good(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy")
    limits = {"GESTURES_WARM_START": "1", "GESTURES_TRAINING_SECONDS": "0"}
    run(copy, "gestures", "stage", "train", "hand_fusion", **limits)
    (only_epoch,) = read_json(copy / "data/models/pose/hand_fusion/history.json")
    assert only_epoch["val_accuracy"] > 0.6
