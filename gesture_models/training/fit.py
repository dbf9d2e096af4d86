"""Trains a network: balanced, repeatable, stopped early, and resumed after a kill."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gesture_models.architectures.backend import keras
from gesture_models.console import progress, say
from gesture_models.errors import GestureError
from gesture_models.training import checkpoint
from gesture_models.training.recipe import TrainingSettings
from gesture_models.training.steps import Batches, Score, Stepper

History = list[dict[str, float]]

# Beyond this, a label with a handful of samples would shake every batch that holds one.
LARGEST_WEIGHT_RATIO = 50


def fit(
    build: "Callable[[], keras.Model]",
    batches: Callable[[int], Batches],
    validation: Callable[[], Batches],
    class_counts: np.ndarray,
    settings: TrainingSettings,
    checkpoints: Path,
    title: str,
    deadline: float | None = None,
    before_epoch: "Callable[[keras.Model, int], None] | None" = None,
) -> "tuple[keras.Model, History]":
    """The model with the weights of its best epoch, and a row of history per epoch.

    `batches` gets the epoch counted from 0; rows count from 1. Without validation samples the
    training loss picks the best epoch, and rows have no `val_loss` or `val_accuracy`.
    At `deadline`, in seconds since 1970, the epoch under way ends early and is the last.
    """
    # Layers are numbered per process; starting again gives every run the same names.
    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(settings.seed)
    model = build()
    stepper = Stepper(model, label_weights(class_counts, settings.class_balance), settings.weight_decay)
    saved = checkpoint.restore(checkpoints, stepper.state)
    history = saved.history
    if history:
        say(f"{title}: resuming after epoch {len(history)}")

    last_saved = time.monotonic()
    epochs = range(len(history), settings.epochs)
    for epoch in progress(epochs, title, len(epochs)):
        rate = _Schedule.after(history, settings).rate
        if before_epoch:
            before_epoch(model, epoch)
        trained = stepper.learn(_until(deadline, batches(epoch)), rate)
        if trained is None:
            raise GestureError(f"{title}: there are no training samples")
        history.append(_row(epoch + 1, rate, trained, stepper.score(validation())))
        weights = model.get_weights()
        # ReLU can turn NaN into 0, so a finite loss alone does not show that the weights are sound.
        if not all(np.isfinite(values).all() for values in (list(history[-1].values()), *weights)):
            checkpoint.discard(checkpoints)
            raise GestureError(
                f"{title}: the loss is not finite in epoch {epoch + 1}. "
                f"Lower learning_rate (now {rate:g}), or look for NaN in the inputs."
            )
        epochs_since_best = _Schedule.after(history, settings).epochs_since_best
        if epochs_since_best == 0 or settings.keep == "last":
            saved.best_weights = weights
        if epochs_since_best >= settings.patience or len(history) == settings.epochs or _is_past(deadline):
            break
        if time.monotonic() - last_saved >= settings.checkpoint_seconds:
            checkpoint.save(checkpoints, saved, stepper.state)
            last_saved = time.monotonic()

    model.set_weights(saved.best_weights)
    checkpoint.discard(checkpoints)
    return model, history


def label_weights(class_counts: np.ndarray, balance: float) -> np.ndarray:
    """Each label's weight in the loss: 1 on average over the samples, and 0 for a label with none."""
    counts = np.asarray(class_counts, float)
    present = counts > 0
    weights = np.zeros_like(counts)
    if present.any():
        weights[present] = np.minimum((counts.max() / counts[present]) ** balance, LARGEST_WEIGHT_RATIO)
        weights *= counts.sum() / (weights @ counts)
    return weights


@dataclass(frozen=True)
class _Schedule:
    rate: float
    epochs_since_best: int

    @classmethod
    def after(cls, history: History, settings: TrainingSettings) -> "_Schedule":
        rate, best_loss, epochs_since_best = settings.learning_rate, np.inf, 0
        for row in history:
            rate *= settings.epoch_factor
            loss = row.get("val_loss", row["loss"])
            if loss < best_loss:
                best_loss, epochs_since_best = loss, 0
                continue
            epochs_since_best += 1
            if epochs_since_best % settings.plateau_patience == 0:
                rate *= settings.plateau_factor
        return cls(rate, epochs_since_best)


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.time() > deadline


def _until(deadline: float | None, batches: Batches) -> Batches:
    for batch in batches:
        yield batch
        if _is_past(deadline):
            return


def _row(epoch: int, rate: float, trained: Score, validated: Score | None) -> dict[str, float]:
    row = {"epoch": epoch, "loss": trained.loss, "accuracy": trained.accuracy}
    if validated is not None:
        row |= {"val_loss": validated.loss, "val_accuracy": validated.accuracy}
    return row | {"learning_rate": rate}
