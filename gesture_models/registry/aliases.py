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
from gesture_models.evaluation.outputs import PROBES_FOLDER
from gesture_models.registry.store import TaskStore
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
    bundle = store.bundle(version)
    with store.artifact(version, f"evaluation/{PROBES_FOLDER}") as probes:
        command = [
            sys.executable,
            "-P",
            "-m",
            "gesture_models.runtime.replay",
            str(bundle.folder),
            str(probes),
        ]
        replay = subprocess.run(command, capture_output=True, text=True, timeout=REPLAY_SECONDS)
    if replay.returncode:
        cause = replay.stderr.strip().rpartition("\n")[2] or f"exit status {replay.returncode}"
        raise BundleError(f"version {version} does not reproduce its recorded answers: {cause}")


def promote(store: TaskStore, version: str, reason: str) -> Move:
    before = store.aliases().get("champion")
    if before == version:
        raise GestureError(f"version {version} is already the champion of {store.task}")
    return _crown(store, "promote", before, version, before, reason)


def rollback(store: TaskStore, reason: str) -> Move:
    aliases = store.aliases()
    before, after = aliases.get("champion"), aliases.get("previous")
    if not (before and after) or before == after:
        raise GestureError(f"{store.task} has no previous champion. `gestures promote` can name any version.")
    # Going back twice goes further back. It never returns to what was just withdrawn.
    earlier = [move.before for move in history(store) if move.action == "promote" and move.after == after]
    barred = withdrawn(store)
    available = {str(one.version) for one in store.versions() if one.tags.get("behaviour") not in barred}
    previous = next((one for one in reversed(earlier) if one in available - {before}), None)
    return _crown(store, "rollback", before, after, previous, reason)


def name_challenger(store: TaskStore, version: str) -> None:
    if store.aliases().get("challenger") != version:
        verify(store, version)
        store.client.set_registered_model_alias(store.name, "challenger", version)


def history(store: TaskStore) -> list[Move]:
    tags = model.tags if (model := store.model()) else {}
    return [Move(**json.loads(tags[key])) for key in sorted(tags) if key.startswith(HISTORY_TAG)]


def withdrawn(store: TaskStore) -> set[str]:
    """The behaviours that were rolled back and not promoted by a person since."""
    behaviours = {str(version.version): version.tags.get("behaviour") for version in store.versions()}
    found: set[str] = set()
    for move in history(store):
        found = (found - {behaviours.get(move.after)}) | {move.withdrawn}
    return found - {""}


def _crown(
    store: TaskStore, action: str, before: str | None, after: str, previous: str | None, reason: str
) -> Move:
    verify(store, after)
    taken_out = store.version(before).tags.get("behaviour", "") if action == "rollback" and before else ""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    move = Move(now, action, before, after, printable(reason)[:LONGEST_REASON], getpass.getuser(), taken_out)
    record = json.dumps(asdict(move), ensure_ascii=False)
    client, name = store.client, store.name
    # In this order, a kill at any point leaves a champion, and the one before it still has an alias.
    if action == "promote" and previous:
        client.set_registered_model_alias(name, "previous", previous)
    client.set_registered_model_tag(name, f"{HISTORY_TAG}{time.time_ns()}", record)
    client.set_registered_model_alias(name, "champion", after)
    if action == "rollback" and previous:
        client.set_registered_model_alias(name, "previous", previous)
    for alias, version in store.aliases().items():
        if alias in ("challenger", "previous") and version == after:
            client.delete_registered_model_alias(name, alias)
    return move
