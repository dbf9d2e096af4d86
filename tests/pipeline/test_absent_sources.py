"""A source with no files: deleted, on a drive that is not mounted, or never on this machine."""

import os
import shutil

import pytest
import trees
from workspaces import edit_params, landmark_workspace

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import scan
from gesture_models.workspace.project import Project


def listed(root, source, **settings):
    landmark_workspace(root)
    trees.keypoints(source / "first.csv", ["ok"], ["ann"])
    edit_params(root, lambda params: params["sources"]["hands"].update(path=str(source), **settings))
    project = Project.of(Workspace.at(root))
    scan.run(project)
    return project, project.workspace.listing("hands").read_bytes()


@pytest.mark.parametrize("immutable", [False, True])
@pytest.mark.parametrize("left", [None, "", ".DS_Store"])
def test_a_deleted_source_stops_the_run_and_keeps_its_listing(tmp_path, left, immutable):
    project, listing = listed(tmp_path / "work", source := tmp_path / "hands", immutable=immutable)
    shutil.rmtree(source)
    if left is not None:
        (source / left).mkdir(parents=True)
    with pytest.raises(GestureError, match=f"the files of {source} are gone.*remove sources.hands"):
        scan.run(project)
    assert project.workspace.listing("hands").read_bytes() == listing


def test_a_drive_that_is_not_mounted_loses_nothing(tmp_path, monkeypatch, capsys):
    drive, is_mount = tmp_path / "drive", os.path.ismount
    # Mounting needs root.
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: str(path) == str(drive) or is_mount(path))
        project, listing = listed(tmp_path / "work", drive / "hands")
        shutil.rmtree(drive / "hands")
        with pytest.raises(GestureError, match="are gone"):
            scan.run(project)
    scan.run(project)
    assert f"{drive} is not mounted, so its last listing stands" in capsys.readouterr().err
    assert project.workspace.listing("hands").read_bytes() == listing


def test_a_clone_that_never_had_the_source_keeps_the_pulled_listing(tmp_path, capsys):
    project, _ = listed(tmp_path / "work", tmp_path / "hands")
    shutil.rmtree(tmp_path / "hands")
    shutil.rmtree(project.workspace.cache)
    scan.run(project)
    assert "is not on this machine" in capsys.readouterr().err
