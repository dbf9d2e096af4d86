"""Looking the champion over before a run. While all is well, the embedded store is read without MLflow."""

import json
from collections.abc import Mapping

from gesture_models.paths import Workspace
from gesture_models.registry.upkeep.integrity import COMMANDS_TAG, FILES_TAG, Tags, damaged
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.locations import local_folder
from gesture_models.runtime.store.lookup import Address, RegistryDownError


def champion_is_in_order(workspace: Workspace, task: str, commands: Mapping[str, str]) -> bool:
    """Repairs its files, then says whether it is whole and carries `commands`. Unreachable counts as no."""
    if embedded := Address.of(workspace).embedded:
        if not (found := embedded.find(MODEL_PREFIX + task, "champion")):
            return True
        model, version = local_folder(found[0]), found[1]
        tags = next(
            tags for number, _, tags in embedded.versions(MODEL_PREFIX + task) if str(number) == version
        )
        if model and FILES_TAG in tags and not damaged(model.parent, tags):
            return _carries(tags, commands)

    from gesture_models.registry.store import task_store
    from gesture_models.registry.upkeep.repair import fault_of

    try:
        with task_store(workspace, task) as store:
            champion = store.aliases().get("champion")
            return not champion or (
                not fault_of(store, champion) and _carries(store.version(champion).tags, commands)
            )
    except RegistryDownError:
        return False


def _carries(tags: Tags, commands: Mapping[str, str]) -> bool:
    return all(commands.get(label) == own for label, own in json.loads(tags[COMMANDS_TAG]).items())
