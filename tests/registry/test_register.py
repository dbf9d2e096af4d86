import shutil
from dataclasses import asdict, replace

import mlflow
import pytest

from gesture_models import Recognizer
from gesture_models.errors import GestureError
from gesture_models.files import read_json, write_json
from gesture_models.paths import Workspace
from gesture_models.registry import aliases
from gesture_models.registry.listing import provenance_of, version_rows
from gesture_models.registry.store import open_registry
from gesture_models.registry.upkeep.prune import prune


def copy_of(candidate, folder):
    shutil.copytree(candidate.trained.parent, folder)
    return replace(candidate, trained=folder / "trained", evaluated=folder / "evaluated")


def test_only_a_better_model_takes_the_champions_place(register, store):
    assert register("weak").promoted

    lopsided = register("lopsided")
    assert lopsided.contest.overall.p_better < 0.05
    assert not lopsided.promoted and "regresses on the source small" in lopsided.reasons[1]

    better = register("good")
    assert better.promoted and better.reasons[0].startswith("better: mean recall 100.0%")

    tie, worse = register("twin"), register("weak")
    assert not tie.promoted and tie.reasons[0].startswith("a tie")
    assert not worse.promoted and worse.contest.overall.p_worse < 0.05
    assert store.aliases() == {"champion": "3", "previous": "1", "challenger": "1"}
    recorded = provenance_of(store, "3")
    assert recorded["git_commit"] == "abc123" and recorded["verdicts"][0]["contest"] == asdict(better.contest)


def test_floors_and_licences_keep_a_model_from_becoming_a_version(register, store):
    constant = register("one_class", min_macro_f1=0.6, min_recall=0.25)
    assert constant.outcome == "refused"
    assert (
        "recall is under 25% for ok 0%" in constant.reasons
        and "false fires 100.0% are over 40%" in constant.reasons
    )
    costly = register("good", forbidden_licences=["-nc-"], max_size_mb=1, max_latency_ms=0.01)
    assert [reason.split()[0] for reason in costly.reasons] == ["latency", "size", "big", "small"]
    assert not store.versions() and len(store.runs()) == 2


def test_a_corrupt_bundle_moves_no_alias(register, store, candidates, tmp_path):
    register("weak")
    flipped, changed = (copy_of(candidates["good"], tmp_path / name) for name in ("flipped", "changed"))
    model = flipped.trained / "bundle/model.onnx"
    model.write_bytes(model.read_bytes()[:-200] + bytes(200))
    assert "model.onnx: damaged" in register(flipped).reasons[0]

    answers = changed.evaluated / "probes/answers.json"
    write_json(
        answers,
        {
            name: {label: score + 0.3 for label, score in scores.items()}
            for name, scores in read_json(answers).items()
        },
    )
    verdict = register(replace(changed, name="changed"))
    assert verdict.outcome == "refused" and "does not reproduce its recorded answers" in verdict.reasons[0]
    assert store.aliases() == {"champion": "1"}


def test_registering_is_safe_to_repeat_and_an_experiment_makes_no_version(register, store):
    assert register("good", experiment=True).version is None and store.model() is None
    first, again = register("good"), register("good")
    assert (first.promoted, again.promoted, again.outcome) == (True, False, "champion")
    assert (len(store.runs()), len(store.versions()), len(aliases.history(store))) == (1, 1, 1)

    assert register("good", commands={"ok": "play"}).promoted
    assert Recognizer.load("pose").model.bundle.spec.commands == {"ok": "play"}


def test_a_rollback_lasts_until_a_person_undoes_it(register, store):
    register("weak")
    register("good")
    aliases.rollback(store, "complaints")
    assert "was rolled back" in register("good").reasons[0]
    assert store.aliases() == {"champion": "1"}
    with pytest.raises(GestureError, match="no previous champion"):
        aliases.rollback(store, "")

    aliases.promote(store, "2", "a false alarm")
    assert [(move.action, move.after) for move in aliases.history(store)][2:] == [
        ("rollback", "1"),
        ("promote", "2"),
    ]
    assert not aliases.withdrawn(store)


def test_the_embedded_store_lists_as_mlflow_does(register, store, tmp_path, monkeypatch):
    for name in ("weak", "lopsided", "good", "twin"):
        register(name)
    store.client.delete_model_version(store.name, "2")
    rows = version_rows(Workspace.find(), "pose")
    assert [row["version"] for row in rows] == [1, 3, 4] and rows[1]["aliases"] == ["champion"]
    assert rows[0]["licences"]["big"] == "CC-BY-NC-4.0"

    plain = shutil.copy(store.address.embedded.database, tmp_path / "plain.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{plain}")
    assert version_rows(None, "pose") == rows


def test_pruning_spares_every_aliased_version(register, store):
    for name in ("weak", "lopsided", "good", "twin"):
        register(name)
    doomed = store.bundle("2").folder
    assert prune(store, 1, []) == (0, 0)
    assert prune(store, 0, []) == (1, 1)
    assert [str(version.version) for version in store.versions()] == ["1", "3", "4"] and not doomed.exists()
    assert Recognizer.load("pose@previous").version == "1"


def test_a_copied_registry_uses_its_own_files(register, store, tmp_path, monkeypatch):
    register("good")
    original, copy = Workspace.find(), Workspace.at(tmp_path / "copy")
    shutil.copytree(original.root, copy.root)
    shutil.rmtree(original.registry / "artifacts")
    monkeypatch.chdir(copy.root)
    assert Recognizer.load("pose").model.bundle.folder.is_relative_to(copy.root)

    with open_registry(copy) as (_, address):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address.uri)
    model = mlflow.pyfunc.load_model("models:/gesture-pose@champion")
    example = model.input_example
    assert list(model.predict(example, params={"mirrored": True})) == ["label", "score", "scores", "command"]
    assert (
        model.predict([example.iloc[0, 0]])["scores"][0]
        == Recognizer.load("pose/1").predict(example.iloc[0, 0]).scores
    )
