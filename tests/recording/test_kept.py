import numpy as np
import pytest
from workspaces import landmark_workspace

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.recording.kept import Doubt, KeptInputs
from gesture_models.recording.labelling import label_kept
from gesture_models.vision.decoding import from_arrays
from gesture_models.workspace.project import Project

PICTURE = from_arrays(np.zeros((32, 32, 3), np.uint8))


def keep(store, name, hardness=0.5, seconds=60, task="pose"):
    return store.keep(task, name, PICTURE, Doubt("ok", 0.5, hardness), seconds)


def test_the_hardest_come_first_and_the_expired_are_deleted(tmp_path):
    store = KeptInputs(tmp_path)
    for name, hardness, seconds in (("easy", 0.2, 60), ("hard", 0.9, 60), ("old", 1, 0)):
        keep(store, name, hardness, seconds)
    keep(store, "other", task="signs")
    assert [kept.id for kept in KeptInputs(tmp_path).waiting("pose")] == ["hard", "easy"]
    store.discard([store.find("pose", "data/traffic/pose/easy.jpg")])
    assert sorted(file.name for file in tmp_path.glob("pose/*")) == ["hard.jpg", "hard.json"]


def test_a_labelled_input_joins_a_source_of_its_task(tmp_path):
    workspace = Workspace.at(landmark_workspace(tmp_path / "work"))
    store = KeptInputs.of(workspace)
    kept = keep(store, "first")
    with pytest.raises(GestureError, match="no label 'fsit', only fist, ok, none"):
        label_kept(workspace, kept, "fsit")
    label_kept(workspace, kept, "ok")
    file = label_kept(workspace, keep(store, "first"), "Fist")
    source = Project.of(workspace).params.sources["traffic_pose"]
    assert list(workspace.source_path(source.path).glob("*/*")) == [file]
    assert (file.parent.name, source.task, source.side) == ("fist", "pose", "train")
    assert not list(store.folder.glob("*/*"))
    with pytest.raises(GestureError, match="no longer kept"):
        label_kept(workspace, kept, "ok")
