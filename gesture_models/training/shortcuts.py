"""Whether a scheduled run saved time on a model in a way that training it again will not repeat."""

import time
from collections.abc import Collection
from pathlib import Path

from gesture_models.files import read_json, write_json
from gesture_models.training.outputs import HISTORY_FILE, RECIPE_FILE, SEEN_FILE

SHORTCUTS_FILE = "shortcuts.json"

_IN_WORDS = {
    "warm_start": "It was warm-started from an earlier champion's weights",
    "out_of_time": "Its training was cut short by a time budget",
}


def record_shortcuts(trained: Path, warm_start: bool, deadline: float | None) -> None:
    # A solver has no epochs, and takes no notice of a deadline.
    out_of_time = bool(deadline and time.time() > deadline and read_json(trained / HISTORY_FILE))
    write_json(trained / SHORTCUTS_FILE, {"warm_start": warm_start, "out_of_time": out_of_time})


def shortcuts_taken(trained: Path, own_digests: Collection[str]) -> list[str]:
    """In words. `own_digests` are those of the samples that the model's run had."""
    file = trained / SHORTCUTS_FILE
    taken = read_json(file) if file.exists() else _inferred(trained, own_digests)
    return [words for key, words in _IN_WORDS.items() if taken[key]]


def _inferred(trained: Path, own_digests: Collection[str]) -> dict[str, bool]:
    """Releases up to 0.2.1 kept no record. Their warm start shows only if it had seen samples since gone."""
    from gesture_models.dataset.manifest import read_manifest

    settings = read_json(trained / RECIPE_FILE)["training"]
    losses = [row.get("val_loss", row["loss"]) for row in read_json(trained / HISTORY_FILE)]
    since_best = len(losses) - 1 - losses.index(min(losses)) if losses else 0
    return {
        "warm_start": not set(read_manifest(trained / SEEN_FILE)["digest"]) <= set(own_digests),
        "out_of_time": 0 < len(losses) < settings["epochs"] and since_best < settings["patience"],
    }
