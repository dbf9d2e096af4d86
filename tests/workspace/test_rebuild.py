"""A workspace with two versions: its champion is kept in order, and its later version trained again."""

import shutil

import pandas as pd
import pytest
import trees
from sources.test_contract import LAYOUTS
from workspaces import LABELS, edit_params, landmark_workspace, lower_gates, run, stages_run

from gesture_models import Recognizer
from gesture_models.dataset.settings import Source
from gesture_models.files import write_json
from gesture_models.paths import Workspace
from gesture_models.training.shortcuts import record_shortcuts, shortcuts_taken
from gesture_models.workspace.rebuilding.original import moves_no_alias
from gesture_models.workspace.rebuilding.samples import as_read, gather


@pytest.fixture(scope="module")
def origin(tmp_path_factory, with_empty_registry):
    """Version 1 won, version 2 tied with more people and new commands, and version 3 is 1 with those."""
    root = landmark_workspace(tmp_path_factory.mktemp("origin") / "work é")
    with_empty_registry(root)
    lower_gates(root, 0.3)
    run(root, "dvc", "repro")
    trees.keypoints(table := root / "data/raw/hands/second.csv", LABELS, [f"q{index}" for index in range(8)])
    header, first, *rest = table.read_text().splitlines(keepends=True)
    table.write_text("".join([header, first.replace(".", "x"), *rest]))
    edit_params(root, lambda params: params["tasks"]["pose"].update(commands={"ok": "play"}))
    run(root, "dvc", "add", "data/raw/hands")
    run(root, "dvc", "repro")
    return root


def test_a_plain_run_repairs_the_champion_from_dvc(origin, monkeypatch):
    monkeypatch.chdir(origin)
    champion = Recognizer.load("pose").model
    assert (champion.version, champion.bundle.spec.commands) == ("3", {"ok": "play"})
    for version in "13":
        (Recognizer.load(f"pose/{version}").model.bundle.folder / "model.onnx").unlink()
    result = run(origin, "dvc", "repro")
    assert "model.onnx of version 3 from DVC's cache" in result.stderr and stages_run(result) == []
    assert Recognizer.load("pose").version == "3"


def test_a_later_version_comes_out_the_same(origin, tmp_path, with_empty_registry, monkeypatch):
    root, again = shutil.copytree(origin, tmp_path / "copy"), tmp_path / "again"
    hands = root / "data/raw/hands"
    trees.keypoints(hands / "third.csv", ["new"], ["r1"])
    header, *rows = (hands / "first.csv").read_text().splitlines(keepends=True)
    (hands / "first.csv").write_text("".join([header, *sorted(rows)]))
    (hands / "second.csv").unlink()
    (root / ".dvc/cache").rename(tmp_path / "remote")

    lost = run(root, "gestures", "rebuild", "pose/2", again, status=2).stderr
    assert "95 of its samples are gone or changed" in lost and "second.csv#2" in lost and not again.exists()

    run(root, "dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    assert "otherwise" not in run(root, "gestures", "rebuild", "pose/2", again).stderr
    with_empty_registry(again)
    assert "the same data, and the same bundle" in run(again, "dvc", "repro").stderr
    specs = []
    for folder, model in ((root, "pose/2"), (again, "pose")):
        monkeypatch.chdir(folder)
        specs.append(Recognizer.load(model).model.bundle.spec)
    assert specs[0] == specs[1]

    assert not moves_no_alias(Workspace.at(again))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{root}/registry/mlflow.db")
    assert moves_no_alias(Workspace.at(again))


def labelled_by_table(root):
    trees.frames(root / "shots", ["a.jpg", "b, c.jpg"])
    (root / "labels.csv").write_text("file;gesture;user\nshots/b, c.jpg;ok;ann\nshots/a.jpg;fist;bo\n")
    return {"ok": 1, "fist": 1}


def roboflow_export(root):
    for side, marks in (("train", "1,0"), ("valid", "0,1")):
        trees.picture(root / side / f"{side}_jpg.rf.0a1b.jpg")
        (root / side / "_classes.csv").write_text(f"filename,ok,fist\n{side}_jpg.rf.0a1b.jpg,{marks}\n")
    return {"ok": 1, "fist": 1}


@pytest.mark.parametrize(
    ("kind", "build", "clips"),
    [
        *(layout[:3] for layout in LAYOUTS),
        ("folder", labelled_by_table, False),
        ("folder", roboflow_export, False),
    ],
)
def test_every_layout_is_gathered_as_it_was(tmp_path, kind, build, clips):
    root, again = tmp_path / "raw", tmp_path / "again/raw"
    labels, settings = (
        build(root),
        {"kind": kind, "table": "labels.csv" if build is labelled_by_table else None},
    )
    then = trees.ingested(root, labels, clips=clips, **settings).rows
    source = Source(path=".", task="t", **settings)
    trees.picture(root / "cy/fist/added.jpg")

    assert gather("mine", source, clips, then, [root], again, tmp_path / "scratch") == []
    assert len(as_read("mine", source, clips, then, again, tmp_path)) == len(then)
    pd.testing.assert_frame_equal(trees.ingested(again, labels, clips=clips, **settings).rows, then)


def test_a_moved_picture_is_found_and_a_changed_one_is_named(tmp_path):
    root = tmp_path / "raw"
    then = trees.ingested(root, trees.folder_of_stills(root)).rows
    (root / "ann/fist/1.jpg").rename(root / "ann/ok/moved.jpg")
    trees.picture(root / "bo/fist/1.png", "another")
    source = Source(kind="folder", path=".", task="t")
    assert gather("mine", source, False, then, [root], tmp_path / "again", tmp_path / "scratch") == [
        "bo/fist/1.png"
    ]


def test_shortcuts_are_recorded_or_else_inferred(tmp_path):
    write_json(tmp_path / "recipe.json", {"training": {"epochs": 9, "patience": 2}})
    pd.DataFrame({"digest": ["a", "b"]}).to_parquet(tmp_path / "seen.parquet")

    def after(losses, digests):
        write_json(tmp_path / "history.json", [{"loss": loss} for loss in losses])
        return " ".join(shortcuts_taken(tmp_path, digests))

    assert after([3, 1, 2, 2], "ab") == after([], "ab") == ""
    assert "warm-started" in after([3, 1, 2, 2], "a") and "cut short" in after([3, 1, 2], "ab")
    record_shortcuts(tmp_path, True, None)
    assert "warm-started" in after([3], "ab") and "cut short" not in after([3], "ab")
