"""Where else a version's files may be found."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.hands.networks.download import hand_networks
from gesture_models.paths import Workspace
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep.integrity import BUNDLE, MODEL, PARTS, RETIRED_TAG, SPEC
from gesture_models.runtime.bundle import NETWORKS_FOLDER, BundleError, behaviour_of
from gesture_models.runtime.store.lookup import Reference, fetch
from gesture_models.settings import read_yaml
from gesture_models.training.outputs import BUNDLE_FOLDER


@dataclass(frozen=True)
class Spare:
    origin: str
    folders: Mapping[str, Path]
    """By their place among a run's files."""

    @classmethod
    def of_stages(cls, origin: str, trained: Path, evaluated: Path) -> "Spare":
        return cls(origin, {BUNDLE: trained / BUNDLE_FOLDER, "training": trained, "evaluation": evaluated})

    def file(self, name: str) -> Path | None:
        for place, folder in self.folders.items():
            if name.startswith(f"{place}/") and (file := folder / name.removeprefix(f"{place}/")).exists():
                return file
        return None

    @property
    def behaviour(self) -> str | None:
        with suppress(OSError, ValueError, AttributeError):
            return behaviour_of(read_json(file)) if (file := self.file(SPEC)) else None
        return None


def spares(store: TaskStore, version: str, scratch: Path, needs_networks: bool) -> Iterator[Spare]:
    """The nearest first. What has to be fetched goes into `scratch`, and only when its turn comes."""
    workspace, tags = store.workspace, store.version(version).tags
    if workspace:
        for trained in sorted(workspace.trained(store.task, "any").parent.glob("*")):
            yield Spare.of_stages("the workspace", trained, workspace.evaluated(store.task, trained.name))
    if not store.address.embedded:
        with suppress(GestureError):
            downloaded, _ = fetch(Reference(store.name, version), store.address)
            yield Spare("this machine's download", {BUNDLE: downloaded})
    aliased, run_id = store.aliases().values(), store.run_id(version)
    for other in store.versions():
        number = str(other.version)
        is_akin = other.tags.get("behaviour") == tags.get("behaviour") or number in aliased
        if is_akin and RETIRED_TAG not in other.tags and store.run_of(other) not in (None, run_id):
            folder = store.download(number, PARTS, scratch / number)
            yield Spare(
                f"version {number}", {part: folder / part for part in (MODEL, "training", "evaluation")}
            )
    if workspace and (workspace.home / ".dvc").is_dir():
        with suppress(BundleError):
            yield _from_dvc(store, version, workspace, scratch / "dvc")
    if needs_networks:
        with suppress(GestureError):
            folder = hand_networks(_own_networks(workspace) if workspace else None)
            yield Spare("the hand networks", {f"{BUNDLE}/{NETWORKS_FOLDER}": folder})


def _own_networks(workspace: Workspace) -> Path | None:
    """Params that do not load must not stand in the way of a rollback."""
    with suppress(GestureError):
        if folder := read_yaml(workspace.params).get("hand_networks"):
            return workspace.source_path(folder)
    return None


def _from_dvc(store: TaskStore, version: str, workspace: Workspace, scratch: Path) -> Spare:
    from gesture_models.registry.upkeep.dvc_outputs import locked_outputs, recover

    with store.artifact(version, "provenance/dvc.lock") as lock:
        outputs = locked_outputs(lock)
    model = store.version(version).tags.get("model", "")
    for name, folder in (("trained", workspace.trained), ("evaluated", workspace.evaluated)):
        if output := outputs.get(folder(store.task, model).relative_to(workspace.root).as_posix()):
            recover(workspace, output, scratch / name)
    return Spare.of_stages("DVC's cache", scratch / "trained", scratch / "evaluated")
