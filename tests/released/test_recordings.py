"""Recordings that a release wrote, of rendered hands, can still be listed, deleted and brought back."""

import shutil
from pathlib import Path

import pytest

from gesture_models.paths import Workspace
from gesture_models.recording.recorder import Recorder
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import init_workspace

RECORDINGS = sorted(Path(__file__).parent.glob("*/recordings"))


@pytest.mark.parametrize("stored", RECORDINGS, ids=lambda path: path.parent.name)
def test_a_released_recording_keeps_its_label_and_person(stored, tmp_path):
    init_workspace(tmp_path)
    shutil.copytree(stored, tmp_path / "data/raw")
    recorder = Recorder(Workspace.at(tmp_path))
    [found] = recorder.task("pose").recordings
    assert (found.label, found.person, found.mirrored) == ("<b> horns", "p1", False)
    recorder.remove("pose", found.id)
    assert recorder.restore("pose", found.id) == found
    assert load_params(tmp_path / "params.yaml").sources["recorded_pose"].labels == {
        "%3Cb%3E horns": "<b> horns"
    }
