"""Running the retrain flow in a process of its own, and following its log."""

import os
import re
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from gesture_models.serve.access import ADMIN_TOKEN_VARIABLE, TOKEN_VARIABLE

LOG_LINES = 300
SECONDS_TO_STOP = 5

_LOGGED = re.compile(r"[0-9:.]+ \| ")


@dataclass(frozen=True)
class Flow:
    folder: Path
    command: Sequence[str]
    steps: Sequence[str]
    marker: str
    """Comes before a stage's name in the log, when that stage starts."""


class Progress(BaseModel):
    state: Literal["idle", "running", "finished", "failed", "stopped"]
    steps: list[str] = Field(description="The pipeline's steps, in order.")
    stages: list[str] = Field(description="The stages started so far, as `step` or `step@entry`.")
    seconds: float
    message: str = Field(description="Why it failed, or why it had nothing to do.")
    log: list[str]


class Retraining:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._run: _Run | None = None

    @property
    def is_running(self) -> bool:
        return self._run is not None and self._run.ended is None

    def start(self, models: Sequence[str]) -> None:
        self._run = _Run(self._flow, [f"--model={name}" for name in models])

    def stop(self) -> None:
        if self._run and self.is_running:
            self._run.stop()

    def progress(self) -> Progress:
        steps = list(self._flow.steps)
        if (run := self._run) is None:
            return Progress(state="idle", steps=steps, stages=[], seconds=0, message="", log=[])
        seconds = (run.ended or time.monotonic()) - run.started
        return Progress(
            state=run.state,
            steps=steps,
            stages=list(run.stages),
            seconds=round(seconds, 1),
            message=run.message,
            log=list(run.log),
        )


class _Run:
    def __init__(self, flow: Flow, arguments: Sequence[str]) -> None:
        self.started = time.monotonic()
        self.ended: float | None = None
        self.stages: list[str] = []
        self.log: deque[str] = deque(maxlen=LOG_LINES)
        self.message = ""
        self._was_stopped = False
        self._marker = flow.marker
        tokens = (TOKEN_VARIABLE, ADMIN_TOKEN_VARIABLE)
        variables = {name: value for name, value in os.environ.items() if name not in tokens}
        # In a session of its own, so that stopping it also ends DVC, the stages and Prefect's server.
        self._process = subprocess.Popen(
            [*flow.command, *arguments],
            cwd=flow.folder,
            env=variables | {"PREFECT_LOGGING_LEVEL": "INFO", "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    @property
    def state(self) -> Literal["running", "finished", "failed", "stopped"]:
        if self.ended is None:
            return "running"
        return "stopped" if self._was_stopped else "failed" if self._process.returncode else "finished"

    def stop(self) -> None:
        self._was_stopped = True
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, how)
            self._reader.join(SECONDS_TO_STOP)

    def _follow(self) -> None:
        skipped, error = "", []
        with self._process:
            for line in map(str.rstrip, self._process.stdout or ()):
                self.log.append(line)
                if self._marker in line:
                    self.stages.append(line.partition(self._marker)[2])
                elif " - Skipped: " in line:
                    skipped = line.partition(" - ")[2]
                # The command ends with its error, which quotes the failed stage's own.
                elif line.startswith("Error: "):
                    error = [line.removeprefix("Error: ")]
                elif error and not line.startswith("ERROR: failed to reproduce") and not _LOGGED.match(line):
                    error.append(line)
        if not self._was_stopped:
            self.message = ("\n".join(error) or "See the log.") if self._process.returncode else skipped
        self.ended = time.monotonic()
