import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from gesture_models.paths import Workspace
from gesture_models.registry.store import open_registry

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# Tests must never reach the developer's own servers.
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI", "PREFECT_API_URL", "PREFECT_PROFILE"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def own_prefect_home(tmp_path_factory):
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def with_empty_registry(tmp_path_factory):
    """Copying an empty store saves each test the seconds that MLflow takes to make one."""
    template = Workspace.at(tmp_path_factory.mktemp("registry"))
    with open_registry(template):
        pass

    def install(root):
        (root / "registry").mkdir(parents=True, exist_ok=True)
        shutil.copy(template.registry / "mlflow.db", root / "registry")
        return Workspace.at(root)

    return install
