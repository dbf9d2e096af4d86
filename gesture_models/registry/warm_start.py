"""A version's Keras weights, which its run keeps beside the bundle."""

from contextlib import suppress

import numpy as np

from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Network
from gesture_models.dataset.manifest import read_manifest
from gesture_models.files import read_json
from gesture_models.paths import Workspace
from gesture_models.registry.store import TaskStore, task_store
from gesture_models.registry.upkeep.integrity import SPEC
from gesture_models.registry.upkeep.repair import sound_copy
from gesture_models.runtime.bundle import BundleError
from gesture_models.training.outputs import RECIPE_FILE, SEEN_FILE, WEIGHTS_FILE
from gesture_models.training.recipe import Recipe
from gesture_models.training.warm_start import WarmStart

_SAME_NETWORK = ("architecture", "spec", "typed_options")


def stored_network(store: TaskStore, version: str) -> tuple[Recipe, WarmStart] | None:
    """None for a model that is not a Keras network."""
    with sound_copy(store, version) as files:
        folder = files / "training"
        recipe = Recipe.model_validate(read_json(folder / RECIPE_FILE))
        if not isinstance(ARCHITECTURES[recipe.architecture], Network):
            return None
        with np.load(folder / WEIGHTS_FILE) as arrays:
            weights = list(arrays.values())
        return recipe, WarmStart(
            weights, read_json(files / SPEC)["labels"], read_manifest(folder / SEEN_FILE)
        )


def champions_weights(workspace: Workspace, recipe: Recipe) -> WarmStart | None:
    """Only if the champion is this very network. One beyond repair is for the register stage to report."""
    with task_store(workspace, recipe.task) as store, suppress(BundleError):
        if (champion := store.aliases().get("champion")) and (network := stored_network(store, champion)):
            its, start = network
            if all(getattr(its, key) == getattr(recipe, key) for key in _SAME_NETWORK):
                return start
    return None
