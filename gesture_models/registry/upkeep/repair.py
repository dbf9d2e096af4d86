"""Putting a version's missing or damaged files back."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.files import read_json, write_atomically
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep import integrity
from gesture_models.registry.upkeep.integrity import BUNDLE, FILES_TAG, MODEL, PROBES, SPEC, damaged, is_sound
from gesture_models.registry.upkeep.spares import Spare, spares
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle, BundleError, spec_text
from gesture_models.runtime.controls import Controls
from gesture_models.settings import read_yaml


@contextmanager
def sound_copy(store: TaskStore, version: str) -> Iterator[Path]:
    """The registry's own files of a version, repaired first if they need it. BundleError if none can."""
    tags = dict(store.version(version).tags)
    if why := tags.get(integrity.RETIRED_TAG):
        raise BundleError(f"version {version} of {store.task} is retired: it {why}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = store.download(version, integrity.PARTS, Path(scratch) / "run")
        if damaged(folder, tags):
            _Repair(store, version, folder, dict(tags)).run(Path(scratch) / "spares")
        seal = integrity.seal(folder)
        if not seal.items() <= tags.items():
            _seal_versions_of_run(store, store.run_id(version), seal)
        yield folder


def _seal_versions_of_run(store: TaskStore, run_id: str, seal: dict[str, str]) -> None:
    """Copies share files, so one left with an older seal would undo the other's repair."""
    for version in store.versions():
        if store.run_of(version) == run_id:
            stored = store.client.get_model_version(store.name, version.version).tags
            for key, value in (version.tags | stored | seal).items():
                if stored.get(key) != value:
                    store.client.set_model_version_tag(store.name, version.version, key, value)


def fault_of(store: TaskStore, version: str) -> str | None:
    """What is still wrong with a version's files after repair."""
    try:
        with sound_copy(store, version):
            return None
    except BundleError as error:
        return str(error)


@dataclass
class _Repair:
    store: TaskStore
    version: str
    folder: Path
    """A copy of the version's files, kept in step with the registry."""
    tags: dict[str, str]

    def run(self, scratch: Path) -> None:
        # Until bundle.json is back, an unsealed version does not say which files it has.
        needs_networks = any(NETWORKS_FOLDER in name or name == SPEC for name in self._damaged)
        twins = []
        for spare in spares(self.store, self.version, scratch, needs_networks):
            if spare.behaviour and spare.behaviour == self.tags.get("behaviour"):
                twins.append(spare)
                self._restore_spec(spare)
            self._restore_same_bytes(spare)
            if not self._damaged:
                return
        if self._has_whole_bundle:
            for twin in twins:
                self._restore_records(twin)
            self._package_again(scratch / MODEL)
        if lost := list(self._damaged):
            cause = "damaged" if (self.folder / lost[0]).exists() else "missing"
            others = f" (so are {len(lost) - 1} more of its files)" * (len(lost) > 1)
            raise BundleError(
                f"{self.store.location(self.version)}/{lost[0]}: {cause}, and no copy of it was found{others}"
            )

    @property
    def _damaged(self) -> dict[str, str | None]:
        return damaged(self.folder, self.tags)

    @property
    def _has_whole_bundle(self) -> bool:
        lost = self._damaged
        return SPEC not in lost and not any(
            f"{BUNDLE}/{name}" in lost for name in read_json(self.folder / SPEC)["files"]
        )

    def _restore_same_bytes(self, spare: Spare) -> None:
        for name, digest in self._damaged.items():
            if digest and (file := spare.file(name)) and is_sound(file, digest, self.tags):
                self._put(name, file.read_bytes(), spare.origin)

    def _restore_spec(self, twin: Spare) -> None:
        """The same model's bundle.json differs only by its name and controls."""
        if SPEC in self._damaged and (file := twin.file(SPEC)):
            stated = self._controls().written_into(read_json(file)) | {"name": self.tags["model"]}
            write_atomically(trial := self.folder / Path(SPEC).name, spec_text(stated))
            if is_sound(trial, None, self.tags):
                self._put(SPEC, trial.read_bytes(), twin.origin)

    def _controls(self) -> Controls:
        if integrity.COMMANDS_TAG in self.tags:
            return integrity.sealed_controls(self.tags)[1]
        with suppress(GestureError), self.store.artifact(self.version, "provenance/params.yaml") as params:
            return Controls.of(read_yaml(params)["tasks"][self.store.task])
        return Controls()

    def _restore_records(self, twin: Spare) -> None:
        """What was noted of the same model on another occasion serves as well."""
        if any(name.startswith(PROBES) for name in self._damaged) and (probes := twin.file(PROBES)):
            self._replace_folder(PROBES, probes, twin.origin)
        for name in self._damaged:
            if not _is_packaging(name) and (file := twin.file(name)) and is_sound(file, None, self.tags):
                self._unseal(name)
                self._put(name, file.read_bytes(), twin.origin)

    def _package_again(self, staging: Path) -> None:
        if self._damaged and all(map(_is_packaging, self._damaged)):
            from gesture_models.registry.packaging import save_model

            save_model(Bundle.open(self.folder / BUNDLE), self.folder / PROBES, staging)
            self._replace_folder(MODEL, staging, "its bundle")

    def _replace_folder(self, part: str, source: Path, origin: str) -> None:
        shutil.rmtree(self.folder / part, ignore_errors=True)
        shutil.copytree(source, self.folder / part, copy_function=shutil.copyfile)
        self._unseal(f"{part}/")
        self.store.client.log_artifacts(self.store.run_id(self.version), str(self.folder / part), part)
        self._report(part, origin)

    def _put(self, name: str, content: bytes, origin: str) -> None:
        write_atomically(self.folder / name, content)
        run_id = self.store.run_id(self.version)
        self.store.client.log_artifact(run_id, str(self.folder / name), name.rpartition("/")[0])
        self._report(name, origin)

    def _unseal(self, prefix: str) -> None:
        if FILES_TAG in self.tags:
            sealed = json.loads(self.tags[FILES_TAG]).items()
            self.tags[FILES_TAG] = json.dumps(
                {name: own for name, own in sealed if not name.startswith(prefix)}
            )

    def _report(self, name: str, origin: str) -> None:
        say(f"{self.store.name}: repaired {name} of version {self.version} from {origin}")


def _is_packaging(name: str) -> bool:
    """One of the files that MLflow needs around a bundle."""
    return name.startswith(f"{MODEL}/") and not name.startswith(f"{BUNDLE}/")
