"""The champion has today's commands, and a change of commands is no change of model."""

from dataclasses import replace

import pytest

from gesture_models import Recognizer
from gesture_models.errors import GestureError
from gesture_models.registry import aliases
from gesture_models.registry.listing import provenance_of
from gesture_models.registry.upkeep.prune import prune


def champion():
    bundle = Recognizer.load("pose").model.bundle
    return bundle.behaviour, bundle.spec.commands


def test_whatever_becomes_of_the_candidate_the_champion_gets_them(register, store, candidates):
    good = candidates["good"].bundle.behaviour
    register("good", commands={"ok": "first", "fist": "dropped"})
    outcomes = {
        "challenger": lambda commands: register("twin", commands),
        "refused": lambda commands: register("one_class", commands, min_macro_f1=0.6),
        "failed": lambda commands: register(replace(candidates["weak"], failure="no memory"), commands),
    }
    for outcome, run in outcomes.items():
        assert run({"ok": outcome}).outcome == outcome
        assert champion() == (good, {"ok": outcome})
    assert "previous" not in store.aliases()
    assert len({version.run_id for version in store.versions()}) == len(store.versions())

    prune(store, 0, [])
    assert "1" not in [str(version.version) for version in store.versions()]
    assert champion() == (good, {"ok": "failed"})
    assert provenance_of(store, store.aliases()["champion"])["verdicts"]
    assert register("twin", {"ok": "failed"}).reasons[0].startswith("a tie")


def test_a_rollback_undoes_the_model_and_keeps_the_commands(register, store, candidates):
    weak, good = (candidates[name].bundle.behaviour for name in ("weak", "good"))
    register("weak", {"ok": "old"})
    register("good", {"ok": "old"})
    register("good", {"ok": "new"})
    assert store.aliases() == {"champion": "3", "previous": "1"}

    aliases.rollback(store, "complaints")
    assert champion() == (weak, {"ok": "new"})
    assert "was rolled back" in register("good", {"ok": "newer"}).reasons[0]
    assert champion() == (weak, {"ok": "newer"})
    with pytest.raises(GestureError, match="no previous champion"):
        aliases.rollback(store, "")

    aliases.promote_by_hand(store, "2", "a false alarm")
    assert champion() == (good, {"ok": "newer"}) and not aliases.withdrawn(store)


def test_a_rollback_passes_over_a_previous_that_is_the_same_model(register, store, candidates):
    """As releases up to 0.2.1 left it after a change of commands."""
    register("weak")
    register("good")
    register("good", {"ok": "play"})
    store.set_alias("previous", "2")
    aliases.rollback(store, "")
    assert champion() == (candidates["weak"].bundle.behaviour, {"ok": "play"})
