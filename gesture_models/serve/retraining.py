"""Running the retrain flow in a process of its own, and reading its status."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from gesture_models.serve.access import ADMIN_TOKEN_VARIABLE, TOKEN_VARIABLE
from gesture_models.workspace.status import STATUS_VARIABLE, RunStatus

LOG_LINES = 300
SECONDS_TO_STOP = 5

State = Literal["idle", "running", "finished", "failed", "stopped"]


class Progress(BaseModel):
    state: State
    steps: list[str] = Field(description="The pipeline's steps, in order.")
    stages: list[str] = Field(description="The stages started so far, as `step` or `step@entry`.")
    seconds: float
    message: str = Field(description="Why it failed, or why it had nothing to do.")
    log: list[str]


class Retraining:
    """One run at a time, and what is known of the last."""

    def __init__(self, folder: Path, command: Sequence[str], steps: Sequence[str]) -> None:
        self._folder, self._command, self._steps = folder, command, list(steps)
        self._state: State = "idle"
        self._started = self._ended = 0.0
        self._log: deque[str] = deque(maxlen=LOG_LINES)
        self._status = tempfile.NamedTemporaryFile()  # noqa: SIM115  It lasts as long as this object.

    @property
    def is_running(self) -> bool:
        return self._state == "running"

    def start(self, models: Sequence[str]) -> None:
        self._status.truncate(0)
        self._log.clear()
        tokens = (TOKEN_VARIABLE, ADMIN_TOKEN_VARIABLE)
        variables = {name: value for name, value in os.environ.items() if name not in tokens}
        # In a session of its own, so that stopping it also ends DVC, the stages and Prefect's server.
        self._process = subprocess.Popen(
            [*self._command, *(f"--model={name}" for name in models)],
            cwd=self._folder,
            env=variables | {STATUS_VARIABLE: self._status.name, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        self._state, self._started, self._was_stopped = "running", time.monotonic(), False
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    def stop(self) -> None:
        if self.is_running:
            self._was_stopped, process, reader = True, self._process, self._reader
            for how in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, how)
                reader.join(SECONDS_TO_STOP)

    def progress(self) -> Progress:
        state, status = self._state, RunStatus.read(Path(self._status.name))
        return Progress(
            state=state,
            steps=self._steps,
            stages=status.stages,
            seconds=round((time.monotonic() if state == "running" else self._ended) - self._started, 1),
            message={"failed": status.error or "See the log.", "finished": status.skipped}.get(state, ""),
            log=list(self._log),
        )

    def _follow(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                self._log.append(line.rstrip())
        self._ended = time.monotonic()
        self._state = "stopped" if self._was_stopped else "failed" if process.returncode else "finished"
