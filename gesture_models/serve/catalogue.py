"""The models being served. Each follows its alias, and one that does not exist yet is waited for."""

import threading
from collections.abc import Sequence

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.lookup import Address, Reference, bundle_in
from gesture_models.runtime.recognizer import Recognizer
from gesture_models.workspace import Workspace

SECONDS_BETWEEN_LOOKS = 2


class Catalogue:
    def __init__(self, models: Sequence[str]) -> None:
        """With no models named, serves the champion of every task that the registry has or gains."""
        self._named: dict[str, str] = {}
        for model in models:
            folder = bundle_in(model)
            task = Bundle.open(folder).spec.task if folder else Reference.parse(model).task
            if task in self._named:
                raise GestureError(f"{self._named[task]} and {model} are both for {task}; name one of them")
            self._named[task] = model
        needs_registry = not models or not all(map(bundle_in, models))
        self._address = Address.of(Workspace.nearest()) if needs_registry else None
        # Replaced and never changed, so that a request needs no lock to read them.
        self.recognizers: dict[str, Recognizer] = {}
        self.waiting: dict[str, str] = {}
        """Why each task that is not served yet is not."""
        self._registry_problem = ""
        self._stopped = threading.Event()
        self._look()

    @property
    def is_ready(self) -> bool:
        return bool(self.recognizers) and self._named.keys() <= self.recognizers.keys()

    def start(self) -> None:
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _keep_looking(self) -> None:
        while not self._stopped.wait(SECONDS_BETWEEN_LOOKS):
            self._look()

    def _look(self) -> None:
        waiting = {}
        for task, model in (self._named or self._registered()).items():
            if task in self.recognizers:
                continue
            try:
                recognizer = Recognizer.load(model, follow=True, every=SECONDS_BETWEEN_LOOKS)
            except Exception as error:  # One task's trouble, of whatever kind, must not stop the others.
                waiting[task] = str(error)
                if self.waiting.get(task) != waiting[task]:
                    say(f"Waiting for {task}: {error}")
            else:
                self.recognizers = dict(sorted({**self.recognizers, task: recognizer}.items()))
                say(f"Serving {task}: " + (f"version {recognizer.version}" if recognizer.version else model))
        self.waiting = waiting

    def _registered(self) -> dict[str, str]:
        assert self._address
        try:
            tasks, problem = self._address.tasks(), ""
        except GestureError as error:
            tasks, problem = [], str(error)
        if problem not in ("", self._registry_problem):
            say(problem)
        self._registry_problem = problem
        return {task: f"{task}@champion" for task in tasks}
