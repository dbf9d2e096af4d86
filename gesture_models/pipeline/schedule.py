"""Serving the workspace's retrain flow on its cron."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gesture_models.console import say
from gesture_models.environment import PREFECT_START_SECONDS
from gesture_models.errors import GestureError, TransientError
from gesture_models.files import value_digest
from gesture_models.paths import Workspace
from gesture_models.runtime.store.outages import without_password
from gesture_models.settings import explain
from gesture_models.workspace.params import Schedule
from gesture_models.workspace.project import Project

USUAL_PORT = 4200


def serve_schedule(workspace: Workspace) -> None:
    schedule = Project.of(workspace).params.schedule
    # Prefect reads prefect.toml and .env from the current folder when it is imported.
    os.chdir(workspace.root)
    from prefect.flows import load_flow_from_entrypoint
    from prefect.schedules import Cron
    from prefect.settings import get_current_settings

    first = first_run(schedule, workspace.params)
    # A service manager stops us with SIGTERM, and our own server must stop too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    api = get_current_settings().api.url
    with suppress(KeyboardInterrupt), _users_server(api) if api else _own_server(workspace):
        flow: Any = load_flow_from_entrypoint("flows/retrain.py:retrain")
        say(
            f"Retraining on the schedule '{schedule.cron}' ({schedule.timezone}), "
            f"next on {first:%Y-%m-%d at %H:%M}. Stop with Ctrl-C."
        )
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


def first_run(schedule: Schedule, file: Path) -> datetime:
    """Worked out by the code that runs the schedule. Importing it would slow every stage's look at params."""
    from prefect.server.schemas.schedules import CronSchedule

    try:
        dates = asyncio.run(CronSchedule(cron=schedule.cron, timezone=schedule.timezone).get_dates(n=1))
    except ValidationError as error:
        raise explain(error, file, ("schedule",)) from error
    except ValueError as error:
        raise GestureError(f"{file}: schedule.cron: {schedule.cron!r} names no date that comes") from error
    return dates[0]


@contextmanager
def _users_server(api: str) -> Iterator[None]:
    from httpx import HTTPError
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (HTTPError, RuntimeError) as error:
        raise TransientError(
            without_password(f"The Prefect server at {api}: {error.__cause__ or error}\n")
            + "`prefect config view` shows which setting names it."
        ) from error
    say(f"Prefect is at {without_password(api)}")
    yield


@contextmanager
def _own_server(workspace: Workspace) -> Iterator[None]:
    """Schedules never fire on the temporary server that Prefect falls back to."""
    from prefect.context import refresh_global_settings_context

    home = workspace.prefect
    home.mkdir(parents=True, exist_ok=True)
    port = _free_port()
    os.environ.setdefault("PREFECT_HOME", str(home))
    os.environ["PREFECT_API_URL"] = api = f"http://127.0.0.1:{port}/api"
    refresh_global_settings_context()
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    with (home / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + PREFECT_START_SECONDS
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
