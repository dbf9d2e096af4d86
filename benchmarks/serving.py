"""`gestures serve` against `mlflow models serve` and `Recognizer`, and a promotion under load.

Usage: python -m benchmarks.serving WORKSPACE PICTURES. It works on a copy of the workspace's registry.
"""

import base64
import json
import multiprocessing
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from queue import SimpleQueue

import psutil
from serve.load import post, under_load, wait_for_version
from servers import free_port, gestures_serve, listens, running, wait_until
from workspaces import run

from gesture_models import Recognizer
from gesture_models.vision.filenames import is_picture
from gesture_models.workers import core_count

PICTURES, ROUNDS = 80, 3
CLIENTS = 2 * core_count()

Labeller = Callable[[list[bytes]], list[str]]


@dataclass
class Contender:
    name: str
    label_all: Labeller
    processes: Callable[[], list[psutil.Process]]
    rates: list[float] = field(default_factory=list)
    cpu_ms: list[float] = field(default_factory=list)

    def measure(self, pictures: list[bytes]) -> list[str]:
        cpu, started = self._cpu_seconds(), time.perf_counter()
        labels = self.label_all(pictures)
        self.rates.append(len(pictures) / (time.perf_counter() - started))
        self.cpu_ms.append(1000 * (self._cpu_seconds() - cpu) / len(pictures))
        return labels

    def _cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes())


@cache
def champion() -> Recognizer:
    return Recognizer.load("pose")


def label_of(picture: bytes) -> str:
    return champion().predict(picture).label


def ask_gestures(connection: HTTPConnection, picture: bytes) -> str:
    return post(connection, "/v1/predict/pose", picture)[1]["label"]


def ask_mlflow(connection: HTTPConnection, picture: bytes) -> str:
    body = json.dumps({"dataframe_records": [{"media": base64.b64encode(picture).decode()}]})
    return post(connection, "/invocations", body, "application/json")[1]["predictions"][0]["label"]


def over_http(name: str, pid: int, port: int, ask: Callable[[HTTPConnection, bytes], str]) -> Contender:
    def label_all(pictures: list[bytes]) -> list[str]:
        with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as pool:
            idle: SimpleQueue[HTTPConnection] = SimpleQueue()
            for _ in range(CLIENTS):
                idle.put(stack.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=120))))

            def label(picture: bytes) -> str:
                connection = idle.get()
                try:
                    return ask(connection, picture)
                finally:
                    idle.put(connection)

            return list(pool.map(label, pictures))

    wait_until(lambda: listens(port), 300, name)
    server = psutil.Process(pid)
    return Contender(name, label_all, lambda: [server, *server.children(recursive=True)])


def in_python(stack: ExitStack) -> list[Contender]:
    threads = stack.enter_context(ThreadPoolExecutor(core_count()))
    workers = stack.enter_context(ProcessPoolExecutor(core_count(), multiprocessing.get_context("spawn")))
    return [
        Contender(
            "`Recognizer`, a thread a core",
            lambda pictures: list(threads.map(label_of, pictures)),
            lambda: [psutil.Process()],
        ),
        Contender(
            "`Recognizer`, a process a core",
            lambda pictures: list(workers.map(label_of, pictures)),
            lambda: [psutil.Process(child.pid) for child in multiprocessing.active_children()],
        ),
    ]


def throughput(root: Path, ours: Contender, pictures: list[bytes]) -> None:
    with ExitStack() as stack:
        started = []
        for workers in (1, core_count()):
            port = free_port()
            command = ("mlflow", "models", "serve", "-m", "models:/gesture-pose@champion", "--port", port)
            options = ("--env-manager", "local", "--workers", workers)
            store = f"sqlite:///{root}/registry/mlflow.db"
            server = stack.enter_context(running(root, *command, *options, MLFLOW_TRACKING_URI=store))
            started.append((f"`mlflow models serve --workers {workers}`", server.pid, port))
        contenders = [ours, *(over_http(*one, ask_mlflow) for one in started), *in_python(stack)]
        for contender in contenders:
            contender.label_all(pictures[: 6 * CLIENTS])
        # Taking turns, so that a noisy moment does not fall on one of them alone.
        answers = {tuple(one.measure(pictures)) for _ in range(ROUNDS) for one in contenders}
    assert len(answers) == 1, "the contenders gave different labels"
    print(f"{len(pictures)} pictures, {core_count()} cores, {CLIENTS} clients, median of {ROUNDS} rounds\n")
    print("| | Pictures a second | CPU ms a picture | `gestures serve` is |\n|---|---|---|---|")
    for one in contenders:
        rate, cpu_ms = statistics.median(one.rates), statistics.median(one.cpu_ms)
        print(f"| {one.name} | {rate:.1f} | {cpu_ms:.1f} | {statistics.median(ours.rates) / rate:.2f}x |")


def promotion(root: Path, port: int, pictures: list[bytes], versions: list[str]) -> None:
    first = champion().version
    other = next(version for version in versions if version != first)
    with under_load(port, pictures, CLIENTS) as answers:
        for command, version in ((("promote", f"pose/{other}"), other), (("rollback", "pose"), first)):
            run(root, "gestures", *command)
            wait_for_version(answers, version)
    failed = sum(status != 200 for status, _ in answers)
    counts = Counter(version for _, version in answers)
    print(f"\nA promotion and a rollback under load: {failed} of {len(answers)} requests failed.")
    print("Answers by version: " + ", ".join(f"{version}: {count}" for version, count in counts.items()))
    sys.exit(bool(failed))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    workspace, folder = map(Path, sys.argv[1:])
    files = sorted(file for file in folder.rglob("*") if is_picture(file.name))
    pictures = [file.read_bytes() for file in files[:: max(len(files) // PICTURES, 1)][:PICTURES]]
    if not pictures:
        sys.exit(f"{folder} holds no pictures")
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        shutil.copytree(workspace / "registry", root / "registry")
        shutil.copy(workspace / "params.yaml", root)
        os.chdir(root)
        # Listing also points the copied registry at its own files.
        listed = run(root, "gestures", "models", "pose", "--json").stdout.splitlines()
        if len(versions := [str(json.loads(line)["version"]) for line in listed]) < 2:
            sys.exit(f"{workspace} needs two versions of pose, to promote one of them")
        with gestures_serve(root, "pose", "--serve-only") as server:
            throughput(root, over_http("`gestures serve`", server.pid, server.port, ask_gestures), pictures)
            promotion(root, server.port, pictures, versions)


if __name__ == "__main__":
    main()
