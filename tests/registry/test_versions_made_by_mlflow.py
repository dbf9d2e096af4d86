"""Copies, and versions registered with MLflow's client or UI, in the embedded store and on a server."""

import json
import shutil
from pathlib import Path

import mlflow
import pytest
from click.testing import CliRunner
from servers import free_port, mlflow_server

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.registry import aliases
from gesture_models.registry.store import task_store
from gesture_models.registry.upkeep.champion import champion_is_in_order
from gesture_models.registry.upkeep.integrity import FILES_TAG
from gesture_models.registry.upkeep.prune import prune
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.store import lookup
from gesture_models.serve.catalogue import Catalogue


@pytest.fixture(scope="module")
def server(tmp_path_factory, with_empty_registry):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    database = with_empty_registry(folder).registry / "mlflow.db"
    with mlflow_server(folder, port, "--backend-store-uri", f"sqlite:///{database}"):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(params=["embedded", "server"])
def store(request, store, tmp_path, monkeypatch):
    monkeypatch.setattr(lookup, "downloads", lambda: tmp_path / "downloads")
    is_embedded = request.param == "embedded"
    uri = store.address.uri if is_embedded else request.getfixturevalue("server")
    (store.workspace.registry / "gates.yaml").touch()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    with task_store(store.workspace, "pose") as opened:
        assert bool(opened.address.embedded) == is_embedded
    yield opened
    for model in opened.client.search_registered_models():
        opened.client.delete_registered_model(model.name)
    for run in opened.runs():
        opened.client.delete_run(run.info.run_id)


def gestures(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def listed(task):
    return [json.loads(line) for line in gestures("models", task, "--json").stdout.splitlines()]


def copy(store, source, name):
    return store.client.copy_model_version(f"models:/{source}", name)


def test_every_form_loads_is_listed_and_can_be_promoted(register, store, candidates):
    register("good")
    run = store.client.get_run(store.run_id("1")).info
    copy(store, "gesture-pose/1", "gesture-staging")
    copy(store, "gesture-staging/1", "gesture-staging")
    copy(store, "gesture-pose@champion", "shop")
    for source, run_id in (
        (f"runs:/{run.run_id}/model", run.run_id),
        (f"{run.artifact_uri}/model", run.run_id),
        ("models:/gesture-staging/2", None),
    ):
        store.client.create_model_version("gesture-staging", source, run_id)
    (original,) = listed("pose")
    store.client.delete_model_version("gesture-pose", "1")

    for model in (*(f"staging/{number}" for number in range(1, 6)), "models:/shop/1"):
        assert Recognizer.load(model).model.bundle.behaviour == candidates["good"].bundle.behaviour
    for key in ("model", "test_macro_f1", "licences", "tested_on"):
        assert [row[key] for row in listed("staging")] == [original[key]] * 5

    gestures("promote", "staging/5")
    gestures("promote", "models:/shop/1")
    served = Catalogue(["staging", "models:/shop@champion"])
    served._look()
    assert {task: one.version for task, one in served.recognizers.items()} == {"staging": "5", "shop": "1"}


@pytest.mark.slow
def test_pruning_spares_what_a_copy_points_to_and_rollback_knows_it_for_the_same_model(register, store):
    for name in ("weak", "lopsided", "twin", "good"):
        register(name)
    for alias in store.aliases():
        store.set_alias(alias, None)
    store.set_alias("champion", "3")
    copy(store, "gesture-pose/1", "shop")
    store.client.create_model_version(store.name, "models:/gesture-pose/2")
    assert prune(store, 0, []) == (1, 1)
    assert [str(version.version) for version in store.versions()] == ["1", "2", "3", "5"]
    assert Recognizer.load("models:/shop/1").version == "1"

    gestures("promote", "pose/2")
    gestures("promote", "pose/5")
    assert "version 3 is the champion" in gestures("rollback", "pose").stdout
    assert aliases.withdrawn(store) == {store.version("2").tags["behaviour"]}


@pytest.mark.parametrize("store", ["embedded"], indirect=True)
def test_a_champion_registered_from_its_run_is_repaired_once_for_all_its_copies(register, store):
    register("good")
    run_id = store.run_id("1")
    store.client.create_model_version(store.name, f"runs:/{run_id}/model", run_id)
    store.set_alias("champion", "2")
    description = Path(store.location("2")) / "model/MLmodel"
    description.write_text("damaged")

    assert champion_is_in_order(store.workspace, "pose", Controls())
    assert "gesture_models.runtime.pyfunc" in description.read_text()
    assert store.version("1").tags[FILES_TAG] == store.version("2").tags[FILES_TAG]
    assert register("twin").reasons[0].startswith("a tie")


def test_a_model_logged_outside_a_run_of_ours_loads_but_is_not_promoted(register, store, tmp_path):
    register("good")
    files = store.download("1", ["model"], tmp_path / "files") / "model"
    logged = store.client.create_logged_model(store.experiment_id, "imported")
    store.client.log_model_artifacts(logged.model_id, str(files))
    shutil.rmtree(files)
    mlflow.register_model(f"models:/{logged.model_id}", store.name)

    assert Recognizer.load("pose/2").model.bundle.spec == Recognizer.load("pose/1").model.bundle.spec
    assert listed("pose")[1]["test_macro_f1"] is None and "good" in gestures("models").output
    assert "not the model of a run" in gestures("promote", "pose/2", status=2).output
    assert prune(store, 0, []) == (0, 0)
    store.set_alias("champion", "2")
    assert not champion_is_in_order(store.workspace, "pose", Controls())
    gestures("promote", "pose/1")
    assert Recognizer.load("pose").version == "1"
