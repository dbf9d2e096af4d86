"""A task's `events` reach its champion as its commands do."""

import shutil
import unicodedata
from dataclasses import replace

import pytest
from click.testing import CliRunner
from workspaces import REPOSITORY, edit_params, landmark_workspace, lower_gates, run, stages_run

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.dataset.settings import Task
from gesture_models.errors import GestureError
from gesture_models.evaluation.evaluate import evaluate
from gesture_models.files import read_json, value_digest
from gesture_models.hands.networks.download import hand_networks
from gesture_models.paths import Workspace
from gesture_models.registry import aliases
from gesture_models.registry.candidate import Candidate
from gesture_models.registry.controls import with_controls
from gesture_models.registry.store import task_store
from gesture_models.registry.upkeep.champion import champion_is_in_order
from gesture_models.runtime.bundle import SPEC_FILE
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.training.train import Shortcuts, train
from gesture_models.workspace.params import load_params

EVENTS = {"caution": 2, "repeat": {"ok": 0.5}, "release": ["fist", "ok"], "wake": "fist", "wake_seconds": 3}


def champion():
    bundle = Recognizer.load("pose").model.bundle
    return bundle.behaviour, bundle.spec.events


@pytest.fixture(scope="module")
def without_ok(data, candidates, tmp_path_factory):
    folder, recipe = tmp_path_factory.mktemp("without_ok"), candidates["good"].recipe
    rows = data.rows[data.rows["label"] != "ok"]
    train("without_ok", recipe, replace(data, rows=rows), folder / "trained", Shortcuts())
    notes = {name: {"licence": "CC0-1.0", "credit": ""} for name in data.cache.roots}
    evaluate(folder / "trained", rows, data.cache, notes, folder / "evaluated")
    return Candidate("without_ok", recipe, folder / "trained", folder / "evaluated")


def test_new_events_are_no_new_model(register, store, candidates):
    good = candidates["good"].bundle.behaviour
    register("good", {"ok": "play"})
    assert store.version("1").tags["identity"] == value_digest(good, {"ok": "play"})
    assert "events" not in read_json(store.bundle("1").folder / SPEC_FILE)

    verdict = register("good", {"ok": "play"}, events=EVENTS)
    assert (verdict.reasons, verdict.contest.overall) == (["the same model, with new events"], None)
    assert champion() == (good, EventSettings(**EVENTS)) and store.aliases() == {"champion": "2"}
    assert not register("good", {"ok": "play"}, events=EVENTS | {"release": ["ok", "fist"]}).promoted

    promoted = CliRunner().invoke(main, ["promote", "pose/1"])
    assert "apps no longer wait for 'fist'" in promoted.stderr

    assert register("twin", events={"caution": 4}).outcome == "challenger"
    assert champion() == (good, EventSettings(caution=4))
    assert aliases.history(store)[-1].reason == "the same model, with new commands and events"


def test_a_rollback_and_a_promotion_keep_the_events_in_force(register, store, candidates):
    register("weak", events={"repeat": {"fist": 9}})
    register("good", events=EVENTS)
    aliases.rollback(store, "")
    assert champion() == (candidates["weak"].bundle.behaviour, EventSettings(**EVENTS))
    register("weak")
    aliases.promote_by_hand(store, "2", "")
    assert champion() == (candidates["good"].bundle.behaviour, EventSettings())


def test_a_model_that_lacks_the_wake_gesture_never_gets_or_drops_it(register, store, without_ok):
    events = {"wake": "ok"}
    assert register(without_ok, events=events).reasons == ["has no label for the wake gesture 'ok'"]
    assert register(without_ok, events={"wake": "fist", "repeat": {"ok": 1}}).promoted
    assert champion()[1] == EventSettings(wake="fist")

    assert not champion_is_in_order(store.workspace, "pose", Controls.of({"events": events}))
    with pytest.raises(GestureError, match=r"Version 1 of pose has no label .* 'ok'.*tasks.pose.events.wake"):
        register(without_ok, events=events)
    assert champion()[1] == EventSettings(wake="fist")

    assert register("good", events=events).promoted
    before = store.aliases()
    for move in (lambda: aliases.rollback(store, ""), lambda: aliases.promote_by_hand(store, "1", "")):
        with pytest.raises(GestureError, match="wake gesture 'ok', so nothing was changed"):
            move()
    assert store.aliases() == before and not aliases.withdrawn(store)


def test_a_released_champion_stays_as_it_is_until_events_are_set(tmp_path, monkeypatch):
    shutil.unpack_archive(REPOSITORY / "tests/released/0.2.1/workspace.tar.xz", tmp_path, filter="data")
    for spec in list(tmp_path.rglob(SPEC_FILE)):
        shutil.copytree(hand_networks(), spec.parent / "hand_networks", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    workspace, task = Workspace.at(tmp_path), load_params(tmp_path / "params.yaml").tasks["pose"]
    released = Controls(task.commands, task.events)
    assert champion_is_in_order(workspace, "pose", released)
    controls = replace(released, events=EventSettings(**EVENTS))
    assert not champion_is_in_order(workspace, "pose", controls)

    with task_store(workspace, "pose") as store:
        before, (behaviour, _) = read_json(store.bundle("2").folder / SPEC_FILE), champion()
        assert before["format_version"] < 3 and with_controls(store, "2", released) == "2"
        aliases.promote(store, version := with_controls(store, "2", controls), "")
        assert read_json(store.bundle(version).folder / SPEC_FILE) == before | controls.stated
        assert champion() == (behaviour, controls.events) and store.aliases()["previous"] == "1"
        assert with_controls(store, version, released) == "2"
    assert champion_is_in_order(workspace, "pose", controls)


@pytest.mark.slow
def test_an_edit_of_params_trains_nothing_and_can_be_rebuilt(tmp_path, with_empty_registry, monkeypatch):
    root = landmark_workspace(tmp_path / "work")
    with_empty_registry(root)
    lower_gates(root, 0.3)
    monkeypatch.chdir(root)
    run(root, "dvc", "repro")
    behaviour, _ = champion()
    edit_params(root, lambda params: params["tasks"]["pose"].update(events=EVENTS))
    assert not [stage for stage in stages_run(run(root, "dvc", "repro")) if stage.startswith("train")]
    assert champion() == (behaviour, EventSettings(**EVENTS))

    with task_store(Workspace.at(root), "pose") as store:
        copy = with_controls(store, "2", Controls(events=EventSettings(release=["ok"])))
    run(root, "gestures", "rebuild", f"pose/{copy}", tmp_path / "again")
    assert load_params(tmp_path / "again/params.yaml").tasks["pose"].events == EventSettings(release=["ok"])


def test_labels_match_in_either_unicode_form():
    typed, stored = (unicodedata.normalize(form, "poignée") for form in ("NFC", "NFD"))

    def naming(label):
        return EventSettings(repeat={label: 1}, release=[label], wake=label)

    task = Task(input="stills", labels=[stored], events=naming(typed))
    assert task.events == naming(stored)
    assert Controls(events=task.events).for_labels([typed, "none"]).events == naming(typed)


def test_a_label_that_the_champion_lacks_keeps_its_own_settings():
    older = Controls(
        {"a": "x", "b": "y"}, EventSettings(repeat={"a": 1, "b": 2}, release=["a", "b"], wake="b")
    )
    expected = Controls({"b": "y"}, EventSettings(caution=3, repeat={"b": 2}, release=["b"]))
    assert Controls(events=EventSettings(caution=3)).over(older, ["a"]) == expected
