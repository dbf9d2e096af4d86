import shutil

import pytest
from servers import gestures_serve
from workspaces import REPOSITORY, landmark_workspace

from gesture_models.extras import EXTRA_MODULES
from gesture_models.hands.networks.download import hand_networks
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle
from gesture_models.settings import read_yaml


@pytest.fixture(scope="session")
def bundles(tmp_path_factory):
    """The released pose and motion bundles, with the default commands."""
    tasks, found = read_yaml(REPOSITORY / "params.yaml")["tasks"], {}
    for stored in (
        REPOSITORY / "tests/released/0.2.1/bundles" / name for name in ("landmark_mlp", "track_net")
    ):
        folder = shutil.copytree(stored, tmp_path_factory.mktemp("bundles") / stored.name)
        shutil.copytree(hand_networks(), folder / NETWORKS_FOLDER)
        bundle = Bundle.open(folder)
        found[bundle.spec.task] = bundle.amended(commands=tasks[bundle.spec.task]["commands"]).folder
    return found


@pytest.fixture(scope="session")
def service(bundles, tmp_path_factory):
    """Run in a workspace, by a Python that cannot import what only the platform extra installs."""
    site = tmp_path_factory.mktemp("base-install")
    blocked = EXTRA_MODULES["platform"].split()
    (site / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({blocked}))\n")
    root = landmark_workspace(tmp_path_factory.mktemp("service") / "work")
    limits = ("--max-upload-mb", 1, "--max-uploads", 4, "--max-streams", 3)
    with gestures_serve(root, *bundles.values(), *limits, PYTHONPATH=f"{site}:{REPOSITORY}") as process:
        yield process
        assert "Traceback" not in process.log.read_text()


@pytest.fixture(scope="module")
def studio(bundles, tmp_path_factory):
    """A service that can record, in a workspace that has never been run."""
    root = landmark_workspace(tmp_path_factory.mktemp("studio") / "work")
    with gestures_serve(root, *bundles.values()) as process:
        process.root = root
        yield process
