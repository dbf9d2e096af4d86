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


def test_importing_the_package_leaves_logging_and_warnings_alone(tmp_path):
    script = """
import logging, os, warnings
import cv2, numpy, onnxruntime, PIL.Image, pydantic
def state():
    levels = {name: value for name, value in os.environ.items() if "LOG" in name}
    return list(warnings.filters), logging.root.level, list(logging.root.handlers), levels
before = state()
from gesture_models import Recognizer
import gesture_models.vision.feeds
assert state() == before
"""
    quiet = ("-u", "MLFLOW_LOGGING_LEVEL", "-u", "OPENCV_LOG_LEVEL")
    assert run(tmp_path, "env", *quiet, sys.executable, "-c", script).stderr == ""
