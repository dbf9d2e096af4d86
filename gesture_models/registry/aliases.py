"""Moving `champion`, `challenger` and `previous`, with a history."""

import getpass
import json
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from gesture_models.console import printable
from gesture_models.errors import GestureError
from gesture_models.registry.controls import NoWakeGestureError, changes_between, controls_of, with_controls
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep.integrity import BUNDLE, PROBES
from gesture_models.registry.upkeep.repair import sound_copy
from gesture_models.runtime.bundle import BundleError

HISTORY_TAG = "history."
REPLAY_SECONDS = 300
# A model's tag holds 5,000 characters, which PostgreSQL enforces, and JSON may double each of these.
LONGEST_REASON = 2000


@dataclass(frozen=True)
class Move:
    time: str
    action: str
    before: str | None
    after: str
    reason: str
    user: str
    withdrawn: str = ""
    """The behaviour that a rollback took out of service."""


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
    """The latest champion whose model is neither withdrawn nor that of a version in `leaving`."""
    behaviours = _behaviours(store)
    barred = withdrawn(store) | {behaviours[version] for version in leaving}
    earlier = [store.aliases().get("previous"), *(move.before for move in reversed(history(store)))]
    return next((one for one in earlier if one in behaviours and behaviours[one] not in barred), None)


def is_same_model(store: TaskStore, one: str, other: str) -> bool:
    behaviours = _behaviours(store)
    return behaviours[one] == behaviours[other]


def name_challenger(store: TaskStore, version: str) -> None:
    if store.aliases().get("challenger") != version:
        verify(store, version)
        store.set_alias("challenger", version)


def history(store: TaskStore) -> list[Move]:
    return [Move(**json.loads(record)) for record in _records(store).values()]


def withdrawn(store: TaskStore) -> set[str]:
    """The behaviours that were rolled back and not promoted by a person since."""
    behaviours = _behaviours(store)
    found: set[str] = set()
    for move in history(store):
        found = (found | {move.withdrawn}) - {behaviours.get(move.after)}
    return found - {""}


def _behaviours(store: TaskStore) -> dict[str, str]:
    return {str(one.version): one.tags.get("behaviour", str(one.version)) for one in store.versions()}


def _records(store: TaskStore) -> dict[int, str]:
    tags = model.tags if (model := store.model()) else {}
    keys = sorted(key for key in tags if key.startswith(HISTORY_TAG))
    return {int(key.removeprefix(HISTORY_TAG)): tags[key] for key in keys}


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
    now = datetime.now(UTC).isoformat(timespec="seconds")
    move = Move(now, action, before, after, printable(reason)[:LONGEST_REASON], getpass.getuser(), taken_out)
    # A machine whose clock is behind must still write the last record.
    key = f"{HISTORY_TAG}{max(time.time_ns(), max(_records(store), default=0) + 1)}"
    # In this order, a kill at any point leaves a champion, and the one before it still has an alias.
    if action == "promote":
        store.set_alias("previous", previous)
    store.confirm_turn()
    store.client.set_registered_model_tag(store.name, key, json.dumps(asdict(move), ensure_ascii=False))
    store.set_alias("champion", after)
    store.set_alias("previous", previous)
    if behaviours.get(store.aliases().get("challenger", "")) in (behaviours[after], taken_out):
        store.set_alias("challenger", None)
    return move
