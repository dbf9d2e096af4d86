"""From a model's name to its bundle on this machine. Nothing here writes to a registry."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gesture_models.errors import GestureError
from gesture_models.files import value_digest
from gesture_models.paths import Workspace
from gesture_models.runtime.bundle import SPEC_FILE, Bundle, BundleError
from gesture_models.runtime.store import timeouts
from gesture_models.runtime.store.embedded import MODEL_PREFIX, EmbeddedStore
from gesture_models.runtime.store.locations import local_folder, resolved
from gesture_models.runtime.store.outages import RegistryDownError, outage, without_password

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion

BUNDLE_IN_MODEL = "data/bundle"

_Answer = TypeVar("_Answer")
_DATABASE = re.compile(r"(postgresql|mysql|mssql)[+:]")
_REFERENCE = re.compile(
    r"(?P<uri>models:/)?(?P<name>[\w.-]+)(?:@(?P<alias>[\w-]+)|/(?P<version>\d+|latest))?"
)


class ModelNotFoundError(GestureError):
    """The registry answered, and has no such model."""


@dataclass(frozen=True)
class Reference:
    name: str
    wanted: str
    """An alias, or a version number."""

    @classmethod
    def parse(cls, text: str) -> "Reference":
        if not (match := _REFERENCE.fullmatch(text)) or match["version"] == "latest":
            raise GestureError(
                f"{text}: not a bundle folder, and not a model such as pose, pose@previous, pose/3 "
                "or models:/gesture-pose@champion"
            )
        name = match["name"] if match["uri"] else MODEL_PREFIX + match["name"]
        return cls(name, match["alias"] or match["version"] or "champion")

    @property
    def task(self) -> str:
        return self.name.removeprefix(MODEL_PREFIX)

    def __str__(self) -> str:
        return f"{self.name}{'/' if self.wanted.isdecimal() else '@'}{self.wanted}"


@dataclass(frozen=True)
class Address:
    """Which registry: the one that MLFLOW_TRACKING_URI names, else the workspace's own."""

    uri: str
    embedded: EmbeddedStore | None

    @classmethod
    def of(cls, workspace: Workspace | None) -> "Address":
        if uri := os.environ.get("MLFLOW_TRACKING_URI"):
            database = Path(uri.removeprefix("sqlite:///")).resolve()
            if not (uri.startswith("sqlite:///") and (database.parent / "gates.yaml").exists()):
                return cls(uri, None)
            store = EmbeddedStore(database.parent)
            return cls(store.uri, store) if store.database == database else cls(uri, None)
        if workspace is None:
            raise GestureError("No registry: run this in a workspace, or set MLFLOW_TRACKING_URI.")
        store = EmbeddedStore(workspace.registry)
        return cls(store.uri, store)

    def client(self) -> "MlflowClient":
        """For work that may rightly take long, of a registry that has just shown that it answers."""
        client = self._connect()
        if self._remote_uris:
            timeouts.promptly(lambda: client.search_experiments(max_results=1))
            timeouts.promptly(lambda: client.search_registered_models(max_results=1))
        return client

    def ask(self, question: Callable[["MlflowClient"], _Answer]) -> _Answer:
        """One small read, which another machine must answer promptly."""
        client = self._connect()
        return timeouts.promptly(lambda: question(client)) if self._remote_uris else question(client)

    def _connect(self) -> "MlflowClient":
        # MLflow's seven retries wait over four minutes for a server that is off. The first has no pause.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        from mlflow import MlflowClient

        for uri in self._remote_uris:
            if _DATABASE.match(uri):
                _try_database(uri)
        return MlflowClient(self.uri, self._registry_uri)

    @property
    def _registry_uri(self) -> str:
        return os.environ.get("MLFLOW_REGISTRY_URI") or self.uri

    @property
    def _remote_uris(self) -> set[str]:
        return {uri for uri in (self.uri, self._registry_uri) if not uri.startswith("sqlite:")}

    def tasks(self) -> list[str]:
        """Every task that has a registered model."""
        if self.embedded:
            names = self.embedded.names()
        elif self.is_absent_file:
            names = []
        else:
            with self.errors_explained():
                found = self.ask(
                    lambda client: client.search_registered_models(f"name LIKE '{MODEL_PREFIX}%'", 1000)
                )
            names = [model.name for model in found]
        return sorted(name.removeprefix(MODEL_PREFIX) for name in names if name.startswith(MODEL_PREFIX))

    @property
    def is_absent_file(self) -> bool:
        """MLflow would create such a store on opening it."""
        return self.uri.startswith("sqlite:///") and not Path(self.uri.removeprefix("sqlite:///")).exists()

    def holds(self, task: str, entries: list[tuple[str, str | None]]) -> bool:
        """Whether each of these runs, and its version if it has one, is here. Unreachable counts as no."""
        name = MODEL_PREFIX + task
        if store := self.embedded:
            return all(
                store.has_run(run) and (not version or store.find(name, version)) for run, version in entries
            )
        try:
            with self.errors_explained():
                client = self.client()
                return all(
                    client.get_run(run).info.lifecycle_stage == "active"
                    and (not version or client.get_model_version(name, version))
                    for run, version in entries
                )
        except RegistryDownError:
            return False

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        from mlflow.exceptions import MlflowException
        from requests import RequestException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            yield
        except (MlflowException, RequestException, SQLAlchemyError, TimeoutError) as error:
            raise outage(str(self), error) from error

    def __str__(self) -> str:
        return without_password(self.uri)


def _try_database(uri: str) -> None:
    """MLflow would try ten times over 100 s, each with no time limit."""
    from sqlalchemy import NullPool, create_engine

    # So that an abandoned attempt ends too, and a follower's do not pile up.
    os.environ.setdefault("PGCONNECT_TIMEOUT", str(timeouts.seconds()))
    engine = create_engine(uri, poolclass=NullPool)
    timeouts.promptly(lambda: engine.connect().close())


def locate(model: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The bundle's folder, and its version if it comes from a registry."""
    if folder := bundle_in(model):
        return folder, None
    return fetch(Reference.parse(os.fspath(model)), Address.of(Workspace.nearest()))


def bundle_in(path: str | os.PathLike[str]) -> Path | None:
    """The bundle, if the path is one or is an MLflow model that holds one."""
    folders = (Path(path), Path(path) / BUNDLE_IN_MODEL)
    return next((folder.resolve() for folder in folders if (folder / SPEC_FILE).is_file()), None)


def downloads() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("gesture-models", appauthor=False) / "models"


def download_folder(version: "ModelVersion") -> Path:
    """A version's model never changes, so a copy stays good. Its number alone could be used again."""
    return downloads() / value_digest(version.source, version.run_id, version.creation_timestamp)


def fetch(reference: Reference, address: Address) -> tuple[Path, str]:
    if address.embedded:
        if not (stored := address.embedded.find(reference.name, reference.wanted)):
            raise not_found(reference, address)
        if folder := local_folder(stored[0]):
            return folder / BUNDLE_IN_MODEL, stored[1]
    if (found := _download(reference, address)) is None:
        raise not_found(reference, address)
    return found[0] / BUNDLE_IN_MODEL, found[1]


def not_found(reference: Reference, address: Address) -> ModelNotFoundError:
    return ModelNotFoundError(
        f"{reference} is not in {address}. `dvc repro` makes models, and `gestures models` lists them."
    )


def _download(reference: Reference, address: Address) -> tuple[Path, str] | None:
    from mlflow.exceptions import MlflowException

    def look_up(client: "MlflowClient") -> "ModelVersion":
        if reference.wanted.isdecimal():
            return client.get_model_version(reference.name, reference.wanted)
        return client.get_model_version_by_alias(reference.name, reference.wanted)

    if address.is_absent_file:
        return None
    with address.errors_explained():
        try:
            version = address.ask(look_up)
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                return None
            raise
        folder = download_folder(version)
        if not folder.exists():
            _download_bundle(version, address, folder)
    return folder, str(version.version)


def _download_bundle(version: "ModelVersion", address: Address, folder: Path) -> None:
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    location = address.ask(
        lambda client: resolved(
            location_of(client, version), lambda run: str(client.get_run(run).info.artifact_uri)
        )
    )
    files = get_artifact_repository(location, tracking_uri=address.uri)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        (model := Path(staging) / "model").mkdir()
        with timeouts.while_bytes_arrive():
            # A download of what is not there fails as if the server had.
            if not files.list_artifacts(BUNDLE_IN_MODEL):
                raise BundleError(f"{location}/{BUNDLE_IN_MODEL}: missing")
            files.download_artifacts(BUNDLE_IN_MODEL, str(model))
        # Only a whole bundle is kept, so that one bad download is not served for ever.
        Bundle.open(model / BUNDLE_IN_MODEL)
        try:
            model.rename(folder)
        except OSError:
            if not folder.exists():
                raise


def location_of(client: "MlflowClient", version: "ModelVersion") -> str:
    """The registry notes where a `models:/` source led, so a copy outlives the version that it names."""
    if str(version.source).startswith("models:"):
        return str(client.get_model_version_download_uri(version.name, version.version))
    return str(version.source)
