"""Keeps up with an alias. Whatever goes wrong, the model in hand stays in use."""

import logging
import os
import threading
import weakref
from contextlib import suppress
from pathlib import Path

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.files import read_json, value_digest, write_json
from gesture_models.paths import Workspace
from gesture_models.runtime.bundle import Bundle, BundleError
from gesture_models.runtime.model import Model
from gesture_models.runtime.store.lookup import Address, Reference, bundle_in, downloads, fetch
from gesture_models.runtime.store.outages import RegistryDownError

_log = logging.getLogger("gesture_models")


class AliasWatcher:
    def __init__(
        self,
        reference: Reference,
        address: Address,
        every: float,
        outage: RegistryDownError | None = None,
        max_hands: int | None = None,
    ) -> None:
        """Given an `outage` that was just seen, starts from the last good copy without waiting again."""
        if not 0 < every <= threading.TIMEOUT_MAX:
            raise GestureError(f"every must be a number of seconds above 0, got {every}")
        self._reference = reference
        self._address = address
        self._max_hands = max_hands
        self._last_good = _last_good_file(reference, address)
        self._refreshing = threading.Lock()
        self.problem: str | None = None
        try:
            if outage:
                raise outage
            self.model = self._adopt(*fetch(reference, address))
        except (RegistryDownError, BundleError) as error:
            self.model = self._from_last_run(error)
        # The thread holds no strong reference, so that dropping the Recognizer ends it.
        dropped = threading.Event()
        weakref.finalize(self, dropped.set)
        threading.Thread(target=_poll, args=(weakref.ref(self), dropped, every), daemon=True).start()

    @classmethod
    def of(
        cls, model: str | os.PathLike[str], every: float, max_hands: int | None = None
    ) -> "AliasWatcher | None":
        """None for a folder or a version number, which never move."""
        if bundle_in(model) or (reference := Reference.parse(os.fspath(model))).wanted.isdecimal():
            return None
        return cls(reference, Address.of(Workspace.nearest()), every, max_hands=max_hands)

    def refresh(self) -> None:
        with self._refreshing:
            try:
                found = fetch(self._reference, self._address)
                if found != (self.model.bundle.folder, self.model.version):
                    self.model = self._adopt(*found)
                    _log.info("%s is now version %s", self._reference, self.model.version)
                self.problem = None
            except Exception as error:  # A registry fails in as many ways as its database and file store.
                self._report(error, self.model)

    def _adopt(self, folder: Path, version: str) -> Model:
        model = _tried(folder, version, self._max_hands)
        # A read-only home costs only the fallback at the next start.
        with suppress(OSError):
            record = {"name": self._reference.name, "wanted": self._reference.wanted}
            write_json(self._last_good, record | {"folder": str(folder), "version": version})
        return model

    def _from_last_run(self, error: GestureError) -> Model:
        try:
            last = read_json(self._last_good)
            model = _tried(Path(last["folder"]), last["version"], self._max_hands)
        except (GestureError, OSError):
            raise error from None
        self._report(error, model)
        return model

    def _report(self, error: Exception, kept: Model) -> None:
        if str(error) != self.problem:
            _log.warning("Keeping version %s of %s. %s", kept.version, self._reference.name, error)
        self.problem = str(error)


def followed_before(address: Address) -> list[Reference]:
    """The models of this registry that have a last good copy here."""
    found = []
    for file in sorted(downloads().glob("*.json")):
        with suppress(GestureError, OSError, KeyError, ValueError):
            last = read_json(file)
            if file == _last_good_file(reference := Reference(last["name"], last["wanted"]), address):
                found.append(reference)
    return found


def _last_good_file(reference: Reference, address: Address) -> Path:
    return downloads() / f"{value_digest(address.uri, str(reference))}.json"


def _tried(folder: Path, version: str, max_hands: int | None) -> Model:
    """A model that has shown it can answer."""
    model = Model(Bundle.open(folder).with_max_hands(max_hands), version)
    scores = model.classifier.run(np.zeros((1, *model.classifier.model_input.shape), np.float32))
    if scores.shape != (1, len(model.bundle.spec.labels)) or not np.isfinite(scores).all():
        raise BundleError(f"{folder}: its model does not give a score for each label")
    if model.bundle.spec.input.needs_hands:
        model.finder().networks.load()
    return model


def _poll(reference: "weakref.ref[AliasWatcher]", dropped: threading.Event, every: float) -> None:
    while not dropped.wait(every):
        if watcher := reference():
            watcher.refresh()
        del watcher
