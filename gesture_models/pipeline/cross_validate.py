"""Scoring a recipe with each person, or each fold of groups, held out in turn."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.folds import folds
from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.scoring import score
from gesture_models.pipeline.project import Project
from gesture_models.pipeline.stages.train import task_data
from gesture_models.runtime.model import Model
from gesture_models.training.train import Shortcuts, train


def cross_validate(project: Project, model: str, count: int | None) -> dict[str, Any]:
    project.require("models", model)
    recipe = project.params.models[model]
    data = task_data(project, recipe.task)
    test_only = {name for name, source in project.params.sources.items() if source.side == "test"}
    answers = {}
    for name, rows in folds(data.rows, count, test_only):
        say(f"{model}: holding out {name}")
        with tempfile.TemporaryDirectory() as folder:
            bundle = train(model, recipe, replace(data, rows=rows), Path(folder), Shortcuts())
            test = rows[rows["side"] == "test"]
            if count is None:
                test = test.assign(group=name, basis="person")
            answers[name] = score(Model(bundle), test, data.cache, data.roots)
    by_fold = {name: summarise(own) for name, own in answers.items() if len(own)}
    return {"folds": by_fold, "all": summarise(pd.concat(answers.values()))}
