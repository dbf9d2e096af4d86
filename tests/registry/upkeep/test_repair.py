"""A champion's stored files are put back, or the run stops."""

import json
import re
import shutil
from pathlib import Path

import mlflow
import pytest
import trees

from gesture_models import Recognizer
from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.registry import aliases
from gesture_models.registry.upkeep.champion import champion_is_in_order
from gesture_models.registry.upkeep.integrity import BUNDLE, FILES_TAG, METRICS, SEAL_TAGS, SPEC, files_in
from gesture_models.runtime.controls import CONTROL_KEYS, Controls
from gesture_models.runtime.replay import replay

COMMANDS = {"ok": "play"}


def into_workspace(candidate, workspace):
    shutil.copytree(candidate.trained, workspace.trained("pose", candidate.name))
    shutil.copytree(candidate.evaluated, workspace.evaluated("pose", candidate.name))


def test_any_file_deleted_or_changed_is_noticed_and_put_back(register, store, candidates, monkeypatch):
    register("good", COMMANDS)
    into_workspace(candidates["good"], store.workspace)
    folder = Path(store.location("1"))
    names = [name for name in files_in(folder) if name.startswith((BUNDLE, "training", "evaluation"))]
    assert {SPEC, METRICS, "training/seen.parquet", f"{BUNDLE}/model.onnx"} < set(names)
    for index, name in enumerate(names):
        content = (folder / name).read_bytes()
        (folder / name).unlink()
        if index % 2:
            (folder / name).write_bytes(content[:40] + bytes(8) + content[48:])
        assert champion_is_in_order(store.workspace, "pose", Controls(COMMANDS))
        assert (folder / name).read_bytes() == content

    shutil.rmtree(folder / "model")
    assert champion_is_in_order(store.workspace, "pose", Controls(COMMANDS))
    assert not champion_is_in_order(store.workspace, "pose", Controls())
    model = mlflow.pyfunc.load_model(str(folder / "model"))
    assert len(model.predict(model.input_example)) == 1


def test_another_version_and_the_hand_networks_are_spares(register, store):
    register("good")
    register("good", COMMANDS)
    for file in Path(store.location("1")).rglob("*.tflite"):
        file.unlink()
    shutil.rmtree(Path(store.location("2")))
    assert register("twin", COMMANDS).reasons[0].startswith("a tie")
    assert Recognizer.load("pose").model.bundle.spec.commands == COMMANDS


@pytest.mark.parametrize("sealed", [True, False])
def test_a_lost_or_edited_bundle_json_comes_back_with_its_events(register, store, candidates, sealed):
    given = {"commands": COMMANDS, "events": {"wake": "fist", "repeat": {"ok": 1}}}
    register("good", **given)
    into_workspace(candidates["good"], store.workspace)
    file = Path(store.location("1")) / SPEC
    content = file.read_bytes()
    if sealed:
        file.write_bytes(content.replace(b'"wake": "fist"', b'"wake": null'))
    else:
        file.unlink()
        store.client.log_dict(store.run_id("1"), {"tasks": {"pose": given}}, "provenance/params.yaml")
        for tag in SEAL_TAGS:
            store.client.delete_model_version_tag(store.name, "1", tag)
    assert champion_is_in_order(store.workspace, "pose", Controls.of(given))
    assert file.read_bytes() == content
    assert not champion_is_in_order(store.workspace, "pose", Controls(COMMANDS))


@pytest.mark.parametrize(
    ("name", "sealed", "way"),
    [(f"{BUNDLE}/model.onnx", True, "rollback"), ("training/seen.parquet", False, "promote")],
)
def test_with_no_spare_the_run_stops_and_its_way_out_works(register, store, name, sealed, way):
    if way == "rollback":
        register("weak")
    champion = register("good").version
    if not sealed:
        store.client.delete_model_version_tag(store.name, champion, FILES_TAG)
    file = Path(store.location(champion)) / name
    file.unlink()

    assert not champion_is_in_order(store.workspace, "pose", Controls())
    with pytest.raises(GestureError, match=re.escape(f"{file}: missing")) as stop:
        register("lopsided")
    assert store.aliases()["champion"] == champion
    assert ("gestures rollback pose" in str(stop.value)) == (way == "rollback")
    if way == "rollback":
        aliases.rollback(store, "")
    else:
        aliases.promote_by_hand(store, re.search(r"gestures promote pose/(\d+)", str(stop.value))[1], "")
    assert champion_is_in_order(store.workspace, "pose", Controls())


def test_the_replay_does_not_depend_on_the_tracker(candidates, tmp_path):
    probes = shutil.copytree(candidates["good"].evaluated / "probes", tmp_path / "probes")
    for probe in probes.glob("*.png"):
        trees.picture(probe)
    replay(candidates["good"].bundle.folder, probes)
    with pytest.raises(GestureError, match="not the recorded"):
        replay(candidates["one_class"].bundle.folder, probes)


def test_a_setting_that_a_later_release_adds_changes_no_bundles_behaviour(candidates, tmp_path):
    bundle = candidates["good"].bundle.copy_to(tmp_path)
    older = read_json(tmp_path / "bundle.json")
    del older["tracker"]["second_look"]
    (tmp_path / "bundle.json").write_text(json.dumps(older))
    then = json.dumps(
        {key: older[key] for key in older if key not in ("name", *CONTROL_KEYS)}, separators=",:"
    )
    assert bundle.behaviour == trees.value_digest(then)
