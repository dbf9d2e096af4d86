"""Moving `champion`, `challenger` and `previous`, with a history."""

import subprocess
import sys

from gesture_models.errors import GestureError
from gesture_models.registry.controls import NoWakeGestureError, changes_between, controls_of, with_controls
from gesture_models.registry.history import Move, add_move, history
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep.integrity import BUNDLE, PROBES
from gesture_models.registry.upkeep.repair import sound_copy
from gesture_models.runtime.bundle import BundleError

REPLAY_SECONDS = 300


def verify(store: TaskStore, version: str) -> None:
    """Load the registry's own copy in a clean process, and have it give its recorded answers."""
    with sound_copy(store, version) as files:
        command = [sys.executable, "-P", "-m", "gesture_models.runtime.replay", BUNDLE, PROBES]
        replay = subprocess.run(command, cwd=files, capture_output=True, text=True, timeout=REPLAY_SECONDS)
    if replay.returncode:
        cause = replay.stderr.strip().rpartition("\n")[2] or f"exit status {replay.returncode}"
        raise BundleError(f"version {version} does not reproduce its recorded answers: {cause}")


def promote(store: TaskStore, version: str, reason: str) -> Move:
    """A version that differs from the champion only by its controls leaves the way back as it is."""
    with store.turn():
        before = store.aliases().get("champion")
        if before == version:
            raise GestureError(f"version {version} is already the champion of {store.task}")
        if before and store.is_retired(before):
            return _crown(store, "promote", before, version, way_back(store, [version]), reason)
        if before and is_same_model(store, before, version):
            action = changes_between(store, before, version)
            return _crown(store, action, before, version, way_back(store, [before]), reason)
        return _crown(store, "promote", before, version, before, reason)


def promote_by_hand(store: TaskStore, version: str, reason: str) -> Move:
    with store.turn():
        before = store.aliases().get("champion")
        if before and not is_same_model(store, before, version):
            version = _with_controls_in_force(store, version, before)
        return promote(store, version, reason)


def rollback(store: TaskStore, reason: str) -> Move:
    with store.turn():
        before, previous = (store.aliases().get(alias) for alias in ("champion", "previous"))
        if before and (earlier := way_back(store, [before])):
            after = _with_controls_in_force(store, earlier, before)
        # Releases up to 0.2.1 made this `previous` on a change of commands. With no other model, it stands.
        elif before and previous and previous != before and is_same_model(store, before, previous):
            after = previous
        else:
            raise GestureError(
                f"{store.task} has no previous champion. `gestures promote` can name any version."
            )
        return _crown(store, "rollback", before, after, way_back(store, [before, after]), reason)


def way_back(store: TaskStore, leaving: list[str]) -> str | None:
    """The latest champion whose model is not withdrawn, retired or that of a version in `leaving`."""
    behaviours = _behaviours(store)
    barred = withdrawn(store) | {behaviours[version] for version in leaving}
    earlier = [store.aliases().get("previous"), *(move.before for move in reversed(history(store)))]
    possible = (one for one in earlier if one in behaviours and behaviours[one] not in barred)
    return next((one for one in possible if not store.is_retired(one)), None)


def is_same_model(store: TaskStore, one: str, other: str) -> bool:
    behaviours = _behaviours(store)
    return behaviours[one] == behaviours[other]


def name_challenger(store: TaskStore, version: str) -> None:
    if store.aliases().get("challenger") != version:
        verify(store, version)
        store.set_alias("challenger", version)


def withdrawn(store: TaskStore) -> set[str]:
    """The behaviours that were rolled back and not promoted by a person since."""
    behaviours = _behaviours(store)
    found: set[str] = set()
    for move in history(store):
        found = (found | {move.withdrawn}) - {behaviours.get(move.after)}
    return found - {""}


def _behaviours(store: TaskStore) -> dict[str, str]:
    return {str(one.version): one.tags.get("behaviour", str(one.version)) for one in store.versions()}


def _with_controls_in_force(store: TaskStore, version: str, champion: str) -> str:
    """A change of model must not bring back the commands and events of its day."""
    if not (found := controls_of(store, champion)):
        return version
    labels, controls = found
    try:
        return with_controls(store, version, controls, speaking_for=labels)
    except NoWakeGestureError as error:
        raise GestureError(
            f"{error}, so nothing was changed. First change or remove tasks.{store.task}.events.wake in "
            "params.yaml, and run `dvc repro`."
        ) from error


def _crown(
    store: TaskStore, action: str, before: str | None, after: str, previous: str | None, reason: str
) -> Move:
    verify(store, after)
    behaviours = _behaviours(store)
    taken_out = behaviours[before] if action == "rollback" and before else ""
    move = Move.now(action, before, after, reason, taken_out)
    # In this order, a kill at any point leaves a champion, and the one before it still has an alias.
    if action == "promote":
        store.set_alias("previous", previous)
    add_move(store, move)
    store.set_alias("champion", after)
    store.set_alias("previous", previous)
    if behaviours.get(store.aliases().get("challenger", "")) in (behaviours[after], taken_out):
        store.set_alias("challenger", None)
    return move
