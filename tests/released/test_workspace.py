"""A workspace that a release left, with two versions in its registry, goes on working.

The archive leaves out the hand networks, which are put back here, and the wheel and plots of each run.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import trees
from workspaces import LABELS, run

from gesture_models import Recognizer
from gesture_models.files import read_json
from gesture_models.forgetting import forget as forgetting
from gesture_models.hands.networks.download import hand_networks
from gesture_models.paths import Workspace
from gesture_models.registry import aliases
from gesture_models.registry.store import task_store
from gesture_models.registry.upkeep.repair import fault_of
from gesture_models.runtime.bundle import Bundle, BundleError
from gesture_models.runtime.replay import ANSWERS_FILE

ARCHIVES = sorted(Path(__file__).parent.glob("*/workspace.tar.xz"))
OTHER_BUNDLE = Path(__file__).parent / "0.2.1/bundles/landmark_mlp"


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.parent.name)
def root(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path, filter="data")
    for spec in list(tmp_path.rglob("bundle.json")):
        shutil.copytree(hand_networks(), spec.parent / "hand_networks", dirs_exist_ok=True)
    run(tmp_path, "git", "init", "--quiet")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tracker_reads_the_probes_as_it_did(root):
    """A change here changes what every stored model is given. It blocks no rollback."""
    with task_store(Workspace.at(root), "pose") as store:
        for version in ("1", "2"):
            recognizer = Recognizer.load(f"pose/{version}")
            with store.artifact(version, "evaluation/probes") as probes:
                for name, recorded in read_json(probes / ANSWERS_FILE).items():
                    assert recognizer.predict(probes / name).scores == pytest.approx(recorded, abs=5e-3)


def test_another_tracker_blocks_no_rollback_but_another_bundle_does(root):
    with task_store(Workspace.at(root), "pose") as store:
        # What a changed tracker looks like: the probes no longer give the landmarks that they did.
        for probe in root.rglob("probes/*.png"):
            trees.picture(probe)
        assert aliases.rollback(store, "").after == "1"

        bundle = store.bundle("2")
        Bundle.write(bundle.folder, bundle.spec, (OTHER_BUNDLE / "model.onnx").read_bytes())
        shutil.rmtree(store.bundle("1").folder)
        with pytest.raises(BundleError, match=r"bundle\.json: damaged"):
            aliases.promote_by_hand(store, "2", "")


def test_its_last_verdicts_are_shown(root):
    assert "champion, version 2" in run(root, "gestures", "stage", "summary").stdout


def test_its_later_version_can_be_rebuilt(root, tmp_path_factory):
    with task_store(Workspace.at(root), "pose") as store, store.artifact("2", "provenance") as files:
        then = pd.read_parquet(files / "pose.parquet")
    trees.keypoints(root / "data/raw/hands/second.csv", LABELS, ["q1"])
    again = tmp_path_factory.mktemp("again")
    run(root, "gestures", "rebuild", "pose/2", again)
    ledger = pd.read_parquet(again / "data/ledgers/pose.parquet")
    assert len(ledger) == len(then) == len(ledger.merge(then))
    assert [file.name for file in (again / "data/raw/hands").iterdir()] == ["first.csv"]


def test_its_registry_can_be_steered_and_its_pipeline_run_on(root):
    assert "version 1 is the champion" in run(root, "gestures", "rollback", "pose").stdout
    assert json.loads(run(root, "gestures", "provenance", "pose/2").stdout)["verdicts"]

    before = pd.read_parquet("data/ledgers/pose.parquet")
    trees.keypoints(root / "data/raw/hands/second.csv", LABELS, ["q1", "q2", "q3"])
    run(root, "dvc", "repro")
    after = pd.read_parquet("data/ledgers/pose.parquet")
    assert len(after) > len(before) == len(before.merge(after))
    assert read_json(root / "reports/verdicts/pose.json")["verdicts"][0]["contest"]["overall"]["samples"]


def test_someone_whom_its_versions_were_only_tested_on_can_be_forgotten(root, monkeypatch):
    monkeypatch.setattr(forgetting, "_train_again", lambda project, lacking: ())
    ledger = pd.read_parquet("data/ledgers/pose.parquet")
    group = ledger["group"][ledger["side"] == "test"].iloc[0]
    outcome = forgetting.forget(Workspace.at(root), group.removeprefix("person/"), (), lambda plan: None)
    assert outcome.unfinished == outcome.to_look_at == []
    assert not [file for file in root.rglob("*.parquet") if group in set(pd.read_parquet(file)["group"])]
    with task_store(Workspace.at(root), "pose") as store:
        assert [fault_of(store, version) for version in ("1", "2")] == [None, None]
