import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dvc.repo import Repo
from skeletons import load, run_stages, save

from gesture_models.files import read_json
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import ingest, scan, split, stamp, validate
from gesture_models.recording.kept import Doubt, KeptInputs
from gesture_models.vision.decoding import from_arrays
from gesture_models.workspace.project import Project


def listed(gestures, *options):
    lines = gestures("review", "pose", "--json", *options).stdout.splitlines()
    return {Path(one["path"]).name: one for one in map(json.loads, lines)}


def split_again(root):
    project = Project.of(Workspace.at(root))
    scan.run(project)
    ingest.run(project, "first")
    validate.run(project, "pose")
    split.run(project, "pose")
    return pd.read_parquet(root / "data/splits/pose.parquet").query("source == 'first'").set_index("path")


def test_planted_errors_come_first_and_the_data_report_counts_them(root, truth, gestures):
    found = listed(gestures)
    assert {name: one["suggested"] for name, one in found.items()} == truth
    assert {one["side"] for one in found.values()} == {"train", "val", "test"}
    report = read_json(root / "reports/pose/data/summary.json")
    assert report["tables"]["Labels in review"]["first"]["suspects"] == len(truth)
    assert "5 of 192 labels judged are suspect" in " ".join(report["findings"])
    assert all(name in (root / "reports/pose/data/index.html").read_text() for name in truth)

    scores = [one["score"] for one in listed(gestures, "--all").values()]
    assert len(scores) == 192 and scores == sorted(scores, reverse=True)
    assert "5 suspect labels" in gestures("review", "pose").stdout
    assert (root / "reports/pose/review.html").read_text().count("data:image/jpeg") == 5


def test_decisions_mend_the_run_move_nobody_and_are_rebuilt(root, truth, gestures, tmp_path):
    raw = (root / "data/raw/first/hands.csv").read_bytes()
    ledger, found = pd.read_parquet("data/ledgers/pose.parquet"), listed(gestures)
    excluded, confirmed, *mended = truth
    relabelling = [
        word for name in mended for word in ("--relabel", found[name]["path"], truth[name].upper())
    ]
    gestures(
        "review", "pose", "--exclude", found[excluded]["id"], "--confirm", f"first/{confirmed}", *relabelling
    )
    # It must not fall back to its source's label.
    gestures("review", "pose", "--confirm", found[mended[0]]["id"])
    assert not listed(gestures)
    actions = {name: one["decision"] for name, one in listed(gestures, "--decided").items()}
    assert actions == {excluded: "exclude", confirmed: "confirm"} | dict.fromkeys(mended, "relabel")
    assert "hands.csv" not in (root / "decisions/pose.jsonl").read_text()

    verdict = run_stages(root)
    rows = pd.read_parquet("data/splits/pose.parquet").set_index("path")
    assert rows["label"][mended].tolist() == [truth[name] for name in mended]
    assert (rows["problem"][excluded], rows["side"][excluded]) == ("was excluded in review", "")
    assert pd.read_parquet("data/ledgers/pose.parquet").equals(ledger)
    assert (root / "data/raw/first/hands.csv").read_bytes() == raw
    # The champion learned the wrong labels, and is still judged by the mended ones.
    contest = verdict["contest"]["overall"]
    assert contest["by_folds"] and contest["champion"] > 0.97

    gestures("rebuild", f"pose/{verdict['version']}", again := tmp_path / "again")
    key = ["digest", "label", "side"]
    then = rows.query("source == 'first' and problem == ''")
    assert sorted(split_again(again)[key].to_numpy().tolist()) == sorted(then[key].to_numpy().tolist())


def test_a_decision_follows_its_sample_and_can_be_undone(root, truth, gestures):
    name, one = next(iter(listed(gestures).items()))
    gestures("review", "pose", "--relabel", one["id"][:6], truth[name])
    save(root, "first", load(root, "first")[::-1])
    rows = split_again(root)
    assert rows["label"][rows["digest"].str.startswith(one["id"])].item() == truth[name]
    gestures("review", "pose", "--undo", one["id"])
    assert one["id"] in [again["id"] for again in listed(gestures).values()]


def test_dvc_notices_a_decision_even_with_an_older_stage_graph(root, truth, gestures):
    graph = (root / "dvc.yaml").read_text()
    (root / "dvc.yaml").write_text(graph.replace(' "data/stamps/decisions/${key}",', ""))
    gestures("review", "pose", "--confirm", f"first/{min(truth)}")
    assert (root / "dvc.yaml").read_text().count("stamps/decisions") == 1
    project = Project.of(Workspace.at(root))
    stamp.run(project)
    with Repo(str(root)) as repo:
        repo.commit("validate@pose", force=True)
        assert not repo.status(["validate@pose"])
        gestures("review", "pose", "--confirm", f"first/{max(truth)}")
        stamp.run(project)
        assert "data/stamps/decisions/pose" in str(repo.status(["validate@pose"]))
    before = project.workspace.validated("pose").read_bytes()
    validate.run(project, "pose")
    assert project.workspace.validated("pose").read_bytes() == before, "a confirmation retrains nothing"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--exclude", "data/raw/first/hands.csv#999"], "no sample of pose has this id or path"),
        (["--exclude", ""], "no sample of pose has this id or path"),
        (["--relabel", "first/hands.csv#3", "fsit"], "pose has no label 'fsit'"),
        (["--undo", "first/hands.csv#3"], "nothing was decided"),
    ],
)
def test_one_bad_request_changes_nothing(root, gestures, options, cause):
    assert cause in gestures("review", "pose", "--confirm", "first/hands.csv#2", *options, status=2).stderr
    assert not (root / "decisions").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("<<<<<<< HEAD", "line 2: Invalid JSON"),
        (json.dumps({"sample": "a" * 32, "action": "relabel", "label": "gone"}), "'gone' is not in tasks"),
        (json.dumps({"sample": "0" * 32, "action": "confirm", "label": "fist"}), "decides this sample other"),
    ],
)
def test_a_damaged_file_of_decisions_is_named(root, gestures, line, cause):
    (root / "decisions").mkdir()
    first = json.dumps({"sample": "0" * 32, "action": "exclude"})
    (root / "decisions/pose.jsonl").write_text(f"\ufeff{first}\r\n{line}\r\n\r\n")
    message = gestures("review", "pose", status=2).stderr
    assert "decisions/pose.jsonl" in message and cause in message


def test_kept_inputs_wait_for_a_label_and_become_a_source(root, gestures):
    store, picture = KeptInputs.of(Workspace.at(root)), from_arrays(np.zeros((32, 32, 3), np.uint8))
    for letter in "abc":
        store.keep("pose", letter * 32, picture, Doubt("peace", 0.4, 0.5), 60)
    gestures("labels", "rename", "pose", "peace", "victory")
    waiting = listed(gestures, "--waiting")
    assert [(one["label"], one["suggested"]) for one in waiting.values()] == [(None, "victory")] * 3
    assert "3 kept inputs waiting" in gestures("review", "pose").stdout

    path = waiting["b" * 32 + ".jpg"]["path"]
    gestures("review", "pose", "--confirm", "a" * 10, "--relabel", path, "fist", "--exclude", "c" * 32)
    labelled = {(file.parent.name, file.name[0]) for file in root.glob("data/raw/traffic_pose/*/*")}
    assert labelled == {("victory", "a"), ("fist", "b")} and not store.waiting()
    assert "no run has read them yet: traffic_pose" in gestures("review", "pose", "--json").stderr
