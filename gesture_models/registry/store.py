"""One task's runs and versions in MLflow."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import DatasetInput, Metric, Param, Run, ViewType
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.utils.mlflow_tags import MLFLOW_EXPERIMENT_KIND

from gesture_models.errors import GestureError
from gesture_models.evaluation.records import Metrics
from gesture_models.files import read_json, read_record
from gesture_models.paths import Workspace
from gesture_models.registry.turns import Turn
from gesture_models.registry.upkeep.integrity import METRICS, RETIRED_TAG, SPEC
from gesture_models.registry.upkeep.schema import prepare, stand_in
from gesture_models.registry.version_tags import bundle_tags, evaluation_tags
from gesture_models.runtime.bundle import Bundle, BundleError
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.locations import local_folder, run_holding
from gesture_models.runtime.store.lookup import BUNDLE_IN_MODEL, Address, Reference, fetch, location_of

_AS_TRAINING = {MLFLOW_EXPERIMENT_KIND: "custom_model_development"}


@contextmanager
def open_registry(
    workspace: Workspace | None, reading: bool = False
) -> Iterator[tuple[MlflowClient, Address]]:
    """Held by one process of a workspace at a time. Between machines, `TaskStore.turn` does that.

    An embedded store that may not be written to opens only for `reading`.
    """
    address = Address.of(workspace)
    embedded = address.embedded
    if embedded and embedded.is_read_only:
        if not reading:
            raise GestureError(f"{embedded.folder}: this registry is read-only, so nothing was changed")
        with tempfile.TemporaryDirectory() as scratch, address.errors_explained():
            yield MlflowClient(uri := stand_in(embedded, Path(scratch)).uri, uri), address
        return
    folder = embedded.folder if embedded else workspace.registry if workspace else None
    with FileLock(folder / ".lock") if folder and (embedded or os.access(folder, os.W_OK)) else nullcontext():
        if embedded:
            prepare(embedded)
        with address.errors_explained():
            yield address.client(), address


@contextmanager
def task_store(
    workspace: Workspace | None, task: str, name: str | None = None, reading: bool = False
) -> Iterator["TaskStore"]:
    with open_registry(workspace, reading) as (client, address):
        yield TaskStore(client, address, task, workspace, name)


def search_versions(client: MlflowClient, query: str = "") -> list[ModelVersion]:
    found = page = client.search_model_versions(query)
    while page.token:
        page = client.search_model_versions(query, page_token=page.token)
        found.extend(page)
    return list(found)


class TaskStore:
    def __init__(
        self,
        client: MlflowClient,
        address: Address,
        task: str,
        workspace: Workspace | None = None,
        name: str | None = None,
    ) -> None:
        """`name` is for a registered model that is not named after its task."""
        self.client = client
        self.address = address
        self.task = task
        self.workspace = workspace
        self.name = name or MODEL_PREFIX + task
        self._turn: Turn | None = None
        self._tags_from_run = cache(self._read_tags_from_run)

    @cached_property
    def experiment_id(self) -> str:
        if (experiment := self.client.get_experiment_by_name(self.name)) is None:
            location = f"{self.address.embedded.artifacts}/{self.task}" if self.address.embedded else None
            try:
                return str(self.client.create_experiment(self.name, location, _AS_TRAINING))
            except MlflowException:
                # Another machine may have just made it.
                if (experiment := self.client.get_experiment_by_name(self.name)) is None:
                    raise
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        for key, value in _AS_TRAINING.items() - experiment.tags.items():
            self.client.set_experiment_tag(experiment.experiment_id, key, value)
        return str(experiment.experiment_id)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keeps other machines from changing this task. The embedded store's file lock already does."""
        if self._turn or self.address.embedded:
            yield
            return
        self._turn = Turn(self.client, self.experiment_id, self.name)
        try:
            with self._turn.held():
                yield
        finally:
            self._turn = None

    def confirm_turn(self) -> None:
        if self._turn:
            self._turn.confirm()

    def runs(self, filter_string: str = "") -> list[Run]:
        """Newest first."""
        return self.search_runs(self.experiment_id, filter_string, ViewType.ACTIVE_ONLY)

    def search_runs(self, experiment_id: str, filter_string: str, view: int) -> list[Run]:
        found = page = self.client.search_runs([experiment_id], filter_string, view)
        while page.token:
            page = self.client.search_runs([experiment_id], filter_string, view, page_token=page.token)
            found.extend(page)
        return list(found)

    def files_of(self, run: Run) -> ArtifactRepository:
        return get_artifact_repository(run.info.artifact_uri, tracking_uri=self.address.uri)

    def log_run(
        self,
        key: str,
        name: str,
        params: Mapping[str, Any],
        metrics: list[tuple[str, float, int]],
        tags: Mapping[str, str],
        artifacts: Mapping[str, list[Path]],
        datasets: Sequence[DatasetInput] = (),
        seconds: float = 0,
        failed: bool = False,
    ) -> str:
        """The run for `key`: the one logged before if that was finished, else a new one of `seconds`."""
        for run in self.runs(f"tags.candidate = '{key}'"):
            if run.info.status != "RUNNING":
                return str(run.info.run_id)
            self.client.delete_run(run.info.run_id)
        now = int(time.time() * 1000)
        run_id = self.client.create_run(
            self.experiment_id, now - round(seconds * 1000), {**tags, "candidate": key}, name
        ).info.run_id
        self.client.log_inputs(run_id, list(datasets))
        self.client.log_batch(
            run_id,
            [Metric(metric, value, now, step) for metric, value, step in metrics],
            [Param(param, str(value)[:6000]) for param, value in params.items()],
        )
        for folder, paths in artifacts.items():
            for path in paths:
                log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
                log(run_id, str(path), folder)
        self.client.set_terminated(run_id, "FAILED" if failed else "FINISHED", now)
        return str(run_id)

    def model(self) -> RegisteredModel | None:
        try:
            return self.client.get_registered_model(self.name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None

    def aliases(self) -> dict[str, str]:
        model = self.model()
        return {alias: str(version) for alias, version in model.aliases.items()} if model else {}

    def versions(self) -> list[ModelVersion]:
        """Oldest first."""
        found = search_versions(self.client, f"name = '{self.name}'")
        return sorted(map(self._described, found), key=lambda version: int(version.version))

    def version(self, number: str) -> ModelVersion:
        return self._described(self.client.get_model_version(self.name, number))

    def _described(self, version: ModelVersion) -> ModelVersion:
        """One that was registered through MLflow itself lacks our tags, but its run can tell them."""
        if "behaviour" not in version.tags and (run_id := self.run_of(version)):
            version.tags.update(self._tags_from_run(run_id) | version.tags)
        return version

    def _read_tags_from_run(self, run_id: str) -> dict[str, str]:
        """Those of the run's own version, else as many as its files still give."""
        for version in search_versions(self.client, f"run_id = '{run_id}'"):
            if "behaviour" in version.tags and self.run_of(version) == run_id:
                return dict(version.tags)
        try:
            of_run = self.client.get_run(run_id).data.tags
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return {}
        tags = {key: value for key, value in of_run.items() if not key.startswith("mlflow.")}
        with tempfile.TemporaryDirectory() as scratch, suppress(OSError, ValueError, KeyError, TypeError):
            files = self.download_of_run(run_id, (SPEC, METRICS), Path(scratch))
            tags |= bundle_tags(read_json(files / SPEC))
            tags |= evaluation_tags(read_record(files / METRICS, Metrics))
        return tags

    def version_with(self, identity: str) -> str | None:
        live = (one for one in self.versions() if RETIRED_TAG not in one.tags)
        return next((str(one.version) for one in live if one.tags.get("identity") == identity), None)

    def is_retired(self, version: str) -> bool:
        return RETIRED_TAG in self.version(version).tags

    def run_id(self, version: str) -> str:
        found = self.client.get_model_version(self.name, version)
        if not (run_id := self.run_of(found)):
            raise BundleError(
                f"{self.name}/{version} was registered from {found.source}, which is not the model of a run "
                "that `dvc repro` logged, so it has no records to be checked against"
            )
        return run_id

    def run_of(self, version: ModelVersion) -> str | None:
        """The run that holds its files and records. Copies share their original's."""
        return run_holding(location_of(self.client, version))

    def add_version(self, run_id: str, model_folder: Path, tags: Mapping[str, str]) -> str:
        plain = f"Hand gestures of the task {self.task}."
        # MLflow's pages follow the browser's own switch, and start on those for traces, which are empty.
        linked = f"{plain} [Its runs](#/experiments/{self.experiment_id}/runs?workflowType=machine_learning)"
        if (model := self.model()) is None:
            self.client.create_registered_model(self.name, description=linked)
        elif model.description == plain:
            self.client.update_registered_model(self.name, linked)
        # The files go first: a version must never name a model that is not all there.
        self.client.log_artifacts(run_id, str(model_folder), "model")
        source = f"{self.client.get_run(run_id).info.artifact_uri}/model"
        self.confirm_turn()
        return str(self.client.create_model_version(self.name, source, run_id, dict(tags)).version)

    def set_alias(self, alias: str, version: str | None) -> None:
        if self.aliases().get(alias) == version:
            return
        self.confirm_turn()
        if version:
            self.client.set_registered_model_alias(self.name, alias, version)
        else:
            self.client.delete_registered_model_alias(self.name, alias)

    def bundle(self, version: str) -> Bundle:
        folder, _ = fetch(reference := Reference(self.name, version), self.address)
        try:
            return Bundle.open(folder)
        except BundleError:
            if not self.address.embedded:
                # Only this machine's download is at fault: it was whole when it came.
                shutil.rmtree(str(folder).removesuffix(BUNDLE_IN_MODEL))
            return Bundle.open(fetch(reference, self.address)[0])

    def location(self, version: str) -> str:
        """Where the files of the version's run are, for a message."""
        uri = str(self.client.get_run(self.run_id(version)).info.artifact_uri)
        return str(local_folder(uri) or uri)

    def download(self, version: str, paths: Iterable[str], folder: Path) -> Path:
        """Copies those of a run's files and folders that are there, each to its path under `folder`."""
        return self.download_of_run(self.run_id(version), paths, folder)

    def download_of_run(self, run_id: str, paths: Iterable[str], folder: Path) -> Path:
        listed = cache(
            lambda parent: {one.path for one in self.client.list_artifacts(run_id, parent or None)}
        )
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            if path in listed(path.rpartition("/")[0]):
                self.client.download_artifacts(run_id, path, str(folder))
        return folder

    @contextmanager
    def artifact(self, version: str, path: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            if not (copy := self.download(version, [path], Path(folder)) / path).exists():
                raise BundleError(f"{self.location(version)}/{path}: missing")
            yield copy
