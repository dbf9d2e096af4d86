"""A version's Keras weights, which its run keeps beside the bundle."""

import numpy as np

from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Network
from gesture_models.dataset.manifest import read_manifest
from gesture_models.files import read_json
from gesture_models.registry.store import TaskStore, task_store
from gesture_models.training.outputs import RECIPE_FILE, SEEN_FILE, WEIGHTS_FILE
from gesture_models.training.recipe import Recipe
from gesture_models.training.warm_start import WarmStart
from gesture_models.workspace import Workspace


def stored_network(store: TaskStore, version: str) -> tuple[Recipe, list[np.ndarray]] | None:
    """None for a model that is not a Keras network."""
    with store.artifact(version, "training") as folder:
        recipe = Recipe.model_validate(read_json(folder / RECIPE_FILE))
        if not isinstance(ARCHITECTURES[recipe.architecture], Network):
            return None
        with np.load(folder / WEIGHTS_FILE) as arrays:
            return recipe, list(arrays.values())


def champions_weights(workspace: Workspace, recipe: Recipe) -> WarmStart | None:
    """Only if the champion is this very network."""
    with task_store(workspace, recipe.task) as store:
        champion = store.aliases().get("champion")
        if not (champion and (network := stored_network(store, champion))):
            return None
        its, weights = network
        same = (its.architecture, its.spec, its.typed_options) == (
            recipe.architecture,
            recipe.spec,
            recipe.typed_options,
        )
        if not same:
            return None
        with store.artifact(champion, f"training/{SEEN_FILE}") as seen:
            return WarmStart(weights, store.bundle(champion).spec.labels, read_manifest(seen))
