"""Looking the champion over before a run. While all is well, the embedded store is read without MLflow."""

from gesture_models.paths import Workspace
from gesture_models.registry.upkeep.integrity import FILES_TAG, RETIRED_TAG, Tags, damaged, sealed_controls
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.locations import local_folder
from gesture_models.runtime.store.lookup import Address, RegistryDownError


def champion_is_in_order(workspace: Workspace, task: str, controls: Controls) -> bool:
    """Repairs its files, then says whether it is whole and carries `controls`. Unreachable counts as no."""
    if embedded := Address.of(workspace).embedded:
        if not (found := embedded.find(MODEL_PREFIX + task, "champion")):
            return True
        model, version = local_folder(found[0]), found[1]
        tags = next(
            tags for number, _, tags in embedded.versions(MODEL_PREFIX + task) if str(number) == version
        )
        if RETIRED_TAG in tags:
            return False
        if model and FILES_TAG in tags and not damaged(model.parent, tags):
            return _carries(tags, controls)

    from gesture_models.registry.store import task_store
    from gesture_models.registry.upkeep.repair import fault_of

    try:
        with task_store(workspace, task) as store:
            champion = store.aliases().get("champion")
            return not champion or (
                not fault_of(store, champion) and _carries(store.version(champion).tags, controls)
            )
    except RegistryDownError:
        return False


def _carries(tags: Tags, controls: Controls) -> bool:
    labels, own = sealed_controls(tags)
    return controls.for_labels(labels) == own
