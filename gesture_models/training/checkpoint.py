"""The state of an unfinished run, in one file that is replaced atomically."""

import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gesture_models.console import say

FILE_NAME = "checkpoint.npz"
PARTIAL_NAME = "checkpoint.partial"


@dataclass
class Progress:
    """The rate and the time to stop follow from the history, so they are not stored."""

    history: list[dict[str, float]] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)


def save(folder: Path, progress: Progress, state: list[Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays: dict[str, Any] = {"history": np.array(json.dumps(progress.history))}
    arrays |= {f"state_{index}": variable.numpy() for index, variable in enumerate(state)}
    arrays |= {f"best_{index}": weights for index, weights in enumerate(progress.best_weights)}
    with (folder / PARTIAL_NAME).open("wb") as file:
        np.savez(file, **arrays)
    (folder / PARTIAL_NAME).replace(folder / FILE_NAME)


def restore(folder: Path, state: list[Any]) -> Progress:
    """Load the checkpoint into `state`. Without a usable one, the run starts afresh."""
    path = folder / FILE_NAME
    if not path.exists():
        return Progress()
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            history = json.loads(arrays["history"].item())
            values = [arrays[name] for name in arrays if name.startswith("state_")]
            best_weights = [arrays[name] for name in arrays if name.startswith("best_")]
        if [value.shape for value in values] != [tuple(variable.shape) for variable in state]:
            raise ValueError("it is of another model")
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        say(f"{path}: ignoring this checkpoint: {error}")
        return Progress()
    for variable, value in zip(state, values, strict=True):
        variable.assign(value)
    return Progress(history, best_weights)


def discard(folder: Path) -> None:
    for name in (FILE_NAME, PARTIAL_NAME):
        (folder / name).unlink(missing_ok=True)
