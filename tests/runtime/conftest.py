import shutil

import pytest
from workspaces import REPOSITORY

from gesture_models import Recognizer
from gesture_models.hands.networks.download import hand_networks
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle

# Both were trained on rendered hands alone, as `make demo` trains them.
STORED = {
    "pose": (REPOSITORY / "tests/released/0.2.1/bundles/landmark_mlp", {"peace": "key:shift+space"}),
    "motion": (REPOSITORY / "tests/released/0.2.1/bundles/track_net", {"swipe_left": "back_10s"}),
}


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    found = {}
    for task, (stored, commands) in STORED.items():
        found[task] = shutil.copytree(stored, tmp_path_factory.mktemp("bundles") / task)
        shutil.copytree(hand_networks(), found[task] / NETWORKS_FOLDER)
        Bundle.open(found[task]).amended(commands=commands)
    return found


@pytest.fixture(scope="session")
def pose(folders):
    return Recognizer.load(folders["pose"])


@pytest.fixture(scope="session")
def motion(folders):
    return Recognizer.load(folders["motion"])
