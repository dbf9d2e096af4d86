"""Taking turns on a shared registry, so that one machine at a time decides on a task's champion.

A machine tags the task's experiment with its claim, then reads the tags. Of two that claim at once, at
least one sees the other and steps back. A holder keeps changing a second tag, its pulse, and a claim
whose pulse stands still is removed by whoever waits. Each times that alone, so clocks need not agree.
"""

import getpass
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from gesture_models.console import printable, say
from gesture_models.errors import TransientError

CLAIM_TAG = "turn.claim."
PULSE_TAG = "turn.pulse."
PULSE_SECONDS = 3.0
LAPSE_SECONDS = 30.0


class Turn:
    def __init__(self, client: MlflowClient, experiment_id: str, name: str) -> None:
        self._client = client
        self._experiment_id = experiment_id
        self._name = name
        self._id = uuid.uuid4().hex

    @contextmanager
    def held(self) -> Iterator[None]:
        over = threading.Event()
        pulse = threading.Thread(target=self._keep_alive, args=(over,), daemon=True)
        try:
            self._wait()
            pulse.start()
            yield
        finally:
            over.set()
            if pulse.is_alive():
                pulse.join()
            # A claim that cannot be removed lapses.
            with suppress(MlflowException):
                self._remove(self._id)

    def confirm(self) -> None:
        """A holder that was suspended or cut off may have lost its turn, and must then write nothing."""
        self._pulse()
        if self._id not in self._claims():
            raise TransientError(
                f"{self._name}: this machine was silent for {LAPSE_SECONDS:.0f} s, "
                "and another took its turn. Try again."
            )

    def _wait(self) -> None:
        first_seen: dict[tuple[str, str], float] = {}
        announced = set()
        while True:
            if not (others := self._claims()):
                holder = f"{getpass.getuser()} on {socket.gethostname()}"
                self._client.set_experiment_tag(self._experiment_id, CLAIM_TAG + self._id, holder)
                if set(self._claims()) == {self._id}:
                    return
                self._remove(self._id)
            pause = random.uniform(0.1, 0.5) * PULSE_SECONDS
            for other, (holder, pulse) in others.items():
                if other not in announced:
                    say(f"Waiting for {printable(holder)}, who is changing {self._name}")
                    announced.add(other)
                if time.monotonic() - first_seen.setdefault((other, pulse), time.monotonic()) > LAPSE_SECONDS:
                    self._remove(other)
                    # A write that the holder confirmed a moment ago lands before anything is read.
                    pause = PULSE_SECONDS
            time.sleep(pause)

    def _claims(self) -> dict[str, tuple[str, str]]:
        """Each claim's holder and last pulse."""
        tags = self._client.get_experiment(self._experiment_id).tags
        claims = (key.removeprefix(CLAIM_TAG) for key in tags if key.startswith(CLAIM_TAG))
        return {claim: (tags[CLAIM_TAG + claim], tags.get(PULSE_TAG + claim, "")) for claim in claims}

    def _keep_alive(self, over: threading.Event) -> None:
        while not over.wait(PULSE_SECONDS):
            with suppress(MlflowException):
                self._pulse()

    def _pulse(self) -> None:
        self._client.set_experiment_tag(self._experiment_id, PULSE_TAG + self._id, uuid.uuid4().hex)

    def _remove(self, claim: str) -> None:
        for tag in (CLAIM_TAG, PULSE_TAG):
            try:
                self._client.delete_experiment_tag(self._experiment_id, tag + claim)
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
