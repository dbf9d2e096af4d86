import json
import shutil
import subprocess
import sys
from subprocess import PIPE

import pytest
import trees
from filelock import FileLock
from servers import free_port
from workspaces import LABELS, edit_params, landmark_workspace, run, stages_run

from gesture_models import Recognizer
from gesture_models.files import read_json

# One process for several runs, since each would otherwise start a Prefect server of its own.
SESSION = """
import json, sys
sys.path.insert(0, "flows")
from retrain import retrain
from prefect.artifacts import Artifact
for arguments in map(json.loads, sys.stdin):
    state = retrain(**arguments, return_state=True)
    artifacts = [key for key in ("pose-data-report", "pose-verdicts") if Artifact.get(key)]
    print(json.dumps([state.result() if state.is_completed() else state.message, artifacts]), flush=True)
"""


@pytest.fixture(scope="module")
def flowed(tmp_path_factory, with_empty_registry):
    root = landmark_workspace(tmp_path_factory.mktemp("flows") / "work")
    with_empty_registry(root)
    with subprocess.Popen(
        [sys.executable, "-c", SESSION], cwd=root, stdin=PIPE, stdout=PIPE, text=True
    ) as session:

        def retrain(folder, **arguments):
            print(json.dumps({"workspace": str(folder), **arguments}), file=session.stdin, flush=True)
            return json.loads(session.stdout.readline())

        yield root, retrain, retrain(root)


@pytest.fixture
def copy(flowed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(flowed[0], tmp_path / "copy"))
    return tmp_path / "copy"


def test_retrain_does_the_whole_job_and_leaves_nothing_stale(flowed, copy):
    root, retrain, (worked, artifacts) = flowed
    assert [stage.partition("@")[0] for stage in worked] == [
        "ingest",
        "validate",
        "split",
        "augment",
        "train",
        "evaluate",
        "register",
    ]
    assert artifacts == ["pose-data-report", "pose-verdicts"]
    assert Recognizer.load("pose").version == "1" and (root / "data/raw/hands.dvc").exists()
    assert stages_run(run(root, "dvc", "repro")) == []
    assert retrain(root)[0] == []


def test_runs_never_overlap(flowed, copy):
    trees.keypoints(copy / "data/raw/hands/more.csv", LABELS, ["new"])
    with FileLock(copy / ".dvc/tmp/flow.lock"):
        assert flowed[1](copy)[0] == []


def test_a_limited_run_trains_only_its_candidates_and_adds_a_gesture(flowed, copy):
    def change(params):
        params["models"]["other"] = {"task": "pose", "architecture": "finger_rules"}
        params["tasks"]["pose"]["labels"].append("=1+1")

    edit_params(copy, change)
    trees.keypoints(copy / "data/raw/hands/more.csv", ["=1+1"], [f"p{index}" for index in range(12)])
    worked, _ = flowed[1](copy, candidates=["svm"], budget_minutes=5)
    assert "train@svm" in worked and "train@other" not in worked
    assert "=1+1" in Recognizer.load("pose").labels


def test_bad_data_stops_the_run_before_training_with_no_retry(flowed, copy):
    with (copy / "data/raw/hands/first.csv").open("a") as table:
        table.write("fist,p0,oops\n" * 30)
    trained = (copy / "data/models/pose/svm/bundle/bundle.json").stat().st_mtime_ns
    message, _ = flowed[1](copy)
    assert "GestureError" in message and "sources.hands.checks.max_unreadable is 0.05" in message
    assert len(read_json(copy / "reports/pose/data/flagged.json")) == 30
    assert (copy / "data/models/pose/svm/bundle/bundle.json").stat().st_mtime_ns == trained


def test_an_emptied_registry_is_filled_again_without_training(copy, with_empty_registry):
    shutil.rmtree(copy / "registry/artifacts")
    with_empty_registry(copy)
    assert stages_run(run(copy, "dvc", "repro")) == ["register@pose"]
    assert Recognizer.load("pose").version == "1"


def test_lock_files_cut_by_a_kill_are_set_aside_and_nothing_is_retrained(flowed, copy):
    (copy / "dvc.lock").write_text((copy / "dvc.lock").read_text()[:300] + "\n  : [")
    (copy / ".dvc/tmp/rwlock").write_text('{"read": ')
    run(copy, "gestures", "repair")
    assert "train@svm" not in stages_run(run(copy, "dvc", "repro"))
    assert len(run(copy, "gestures", "models", "--json").stdout.splitlines()) == 1


def test_a_lost_registry_is_retried(copy):
    edit_params(copy, lambda params: params["flows"].update(retries=1))
    nobody_home = {
        "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    }
    result = run(copy, sys.executable, "flows/register.py", status=75, **nobody_home)
    assert (
        "Retry 1/1" in result.stderr and "connection was refused" in result.stderr.rpartition("\nError: ")[2]
    )
    assert "Traceback" not in result.stderr
    assert Recognizer.load("pose").version == "1"
