"""Small real workspaces, driven through the commands that users type."""

import os
import subprocess
import sysconfig
from pathlib import Path

import trees
from ruamel.yaml import YAML

from gesture_models.workspace.scaffold import init_workspace

REPOSITORY = Path(__file__).parents[1]
LABELS = ["fist", "ok", "none"]


def environment(**variables):
    return {
        **os.environ,
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        **variables,
    }


def run(root, *command, status=0, **variables):
    result = subprocess.run(
        list(map(str, command)), cwd=root, env=environment(**variables), capture_output=True, text=True
    )
    assert (result.returncode == status) if status is not None else result.returncode, (
        result.stdout + result.stderr
    )
    return result


def stages_run(result):
    """The stages of a `dvc repro` that did work, apart from those that always run."""
    names = [line.split("'")[1] for line in result.stdout.splitlines() if line.startswith("Running stage")]
    return [name for name in names if name not in ("stamp", "scan", "summary")]


def edit_params(root, change):
    yaml = YAML()
    params = yaml.load(root / "params.yaml")
    change(params)
    yaml.dump(params, root / "params.yaml")


def shrink_default_params(params):
    """The default params, with every stage still to run."""
    params["starter"]["poses"].update(people=7, takes=2)
    params["starter"]["motions"].update(people=7, takes=1)
    params["models"] = {name: params["models"][name] for name in ("hand_fusion", "deep_cnn", "track_net")}
    params["models"]["track_net"]["samples_per_epoch"] = 450


def lower_gates(root, min_macro_f1):
    """So that models trained on next to nothing can pass."""
    floors = f"min_macro_f1: {min_macro_f1}, min_recall: 0, max_false_fires: 1"
    (root / "registry/gates.yaml").write_text(f"default: {{{floors}}}")


def landmark_workspace(root, **blocks):
    """The quickest whole pipeline: a landmark table and a model that needs no TensorFlow."""
    init_workspace(root)
    trees.keypoints(root / "data/raw/hands/first.csv", LABELS, [f"p{index}" for index in range(12)])
    params = {
        "tasks": {"pose": {"input": "stills", "labels": LABELS}},
        "sources": {"hands": {"kind": "keypoints", "path": "data/raw/hands", "task": "pose"}},
        "models": {"svm": {"task": "pose", "architecture": "landmark_svm"}},
        "starter": {},
        "tracker": {"max_hands": 2},
        "flows": {"retry_seconds": 0},
    }
    YAML().dump(params | blocks, root / "params.yaml")
    return root
