import sys

import pytest
from workspaces import run

from gesture_models.pipeline.stages import STAGES

TABLES, PICTURES = {"numpy", "pandas"}, {"numpy", "cv2"}
MAY_IMPORT = {
    "ingest": TABLES | PICTURES,
    "validate": TABLES | PICTURES | {"great_expectations", "scipy"},
    "split": TABLES | PICTURES | {"great_expectations", "scipy"},
    "augment": TABLES | PICTURES,
    "register": TABLES | PICTURES | {"mlflow", "fastapi", "onnxruntime", "scipy"},
}
HEAVY = {"albumentations", "dvc", "fastapi", "matplotlib", "networkx", "onnx", "prefect", "tensorflow"}.union(
    *MAY_IMPORT.values()
)


def imported(module, folder):
    return HEAVY & set(
        run(folder, sys.executable, "-c", f"import sys, {module}; print(*sys.modules)").stdout.split()
    )


def test_help_imports_nothing_heavy(tmp_path):
    assert imported("gesture_models.cli.main", tmp_path) == set()


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_what_it_uses(stage, tmp_path):
    assert imported(f"gesture_models.pipeline.stages.{stage}", tmp_path) <= MAY_IMPORT.get(stage, set())
