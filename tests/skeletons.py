"""Workspaces of landmark tables whose hands have real shapes, under the default gates."""

from importlib import import_module
from unittest.mock import patch

import pandas as pd
from ruamel.yaml import YAML
from trees import KEYPOINT_HEADER, rng_for
from workspaces import edit_params

from gesture_models.features.augment.landmarks import vary_landmarks
from gesture_models.files import read_json, write_atomically
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import STAGES
from gesture_models.sources.listing import SYNTHETIC_MARKER
from gesture_models.synthetic.catalogue import pose_skeletons
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import init_workspace

KNOWN = {"fist": "fist", "open_palm": "open_palm", "peace": "peace", "none": "hanging"}
NEW_POSE = "fingers 1101"


def people(count, prefix="p"):
    return [f"{prefix}{number}" for number in range(count)]


def hands(poses, names, takes=4, seed=""):
    """`poses` gives each label the catalogue's pose that shows it."""
    rows = []
    for label, pose in poses.items():
        for person in names:
            key = f"{seed} {label} {person}"
            for hand in vary_landmarks(pose_skeletons(pose, takes, key), rng_for(key), 5):
                rows.append([label, person, *hand.astype(float).round(1).ravel()])
    return pd.DataFrame(rows, columns=KEYPOINT_HEADER)


def save(root, source, table):
    write_atomically(root / f"data/raw/{source}/hands.csv", table.to_csv(index=False))
    return root / f"data/raw/{source}"


def load(root, source):
    return pd.read_csv(root / f"data/raw/{source}/hands.csv", keep_default_na=False)


def add_source(root, source, table, **keys):
    save(root, source, table)

    def change(params):
        params["sources"][source] = {
            "kind": "keypoints",
            "path": f"data/raw/{source}",
            "task": "pose",
            **keys,
        }
        labels = params["tasks"]["pose"]["labels"]
        labels.extend(sorted(set(table["label"]) - set(labels)))

    edit_params(root, change)


def workspace(root, table, rendered=False):
    init_workspace(root)
    params = {
        "tasks": {"pose": {"input": "stills", "labels": ["none"]}},
        "sources": {},
        "models": {"svm": {"task": "pose", "architecture": "landmark_svm"}},
        "starter": {},
        "tracker": {"max_hands": 2},
    }
    YAML().dump(params, root / "params.yaml")
    add_source(root, "first", table)
    if rendered:
        write_atomically(root / "data/raw/first" / SYNTHETIC_MARKER, "")
    return root


def run_stages(root):
    """As `dvc repro` does, but in this process, which spares every stage its imports."""
    project = Project.of(Workspace.at(root))
    for stage, block in STAGES.items():
        module = import_module(f"gesture_models.pipeline.stages.{stage}")
        # A process that has threads must not fork.
        with patch.object(module, "isolated", lambda name, work, folder: work(), create=True):
            for entry in [[name] for name in getattr(project.params, block)] if block else [[]]:
                module.run(project, *entry)
    return best_verdict(root)


def best_verdict(root):
    return read_json(root / "reports/verdicts/pose.json")["verdicts"][0]
