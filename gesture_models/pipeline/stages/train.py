"""Trains one model and exports its bundle."""

import os
import shutil
import time

from gesture_models.console import say
from gesture_models.files import read_json, write_json
from gesture_models.pipeline.isolation import isolated
from gesture_models.training.outputs import FOLDS_FILE, HISTORY_FILE
from gesture_models.workspace.project import Project

# Set by a flow for one run. They change how far training gets, not what is stale.
SECONDS_VARIABLE = "GESTURES_TRAINING_SECONDS"
WARM_START_VARIABLE = "GESTURES_WARM_START"


def run(project: Project, name: str) -> None:
    task = project.params.models[name].task
    folder = project.workspace.trained(task, name)
    # DVC clears it too, but not on a Ray worker.
    shutil.rmtree(folder, ignore_errors=True)
    isolated(name, lambda: _train(project, name), folder)
    history = read_json(folder / HISTORY_FILE) if (folder / HISTORY_FILE).exists() else []
    write_json(project.workspace.report(task) / f"curves/{name}.json", history)


def _train(project: Project, name: str) -> None:
    from gesture_models.dataset.manifest import write_manifest
    from gesture_models.evaluation.cross_validation import train_with_folds
    from gesture_models.training.train import Shortcuts

    started = time.time()
    recipe = project.params.models[name]
    seconds = os.environ.get(SECONDS_VARIABLE)
    start = None
    if os.environ.get(WARM_START_VARIABLE):
        from gesture_models.registry.warm_start import champions_weights

        if start := champions_weights(project.workspace, recipe):
            say(f"{name}: starting from the champion's weights")
    shortcuts = Shortcuts(started + float(seconds) if seconds else None, start)
    folder = project.workspace.trained(recipe.task, name)
    count = project.params.tasks[recipe.task].split.folds
    answers = train_with_folds(name, recipe, project.task_data(recipe.task), count, folder, shortcuts)
    if answers is not None:
        write_manifest(folder / FOLDS_FILE, answers)
    say(f"{name}: trained in {time.time() - started:.0f} s")
