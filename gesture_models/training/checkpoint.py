"""The state of an unfinished run, in one file that is replaced atomically."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gesture_models.console import say
from gesture_models.files import write_atomically

FILE_NAME = "checkpoint.npz"


@dataclass
class Checkpoint:
    """The rate and the time to stop follow from the history, so they are not stored."""

    history: list[dict[str, float]] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)


def save(folder: Path, saved: Checkpoint, state: list[Any]) -> None:
    arrays: dict[str, Any] = {"history": np.array(json.dumps(saved.history))}
    arrays |= {f"state_{index}": variable.numpy() for index, variable in enumerate(state)}
    arrays |= {f"best_{index}": weights for index, weights in enumerate(saved.best_weights)}
    np.savez(content := io.BytesIO(), **arrays)
    write_atomically(folder / FILE_NAME, content.getvalue())


def restore(folder: Path, state: list[Any]) -> Checkpoint:
    """Load the checkpoint into `state`. Without a usable one, the run starts afresh."""
    path = folder / FILE_NAME
    if not path.exists():
        return Checkpoint()
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            history = json.loads(arrays["history"].item())
            values = [arrays[name] for name in arrays if name.startswith("state_")]
            best_weights = [arrays[name] for name in arrays if name.startswith("best_")]
        if [value.shape for value in values] != [tuple(variable.shape) for variable in state]:
            raise ValueError("it is of another model")
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        say(f"{path}: ignoring this checkpoint: {error}")
        return Checkpoint()
    for variable, value in zip(state, values, strict=True):
        variable.assign(value)
    return Checkpoint(history, best_weights)


def discard(folder: Path) -> None:
    (folder / FILE_NAME).unlink(missing_ok=True)
