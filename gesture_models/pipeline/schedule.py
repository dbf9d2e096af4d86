"""Serving the workspace's retrain flow on its cron."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.files import value_digest
from gesture_models.pipeline.project import Project
from gesture_models.workspace import Workspace

USUAL_PORT = 4200
START_SECONDS = 180


def serve_schedule(workspace: Workspace) -> None:
    schedule = Project.of(workspace).params.schedule
    os.chdir(workspace.root)
    # A service manager stops us with SIGTERM, and our own server must stop too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        nullcontext() if "PREFECT_API_URL" in os.environ else _own_server(workspace),
    ):
        # Prefect reads its address when it is imported.
        from prefect.flows import load_flow_from_entrypoint
        from prefect.schedules import Cron

        flow: Any = load_flow_from_entrypoint("flows/retrain.py:retrain")
        say(f"Retraining on the schedule '{schedule.cron}' ({schedule.timezone}). Stop with Ctrl-C.")
        flow.serve(
            f"{workspace.root.name}-{value_digest(socket.gethostname(), str(workspace.root))[:6]}".translate(
                _NOT_IN_NAMES
            ),
            schedule=Cron(schedule.cron, timezone=schedule.timezone),
            parameters={"workspace": str(workspace.root), "scheduled": True},
            # A run that finds another under way skips at once. With a limit of 1 they would queue instead.
            limit=2,
            print_starting_message=False,
        )


_NOT_IN_NAMES = str.maketrans("/%&><", "-----")


@contextmanager
def _own_server(workspace: Workspace) -> Iterator[None]:
    """Schedules never fire on the temporary server that Prefect falls back to."""
    home = workspace.registry / "prefect"
    home.mkdir(parents=True, exist_ok=True)
    port = _free_port()
    os.environ.setdefault("PREFECT_HOME", str(home))
    os.environ["PREFECT_API_URL"] = api = f"http://127.0.0.1:{port}/api"
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    with (home / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _answers(f"{api}/health"):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise GestureError(f"The Prefect server did not start. See {log.name}")
                time.sleep(0.3)
            say(f"Prefect is at http://127.0.0.1:{port}")
            yield
        finally:
            server.terminate()


def _free_port() -> int:
    try:
        probe = socket.create_server(("127.0.0.1", USUAL_PORT))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])


def _answers(url: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=2):
            return True
    except OSError:
        return False
