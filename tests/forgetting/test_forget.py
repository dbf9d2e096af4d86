import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from filelock import FileLock
from traces import traces
from workspaces import run

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.files import file_digest, read_json
from gesture_models.forgetting import forget as forgetting
from gesture_models.forgotten import Forgotten
from gesture_models.paths import Workspace
from gesture_models.registry.history import hide_listed_moves, history
from gesture_models.registry.store import task_store

NAME = "Żofia"


def gestures(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def digests(folder):
    return {file: file_digest(file) for file in folder.rglob("*") if file.is_file()}


def her_hands(root):
    """As manifests, the cache and tables store them, and her pictures."""
    rows = pd.read_parquet(root / "data/splits/pose.parquet")
    hers = rows[rows["person"] == NAME.lower()]
    needles = [hand[:32] for hand in hers["landmarks"]]
    for hand in hers["landmarks"][hers["form"] == "file"]:
        needles.append(str(np.frombuffer(hand, np.float32)[:2].tolist()).encode())
    for table in (root / "data/raw/hands/second.csv", root.parent / "outside/table/more.csv"):
        cells = (line.split(",", 2) for line in table.read_text().splitlines())
        needles += [points[:60].encode() for _, person, points in cells if person.lower() == NAME.lower()]
    pictures = [file for file in root.parent.rglob("*.jpg") if NAME.lower() in str(file).lower()]
    return needles + [file.read_bytes()[-2000:-1900] for file in pictures]


def test_nothing_of_her_is_left_and_apps_got_answers_throughout(root):
    needles, outside = her_hands(root), digests(root.parent / "outside")
    old_model = (root / "data/models/pose/svm/bundle/model.onnx").read_bytes()
    needles.append(old_model[len(old_model) // 2 :][:200])
    sheet = (root / "reports/pose/augmentation.jpg").read_bytes()
    # Each kind of needle is found beforehand, where it should be.
    places = {"/".join(file.split("/")[:2]) for file in traces(root, "nobody at all", needles)}
    assert places >= {
        ".dvc/cache",
        "data/cache",
        "data/raw",
        "data/trash",
        "data/splits",
        "registry/artifacts",
    }
    ledger, table = pd.read_parquet("data/ledgers/pose.parquet"), root / "data/raw/hands/second.csv"
    others_lines = [line for line in table.read_text().splitlines() if f",{NAME}," not in line]

    picture, answers, over = root.parent / "outside/photos/q3/fist/1.jpg", [], threading.Event()
    follower, idle = Recognizer.load("pose", follow=True, every=0.5), Recognizer.load("pose")

    def ask():
        while not over.wait(1):
            try:
                answers.extend(app.predict(picture).version for app in (follower, Recognizer.load("pose")))
            except Exception as error:
                answers.append(error)

    (asking := threading.Thread(target=ask)).start()
    try:
        shown = run(root, "gestures", "forget", NAME, "--yes").stdout
    finally:
        over.set()
        asking.join()

    assert traces(root, NAME, needles) == []
    assert sheet not in [
        file.read_bytes() for file in root.rglob("*") if file.is_file() and file.stat().st_size == len(sheet)
    ]
    assert set(answers) == {"1", "2"} and follower.version == "2" and idle.predict(picture).version == "1"
    assert "3 files of theirs in" in shown and "more.csv" in shown and "Git's history" in shown

    assert digests(root.parent / "outside") == outside
    assert table.read_text().splitlines() == others_lines
    key = ["source", "digest", "person", "side"]
    assert sorted(pd.read_parquet("data/ledgers/pose.parquet")[key].to_numpy().tolist()) == sorted(
        ledger[ledger["person"] != NAME.lower()][key].to_numpy().tolist()
    )
    assert len([*root.glob("data/*/recorded_pose/q4/*/*.jpg")]) == 2
    assert (
        "up to date" in run(root, "dvc", "status", "data/raw/hands.dvc", "data/raw/recorded_pose.dvc").stdout
    )

    assert "was retired" in gestures("promote", "pose/1", status=2)
    assert "no previous champion" in gestures("rollback", "pose", status=2)
    assert "Nothing of theirs is left" in gestures("forget", NAME.upper())


def test_without_yes_or_with_an_unknown_name_nothing_changes(root):
    gestures("models")
    before = digests(root)
    shown = gestures("forget", "żofia")
    assert "gesture-pose/1 @champion" in shown and "data/trash/recorded_pose" in shown and "--source" in shown
    assert "nearest names are żofia" in gestures("forget", "Żofi", "--yes", status=2)
    with FileLock(Workspace.at(root).flow_lock):
        assert "A flow is running" in gestures("forget", NAME, "--yes", status=75)
    changed = digests(root).items() ^ before.items()
    assert not [file for file, _ in changed if ".dvc/tmp" not in str(file)]


def test_after_a_kill_it_can_be_run_again(root, monkeypatch):
    needles = her_hands(root)
    monkeypatch.setattr(forgetting, "_train_again", lambda project, lacking: ())

    def killed(plan):
        for change in plan.changes[: len(plan.changes) * 2 // 3]:
            change.make()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        forgetting.forget(Workspace.at(root), NAME, (), killed)
    assert "gesture-pose@champion is retired and still answers" in gestures("forget", NAME, "--yes", status=2)
    assert traces(root, NAME, needles) == [] and Recognizer.load("pose").version == "1"


def test_one_source_can_be_named_and_someone_let_in_again(root, monkeypatch):
    monkeypatch.setattr(forgetting, "_train_again", lambda project, lacking: ())
    table = (root / "data/raw/hands/second.csv").read_bytes()
    gestures("forget", NAME, "--source", "recorded_pose", "--yes", status=2)
    assert (root / "data/raw/hands/second.csv").read_bytes() == table and not [*root.glob(f"data/*/*/{NAME}")]
    ledger = pd.read_parquet("data/ledgers/pose.parquet")
    assert set(ledger["source"][ledger["person"] == NAME.lower()]) == {"hands", "more", "photos"}
    forgotten = Forgotten.load(root / "forgotten.jsonl")
    assert forgotten.has("recorded_pose", NAME) and not forgotten.has("hands", NAME)

    gestures("forget", NAME, "--source", "recorded_pose", "--undo")
    assert not Forgotten.load(root / "forgotten.jsonl")
    assert "not among the forgotten" in gestures("forget", NAME, "--undo", status=2)


def test_mlflows_pages_have_a_runs_data_and_duration_and_no_history_above_the_versions(root):
    with closing(sqlite3.connect("registry/mlflow.db")) as database, database:
        database.execute("UPDATE registered_model_tags SET key = replace(key, 'mlflow.gestures.', '')")
    with task_store(Workspace.at(root), "pose") as store:
        (logged,) = store.runs()
        sides = pd.read_parquet("data/splits/pose.parquet")["side"].value_counts()
        assert {
            one.dataset.name: json.loads(one.dataset.profile)["num_rows"]
            for one in logged.inputs.dataset_inputs
        } == {f"pose-{side}": count for side, count in sides.items()}
        took = sum(
            read_json(root / one / "timing.json")["seconds"]
            for one in ("data/models/pose/svm", "reports/pose/models/svm")
        )
        assert logged.info.end_time - logged.info.start_time == round(took * 1000) > 0
        experiment = store.client.get_experiment(store.experiment_id)
        assert experiment.tags["mlflow.experimentKind"] == "custom_model_development"

        moves = history(store)
        hide_listed_moves(store)
        assert len(moves) == 1 and history(store) == moves
        assert all(key.startswith("mlflow.") for key in store.model().tags)
