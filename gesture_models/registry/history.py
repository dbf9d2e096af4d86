"""What happened to a task's champions, as tags of its registered model."""

import getpass
import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from gesture_models.console import printable
from gesture_models.registry.store import TaskStore

# MLflow's pages list every tag above the versions, unless its name begins as MLflow's own do.
HISTORY_TAG = "mlflow.gestures.history."
_LISTED_TAG = "history."
"""As releases up to 0.3.0 named them."""
# A model's tag holds 5,000 characters, which PostgreSQL enforces, and JSON may double each of these.
LONGEST_REASON = 2000
RETIRE = "retire"
"""The one action that crowns nothing: its `before` is the version, and it has no `after`."""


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

    @classmethod
    def now(cls, action: str, before: str | None, after: str, reason: str, withdrawn: str = "") -> "Move":
        moment, words = datetime.now(UTC).isoformat(timespec="seconds"), printable(reason)[:LONGEST_REASON]
        return cls(moment, action, before, after, words, getpass.getuser(), withdrawn)


def history(store: TaskStore) -> list[Move]:
    return list(_moves(store).values())


def retired_numbers(store: TaskStore) -> set[str]:
    return {move.before for move in history(store) if move.action == RETIRE and move.before}


def add_move(store: TaskStore, move: Move) -> None:
    hide_listed_moves(store)
    # A machine whose clock is behind must still write the last record.
    _write(store, max(time.time_ns(), max(_moves(store), default=0) + 1), move)


def hide_listed_moves(store: TaskStore) -> None:
    for key, record in _tags(store, _LISTED_TAG).items():
        _write(store, key, Move(**json.loads(record)))
        store.client.delete_registered_model_tag(store.name, f"{_LISTED_TAG}{key}")


def reword_reasons(store: TaskStore, reworded: Callable[[str], str]) -> None:
    hide_listed_moves(store)
    for key, move in _moves(store).items():
        if (reason := reworded(move.reason)) != move.reason:
            _write(store, key, replace(move, reason=reason[:LONGEST_REASON]))


def _moves(store: TaskStore) -> dict[int, Move]:
    records = _tags(store, _LISTED_TAG, HISTORY_TAG)
    return {key: Move(**json.loads(records[key])) for key in sorted(records)}


def _tags(store: TaskStore, *prefixes: str) -> dict[int, str]:
    tags = model.tags if (model := store.model()) else {}
    return {
        int(number): record
        for prefix in prefixes
        for key, record in tags.items()
        if key.startswith(prefix) and (number := key.removeprefix(prefix)).isdecimal()
    }


def _write(store: TaskStore, key: int, move: Move) -> None:
    store.confirm_turn()
    record = json.dumps(asdict(move), ensure_ascii=False)
    store.client.set_registered_model_tag(store.name, f"{HISTORY_TAG}{key}", record)
