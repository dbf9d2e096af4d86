"""Real server programs, on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from workspaces import environment


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.3)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(folder, *command, port=None, **variables):
    """Runs in a process group of its own, which is ended with all that it started."""
    log = folder / f"{os.path.basename(command[0])}-{time.time_ns()}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment(**variables),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    process.log = log
    try:
        if port:
            wait_until(lambda: process.poll() is not None or listens(port), 300, f"{command[0]}; see {log}")
            assert process.poll() is None, log.read_text()
        yield process
    finally:
        end(process, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        end(process, signal.SIGKILL)
        process.wait()


def end(process, how):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, how)


def mlflow_server(folder, port, *options, **variables):
    address = ("--host", "127.0.0.1", "--port", port, "--workers", 1)
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return running(folder, "mlflow", "server", *address, *options, port=port, **quiet, **variables)


@contextmanager
def prefect_server(folder, **variables):
    port = free_port()
    command = ("prefect", "server", "start", "--host", "127.0.0.1", "--port", port)
    with running(folder, *command, port=port, **variables) as process:
        process.api = f"http://127.0.0.1:{port}/api"
        yield process


@contextmanager
def gestures_serve(folder, *arguments, **variables):
    port = free_port()
    with running(folder, "gestures", "serve", "--port", port, *arguments, port=port, **variables) as process:
        process.port, process.url = port, f"http://127.0.0.1:{port}"
        yield process
