import shutil

import pytest
import trees
from PIL import Image
from workspaces import LABELS, edit_params, landmark_workspace, lower_gates, run

from gesture_models.paths import Workspace
from gesture_models.recording.recorder import Recorder
from gesture_models.registry.forgetting import retirement
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.vision.decoding import from_arrays


@pytest.fixture(scope="session")
def trained(tmp_path_factory, with_empty_registry):
    """Żofia is in a table, a folder and the trash here, and in a table and a folder outside."""
    home = tmp_path_factory.mktemp("home")
    root, seeds = landmark_workspace(home / "work"), iter(range(100))
    with_empty_registry(root)
    lower_gates(root, 0.1)
    trees.keypoints(root / "data/raw/hands/second.csv", LABELS, ["Żofia", "Żofiana"])
    trees.keypoints(home / "outside/table/more.csv", LABELS, ["q1", "żofia", "q2"])
    for person in ("ŻOFIA", "q3"):
        for label in ("fist", "ok"):
            (folder := home / "outside/photos" / person / label).mkdir(parents=True)
            Image.fromarray(render_pose(label, next(seeds))).save(folder / "1.jpg")
    (home / "outside/photos/ŻOFIA/consent.txt").write_text("signed")

    def add_sources(params):
        photos = {"kind": "folder", "pattern": "{person}/{label}/*", "people": {"Żofia": "train"}}
        params["sources"]["photos"] = photos | {"path": "../outside/photos", "task": "pose"}
        params["sources"]["more"] = {"kind": "keypoints", "path": "../outside/table", "task": "pose"}
        params["tasks"]["pose"].update(supply_negatives=False, split={"folds": 0})

    edit_params(root, add_sources)
    recorder = Recorder(Workspace.at(root))
    for person in ("Żofia", "q4"):
        for label in ("fist", "ok"):
            last = recorder.add("pose", label, person, from_arrays(render_pose(label, next(seeds))), False)
        recorder.remove("pose", last.id)
    run(root, "dvc", "add", "data/raw/hands", "data/raw/recorded_pose")
    run(root, "dvc", "repro", "register@pose")
    return home


@pytest.fixture
def root(trained, tmp_path, monkeypatch):
    root = shutil.copytree(trained, tmp_path / "home") / "work"
    monkeypatch.chdir(root)
    monkeypatch.setattr(retirement, "SECONDS_TO_LET_GO", 0)
    return root
