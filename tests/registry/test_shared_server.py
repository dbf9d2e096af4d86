"""Several workspaces, and one real MLflow server."""

import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import pytest
from servers import end, free_port, mlflow_server, running, wait_until

from gesture_models import Recognizer
from gesture_models.dataset.forgetting.person import Person
from gesture_models.dataset.manifest import fingerprint
from gesture_models.hands.networks.download import hand_networks
from gesture_models.paths import Workspace
from gesture_models.registry import aliases, turns
from gesture_models.registry.candidate import Provenance
from gesture_models.registry.forgetting import retirement
from gesture_models.registry.forgetting.runs import stored_runs
from gesture_models.registry.gate.floors import Gate
from gesture_models.registry.register import Registration
from gesture_models.registry.store import task_store
from gesture_models.registry.upkeep.champion import champion_is_in_order
from gesture_models.runtime.controls import Controls

HOLDER = """
import time, pathlib
from gesture_models.registry.store import task_store

with task_store(None, "held") as store, store.turn():
    print("holding", flush=True)
    while not pathlib.Path("go on").exists():
        time.sleep(0.1)
    store.set_alias("champion", "1")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, with_empty_registry):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    database = with_empty_registry(folder).registry / "mlflow.db"
    with mlflow_server(folder, port, "--backend-store-uri", f"sqlite:///{database}"):
        yield folder, f"http://127.0.0.1:{port}"


@pytest.fixture(autouse=True)
def team(server, tmp_path, monkeypatch):
    (tmp_path / "cache/gesture-models").mkdir(parents=True)
    (tmp_path / "cache/gesture-models" / hand_networks().name).symlink_to(hand_networks())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server[1])
    monkeypatch.setattr(turns, "PULSE_SECONDS", 0.3)


@pytest.mark.slow
def test_two_workspaces_decide_one_after_the_other(server, data, candidates, tmp_path, monkeypatch):
    together = threading.Barrier(2)

    def register(name, commands, wait=together.wait):
        provenance = Provenance({"data_fingerprint": fingerprint(data.rows)}, {"commands": commands}, [])
        gate = Gate(min_macro_f1=0.3, min_recall=0)
        with task_store(Workspace.at(tmp_path / name), "pose") as store:
            wait()
            registration = Registration(store, gate, provenance, Controls(commands), data.rows, data.cache)
            return registration.run([candidates[name]], False)[0]

    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(register, ("good", "twin"), ({}, {})))
    assert sorted(verdict.outcome for verdict in verdicts) == ["challenger", "champion"]
    winner, loser = (one.model for one in sorted(verdicts, key=lambda one: not one.promoted))
    assert Recognizer.load("pose").version == "1"

    # The server's copy is repaired, though this machine's download would have hidden the damage.
    with task_store(None, "pose") as store:
        assert len(aliases.history(store)) == 1
        (stored,) = server[0].glob(f"**/{store.run_id('1')}/**/model.onnx")
    stored.unlink()
    assert champion_is_in_order(Workspace.at(tmp_path / loser), "pose", Controls()) and stored.exists()

    register(loser, {"ok": "play"}, lambda: None)
    bundle = Recognizer.load("pose").model.bundle
    assert (bundle.behaviour, bundle.spec.commands) == (candidates[winner].bundle.behaviour, {"ok": "play"})
    shutil.rmtree(bundle.folder)
    with task_store(None, "pose") as store:
        assert store.bundle(store.aliases()["champion"]) == bundle

        # Forgetting someone reaches the server's files, and this machine's download.
        monkeypatch.setattr(retirement, "SECONDS_TO_LET_GO", 0)
        tested, taught = (
            Person(data.rows["person"][data.rows["side"] == one].iloc[-1]) for one in ("test", "val")
        )
        for run in stored_runs(store, tmp_path / "before"):
            run.clean(tested, lambda pointer: None)
        for run in stored_runs(store, tmp_path / "after"):
            assert not tested.is_in(pd.read_parquet(run.folder / "evaluation/answers.parquet"))
            run.retire(taught)
        assert list(map(str, retirement.erase_retired(store))) == ["gesture-pose@champion"]
        assert Recognizer.load("pose").model.bundle == bundle
        store.set_alias("champion", None)
        retirement.erase_retired(store)
        assert not store.versions() and not bundle.folder.exists()
        assert not [file for file in server[0].glob("mlartifacts/**/*") if file.is_file()]


@contextmanager
def holder_stopped_by(how, folder):
    with running(folder, sys.executable, "-c", HOLDER) as holder:
        wait_until(lambda: "holding" in holder.log.read_text(), 120, f"the turn; see {holder.log}")
        end(holder, how)
        yield holder


def test_a_killed_or_suspended_holder_loses_its_turn_and_then_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "LAPSE_SECONDS", 1)
    with task_store(None, "held") as store:
        with holder_stopped_by(signal.SIGKILL, tmp_path), store.turn():
            store.confirm_turn()
        with holder_stopped_by(signal.SIGSTOP, tmp_path) as holder, store.turn():
            (tmp_path / "go on").touch()
            end(holder, signal.SIGCONT)
            assert holder.wait(120) and "another took its turn" in holder.log.read_text()
            store.confirm_turn()
        assert not any(
            key.startswith("turn.") for key in store.client.get_experiment(store.experiment_id).tags
        )
