"""The models being served. Each follows its alias, and one that does not exist yet is waited for."""

import threading
from collections.abc import Sequence

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.recognizer import Recognizer
from gesture_models.runtime.store.alias_watcher import AliasWatcher, followed_before
from gesture_models.runtime.store.lookup import Address, Reference, bundle_in
from gesture_models.runtime.store.outages import RegistrySilentError

SECONDS_BETWEEN_LOOKS = 2
NO_CHAMPION = "There is no champion yet. It will be served as soon as `dvc repro` or the page has made one."
LOADING = "Waiting for the registry's answer"


def by_task(models: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for model in models:
        folder = bundle_in(model)
        task = Bundle.open(folder).spec.task if folder else Reference.parse(model).task
        if task in named:
            raise GestureError(f"{named[task]} and {model} are both for {task}; name one of them")
        named[task] = model
    return named


class Catalogue:
    def __init__(self, models: Sequence[str], max_hands: int | None = None) -> None:
        """With no models named, serves the champion of every task that the registry has or gains."""
        self.named = by_task(models)
        self.max_hands = max_hands
        needs_registry = not models or not all(map(bundle_in, models))
        self._address = Address.of(Workspace.nearest()) if needs_registry else None
        # Replaced and never changed, so that a request needs no lock to read them.
        self.recognizers: dict[str, Recognizer] = {}
        self.waiting = dict.fromkeys(self.named, LOADING)
        """Why each task that is not served yet is not."""
        self.why_empty = LOADING
        """What to tell a caller while there is no model at all."""
        self._stopped = threading.Event()
        # What is on this machine is served from the first request. Nothing waits for another machine.
        if self._address is None or self._address.embedded:
            self._look()
        else:
            self._load({task: model for task, model in self.named.items() if bundle_in(model)})

    @property
    def is_ready(self) -> bool:
        return bool(self.recognizers) and self.named.keys() <= self.recognizers.keys()

    def start(self) -> None:
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _keep_looking(self) -> None:
        while not (self._stopped.is_set() or (self.named and self.is_ready)):
            self._look()
            self._stopped.wait(SECONDS_BETWEEN_LOOKS)

    def _look(self) -> None:
        tasks, trouble = self._registered()
        wanted = self.named or {task: f"{task}@champion" for task in tasks}
        self.waiting = {
            task: self.waiting.get(task, LOADING) for task in wanted if task not in self.recognizers
        }
        why_empty = str(trouble) if trouble else LOADING if wanted else NO_CHAMPION
        if why_empty not in (self.why_empty, LOADING) and not wanted:
            say(why_empty)
        self.why_empty = why_empty
        self._load(wanted, trouble if isinstance(trouble, RegistrySilentError) else None)

    def _registered(self) -> tuple[list[str], GestureError | None]:
        """While the registry cannot say, the tasks whose champions have been run here before."""
        if self._address is None:
            return [], None
        try:
            return self._address.tasks(), None
        except GestureError as error:
            return [one.task for one in followed_before(self._address) if one.wanted == "champion"], error

    def _load(self, wanted: dict[str, str], silence: RegistrySilentError | None = None) -> None:
        for task, model in wanted.items():
            if task in self.recognizers:
                continue
            try:
                recognizer = self._recognizer(model, silence)
            except Exception as error:  # One task's trouble, of whatever kind, must not stop the others.
                if self.waiting[task] != str(error):
                    say(f"Waiting for {task}: {error}")
                self.waiting = self.waiting | {task: str(error)}
            else:
                self.recognizers = dict(sorted({**self.recognizers, task: recognizer}.items()))
                self.waiting = {other: why for other, why in self.waiting.items() if other != task}
                say(f"Serving {task}: " + (f"version {recognizer.version}" if recognizer.version else model))

    def _recognizer(self, model: str, silence: RegistrySilentError | None) -> Recognizer:
        if self._address is None or bundle_in(model):
            return Recognizer.load(model, max_hands=self.max_hands)
        wanted = Reference.parse(model)
        return Recognizer(AliasWatcher(wanted, self._address, SECONDS_BETWEEN_LOOKS, silence, self.max_hands))
