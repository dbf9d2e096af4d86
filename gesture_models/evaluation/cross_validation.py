"""Scoring a recipe on samples that its own model learned from, by training it again without them."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.manifest import readable_by, usable
from gesture_models.dataset.splits.folds import folds, scarce_folds
from gesture_models.evaluation.events import fitted_curve
from gesture_models.evaluation.evidence import evidence
from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.records import Scores
from gesture_models.evaluation.scoring import score
from gesture_models.evaluation.streams import films_among
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.model import Model
from gesture_models.training.recipe import Recipe
from gesture_models.training.shortcuts import record_shortcuts
from gesture_models.training.train import Shortcuts, TaskData, train


def cross_validate(
    model: str, recipe: Recipe, data: TaskData, count: int | None
) -> tuple[dict[str, Scores], Scores]:
    """Each fold's scores, and those of all together."""
    answers = {}
    for name, rows in folds(data.rows, count):
        say(f"{model}: holding out {name}")
        own = _held_out_answers(model, recipe, replace(data, rows=rows), Shortcuts())
        answers[name] = own.assign(group=name, basis="person") if count is None else own
    by_fold = {name: summarise(own) for name, own in answers.items() if len(own)}
    return by_fold, summarise(pd.concat(answers.values()))


def train_with_folds(
    name: str, recipe: Recipe, data: TaskData, count: int, folder: Path, shortcuts: Shortcuts
) -> pd.DataFrame | None:
    """Trains the model into `folder`. Returns the folds' answers, if a label is too scarce to do without."""
    parts = list(scarce_folds(readable_by(data.rows, recipe.spec), count))

    def share(models_left: int) -> Shortcuts:
        if shortcuts.deadline is None:
            return shortcuts
        return replace(shortcuts, deadline=time.time() + (shortcuts.deadline - time.time()) / models_left)

    own = share(len(parts) + 1)
    train_with_trigger(name, recipe, data, folder, own)
    record_shortcuts(folder, bool(own.start), own.deadline)
    answers = []
    for done, rows in enumerate(parts):
        test, own = rows[rows["side"] == "test"], share(len(parts) - done)
        say(f"{name}: fold {done + 1} of {len(parts)}, for want of real test samples")
        if own.start and test["digest"].isin(own.start.seen["digest"]).any():
            own = replace(own, start=None)
        answers.append(_held_out_answers(name, recipe, replace(data, rows=rows), own))
    return pd.concat(answers).assign(by_folds=True) if answers else None


def train_with_trigger(
    name: str, recipe: Recipe, data: TaskData, folder: Path, shortcuts: Shortcuts
) -> Bundle:
    """A model, with the curve of its events on the validation side."""
    bundle = train(name, recipe, data, folder, shortcuts)
    validation = readable_by(usable(data.rows[data.rows["side"] == "val"]), recipe.spec)
    validation = evidence(validation)
    if not data.cache.clips:
        # A still says nothing of how long a pose should be held, and has set the model's thresholds already.
        validation = films_among(validation, data.cache, len(validation))
    if validation.empty:
        return bundle
    answers = score(Model(bundle), validation, data.cache)
    return bundle.amended(trigger=fitted_curve(answers, bundle.spec))


def _held_out_answers(name: str, recipe: Recipe, data: TaskData, shortcuts: Shortcuts) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        bundle = train(name, recipe, data, Path(folder), shortcuts)
        return score(Model(bundle), data.rows[data.rows["side"] == "test"], data.cache)
