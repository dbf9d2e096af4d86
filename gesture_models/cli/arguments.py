"""What a command makes of its MODEL and DIR arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.registry.store import TaskStore


@contextmanager
def opened_version(model: str, reading: bool = False) -> "Iterator[tuple[TaskStore, str]]":
    from gesture_models.registry.history import retired_numbers
    from gesture_models.registry.store import task_store
    from gesture_models.runtime.store.lookup import Reference, not_found

    reference = Reference.parse(model)
    with task_store(Workspace.nearest(), reference.task, reference.name, reading) as store:
        version = store.aliases().get(reference.wanted, reference.wanted)
        if version not in {str(one.version) for one in store.versions()}:
            if version in retired_numbers(store):
                raise GestureError(f"{reference} was retired by `gestures forget`, and is erased")
            raise not_found(reference, store.address)
        yield store, version


def unused(folder: Path) -> Path:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise GestureError(f"{folder} is not an empty folder, so nothing was written")
    return folder
