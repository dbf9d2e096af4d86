import shutil
from itertools import product

import pytest
from click.testing import CliRunner
from serve.footage import photo
from workspaces import REPOSITORY, landmark_workspace

from gesture_models.cli.export import export as command
from gesture_models.files import write_atomically
from gesture_models.hands.networks.download import hand_networks
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import augment, ingest, scan, split, validate
from gesture_models.runtime.bundle import NETWORKS_FOLDER
from gesture_models.sources.listing import SYNTHETIC_MARKER
from gesture_models.training.train import Shortcuts, train
from gesture_models.workspace.project import Project


@pytest.fixture(scope="session")
def export():
    """Runs the command in this process, where TensorFlow starts once. Returns what it said."""

    def run(*arguments):
        result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
        assert result.stdout == f"{arguments[1]}\n"
        return result.stderr

    return run


@pytest.fixture
def released(tmp_path):
    def copy(name):
        folder = shutil.copytree(REPOSITORY / "tests/released/0.2.1/bundles" / name, tmp_path / name)
        shutil.copytree(hand_networks(), folder / NETWORKS_FOLDER)
        return folder

    return copy


@pytest.fixture(scope="session")
def taught():
    """The label of the gesture that `school` learns from 20 pictures."""
    return "cornes é🤘"


@pytest.fixture(scope="session")
def school(tmp_path_factory, taught):
    """A workspace with three poses and a taught one, and the bundle of its SVM."""
    known = ["fist", "open_palm", "peace"]
    folder = {"kind": "folder", "task": "pose"}
    root = landmark_workspace(
        tmp_path_factory.mktemp("school") / "work",
        tasks={"pose": {"input": "stills", "labels": [*known, taught]}},
        sources={
            "drawn": folder | {"path": "data/drawn", "pattern": "{person}/{label}/*"},
            "mine": folder | {"path": "data/mine"},
        },
    )
    write_atomically(root / "data/drawn" / SYNTHETIC_MARKER, "")
    for person, label in product(range(14), known):
        write_atomically(root / f"data/drawn/p{person}/{label}/0.jpg", photo(label, 10 + person))
    for take in range(20):
        write_atomically(root / f"data/mine/{taught}/{take}.jpg", photo("rock", 30 + take))
    project = Project.of(Workspace.at(root))
    scan.run(project)
    for source in project.params.sources:
        ingest.run(project, source)
    for stage in (validate, split, augment):
        stage.run(project, "pose")
    recipe = project.params.models["svm"]
    return root, train("svm", recipe, project.task_data("pose"), root / "svm", Shortcuts())
