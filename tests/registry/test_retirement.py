from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gesture_models import Recognizer
from gesture_models.dataset.forgetting.person import Person
from gesture_models.errors import GestureError
from gesture_models.forgotten import Forgotten
from gesture_models.registry import aliases
from gesture_models.registry.forgetting import retirement
from gesture_models.registry.forgetting.marks import mark, refuse_forgotten
from gesture_models.registry.forgetting.runs import LEARNED, stored_runs
from gesture_models.registry.history import history
from gesture_models.registry.upkeep.repair import fault_of


@pytest.fixture(autouse=True)
def no_wait(monkeypatch):
    monkeypatch.setattr(retirement, "SECONDS_TO_LET_GO", 0)


def someone(data, side):
    return Person(data.rows["person"][data.rows["side"] == side].iloc[-1])


def test_a_retired_champion_answers_until_a_model_passes_and_never_comes_back(
    store, register, data, tmp_path
):
    register("good")
    store.client.copy_model_version("models:/gesture-pose/1", "shop")
    store.client.set_registered_model_alias("shop", "live", "1")
    (run,) = stored_runs(store, tmp_path)
    person = someone(data, "val")
    assert run.why_retired(person) == LEARNED
    run.retire(person)
    assert [path.name for path in run.folder.iterdir()] == ["model"]

    assert register("weak", min_macro_f1=0.99).outcome == "refused"
    assert Recognizer.load("pose").version == "1"

    # It would lose a contest.
    verdict = register("weak")
    assert (verdict.outcome, verdict.reasons) == ("champion", ["takes over from the retired version 1"])
    assert store.aliases() == {"champion": "2"}
    with pytest.raises(GestureError, match="no previous champion"):
        aliases.rollback(store, "")
    with pytest.raises(GestureError, match="version 1 of pose is retired"):
        aliases.promote_by_hand(store, "1", "")

    assert list(map(str, retirement.erase_retired(store))) == ["shop@live"]
    app = Recognizer.load("models:/shop@live")
    store.client.delete_registered_model_alias("shop", "live")
    assert retirement.erase_retired(store) == [] and not run.folder.exists()
    assert [int(one.version) for one in store.client.search_model_versions()] == [2]
    assert run.versions[0].tags["behaviour"].encode() not in store.address.embedded.database.read_bytes()
    assert [move.action for move in history(store)] == ["promote", "retire", "promote"]
    assert app.predict(np.zeros((64, 64, 3), np.uint8)).label == "none"


def test_a_version_that_was_only_tested_on_them_stays_whole(store, register, data, candidates, tmp_path):
    register("good")
    (run,) = stored_runs(store, tmp_path)
    person = someone(data, "test")
    assert not run.why_retired(person)
    before = pd.read_parquet(answers := run.folder / "evaluation/answers.parquet")
    run.clean(person, lambda pointer: None)
    assert pd.read_parquet(answers)["group"].tolist() == [
        group for group in before["group"] if group != f"person/{person.name}"
    ]
    assert len(pd.read_parquet(answers)) < len(before) and fault_of(store, "1") is None

    # A warm start hands on what its first model had seen, though the run's own samples lack them.
    seen = pd.read_parquet(run.folder / "training/seen.parquet")
    inherited = pd.concat([seen, pd.DataFrame([{"digest": "0" * 32, "origin": "", "group": "src/take 1"}])])
    inherited.to_parquet(run.folder / "training/seen.parquet")
    assert run.why_retired(replace(person, contents=frozenset({"0" * 32}))) == LEARNED


def test_a_workspace_without_the_record_cannot_register_them(store, data):
    name = someone(data, "train").name
    mark(store, Forgotten().entry_for(name.upper(), ()))
    others, seen = data.rows[data.rows["person"] != name], data.rows[["digest", "group"]]
    refuse_forgotten(store, Forgotten(), others, [])
    for rows, seen_by_models in ((data.rows, []), (others, [seen])):
        with pytest.raises(GestureError, match=f"holds samples of {name}, who was forgotten"):
            refuse_forgotten(store, Forgotten(), rows, seen_by_models)
