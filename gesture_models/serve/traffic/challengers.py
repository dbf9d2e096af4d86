"""The models that run in the shadow of those being served. Each follows its alias, which may come and go."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.runtime.model import Model
from gesture_models.runtime.recognizer import Recognizer
from gesture_models.runtime.store.lookup import ModelNotFoundError, Reference, bundle_in, locate
from gesture_models.serve.catalogue import SECONDS_BETWEEN_LOOKS, Catalogue, by_task


class Challengers:
    def __init__(self, catalogue: Catalogue, named: Sequence[str], by_alias: bool) -> None:
        """With `by_alias`, a task that has none `named` gets whichever version is its `challenger`."""
        self._catalogue = catalogue
        self._named = by_task(named)
        self._by_alias = by_alias
        if strays := self._named.keys() - (catalogue.named or self._named).keys():
            raise GestureError(f"{self._named[min(strays)]} is for {min(strays)}, which is not being served")
        self.models: dict[str, Model] = {}
        self._said: dict[str, str] = {}
        self._stopped = threading.Event()

    def start(self) -> None:
        if self._named or self._by_alias:
            threading.Thread(target=self._keep_looking, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _keep_looking(self) -> None:
        while not self._stopped.is_set():
            for task in self._catalogue.recognizers:
                if task in self._named or self._by_alias:
                    self._announce(task, self._look(task))
            self._stopped.wait(SECONDS_BETWEEN_LOOKS)

    def _look(self, task: str) -> str:
        wanted, model = self._named.get(task) or self._alias_of(task), self.models.get(task)
        try:
            if not model or locate(wanted) != (model.bundle.folder, model.version):
                model = self.models[task] = Recognizer.load(wanted, max_hands=self._catalogue.max_hands).model
        except Exception as error:  # Whatever is wrong with a challenger is no concern of the answers.
            self.models.pop(task, None)
            is_vacant = isinstance(error, ModelNotFoundError) and task not in self._named
            return f"Not shadowing {task}: {'it has no challenger now' if is_vacant else error}"
        return f"Shadowing {task} with " + (f"version {model.version}" if model.version else wanted)

    def _alias_of(self, task: str) -> str:
        served = self._catalogue.named.get(task, task)
        return (
            f"models:/{replace(Reference.parse(task if bundle_in(served) else served), wanted='challenger')}"
        )

    def _announce(self, task: str, news: str) -> None:
        if self._said.get(task) != news:
            say(news)
        self._said[task] = news
