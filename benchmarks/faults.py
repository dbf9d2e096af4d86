"""Kills, a full disk, a lost MLflow server and two runs at once. Filling a disk mounts a tmpfs, as root."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import trees
from servers import end, free_port, mlflow_server, running, wait_until
from workspaces import LABELS, edit_params, landmark_workspace, run

from gesture_models.paths import Workspace
from gesture_models.registry.store import task_store

KILLS = 20
_rounds = count()


def add_data(root: Path) -> None:
    """Each round brings a new gesture, so that every run has a version to make and a champion to move."""
    label = f"gesture{next(_rounds)}"
    trees.keypoints(root / f"data/raw/hands/{label}.csv", [label], [f"p{index}" for index in range(12)])
    trees.frames(root / "data/raw/photos/none", [f"{label}-{number}.jpg" for number in range(5)])
    edit_params(root, lambda params: params["tasks"]["pose"]["labels"].append(label))


def recover(root: Path, fault: str) -> None:
    """The champion loads before any repair, and a rerun makes exactly one version of the new data."""
    photo = next(root.glob("data/raw/photos/none/*"))
    run(root, "gestures", "predict", "pose", photo)
    repaired = "cut short" in run(root, "gestures", "repair").stderr
    run(root, "dvc", "repro")
    newest = max(root.glob("data/raw/hands/gesture*"), key=os.path.getmtime).stem
    assert newest in json.loads(run(root, "gestures", "predict", "pose", photo, "--json").stdout)["scores"]
    with task_store(Workspace.at(root), "pose") as store:
        made_from = [version.tags["data_fingerprint"] for version in store.versions()]
        assert len(made_from) == len(set(made_from)), f"a duplicate version after {fault}"
    print(f"| {fault} | recovered{', after `gestures repair`' * repaired} |", flush=True)


def kills(root: Path, logs: Path) -> None:
    add_data(root)
    started = time.monotonic()
    run(root, "dvc", "repro")
    duration, rng = time.monotonic() - started, random.Random(0)
    for index in range(KILLS):
        add_data(root)
        with running(logs, "dvc", "--cd", root, "repro") as process:
            # One random point in each twentieth, so that no stage is missed.
            time.sleep((index + rng.random()) / KILLS * duration)
            end(process, signal.SIGKILL)
        stages = [
            line.split("'")[1] for line in process.log.read_text().splitlines() if "Running stage" in line
        ]
        recover(root, f"kill in {stages[-1] if stages else 'start-up'}")


def two_at_once(root: Path, logs: Path) -> None:
    for name, command in (("`dvc repro`", ("dvc", "repro")), ("flows", (sys.executable, "flows/retrain.py"))):
        add_data(root)
        with (
            running(root, *command, PREFECT_HOME=str(logs / "a")) as one,
            running(root, *command, PREFECT_HOME=str(logs / "b")) as other,
        ):
            one.wait(), other.wait()
        recover(root, f"two {name} at once")


def full_disk(root: Path, logs: Path) -> None:
    with small_disk(logs / "disk") as disk:
        root = shutil.copytree(root, disk / "work")
        for room in (0, 300_000, 5_000_000):
            add_data(root)
            with (disk / "ballast").open("wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - room)
            run(root, "dvc", "repro", status=None)
            (disk / "ballast").unlink()
            recover(root, f"a disk with {room / 1e6:g} MB free")


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1500m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def lost_server(root: Path, logs: Path) -> None:
    port = free_port()
    os.environ["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{port}"
    stores = (
        "--backend-store-uri",
        f"sqlite:///{logs}/server.db",
        "--artifacts-destination",
        logs / "artifacts",
    )
    with mlflow_server(logs, port, *stores) as server:
        run(root, "dvc", "repro")
        add_data(root)
        with running(logs, "dvc", "--cd", root, "repro") as process:
            before = len(list(logs.glob("artifacts/*/*")))
            wait_until(lambda: len(list(logs.glob("artifacts/*/*"))) > before, 300, "registering to start")
            end(server, signal.SIGKILL)
            assert process.wait()
    run(root, "dvc", "repro", status=None)
    with mlflow_server(logs, port, *stores):
        recover(root, "the MLflow server lost while registering")
    del os.environ["MLFLOW_TRACKING_URI"]


def main() -> None:
    print("| Fault | Outcome |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        logs = Path(folder)
        root = landmark_workspace(logs / "work", tasks={"pose": {"input": "stills", "labels": LABELS}})
        photos = {"kind": "folder", "path": "data/raw/photos", "task": "pose"}
        edit_params(root, lambda params: params["sources"].update(photos=photos))
        add_data(root)
        run(root, "dvc", "repro")
        for drill in (full_disk, two_at_once, lost_server, kills):
            if drill.__name__ in sys.argv or not sys.argv[1:]:
                drill(root, logs)


if __name__ == "__main__":
    main()
