"""Seconds for each feature through each interface, on rendered inputs of two sizes, ten times apart.

The seeds are used nowhere else. A command's time includes its start; a Python call's does not.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice, pairwise
from pathlib import Path

import cv2
from serve.load import post
from servers import gestures_serve, prefect_server
from websockets.sync.client import connect
from workspaces import edit_params, environment, lower_gates, run, shrink_default_params

from gesture_models import Recognizer
from gesture_models.console import say
from gesture_models.synthetic.render.motions import MOTION_LABELS, render_motion
from gesture_models.synthetic.render.poses import POSE_LABELS, render_pose, render_poses
from gesture_models.vision.encoding import jpeg, write_video

SCALES = (1, 10)
SEED = 7001
PEOPLE, PICTURES, CLIPS, FRAMES = 3, 20, 4, 150
FPS = 15

seconds: dict[tuple[str, str], list[float]] = defaultdict(list)


@contextmanager
def timed(feature: str, interface: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[feature, interface].append(time.perf_counter() - started)
    say(f"{feature}, through {interface}: {seconds[feature, interface][-1]:.2f} s")


def command(root: Path, feature: str, *arguments: object) -> None:
    with timed(feature, "CLI"):
        run(root, "gestures", *arguments)


def new_workspace(root: Path, scale: int) -> Path:
    def sized(params: dict) -> None:
        shrink_default_params(params)
        for starter in params["starter"].values():
            starter.update(people=PEOPLE * scale, seed=SEED)
        for task in params["tasks"].values():
            task["split"]["min_train_per_label"] = 1

    run(root.parent, "gestures", "init", root)
    edit_params(root, sized)
    lower_gates(root, 0)
    return root


def repro_by_step(root: Path) -> None:
    marks = []
    variables = environment(PYTHONUNBUFFERED="1")
    with subprocess.Popen(
        ["dvc", "repro"], cwd=root, env=variables, stdout=subprocess.PIPE, text=True
    ) as dvc:
        for line in dvc.stdout or ():
            if started := re.match(r"Running stage '(\w+)", line):
                marks.append((started[1], time.perf_counter()))
    assert not dvc.returncode
    totals: dict[str, float] = defaultdict(float)
    for (step, start), (_, end) in pairwise([*marks, ("", time.perf_counter())]):
        totals[step] += end - start
    for step, total in totals.items():
        seconds[f"… {step}", "`dvc repro`"].append(total)


def pipeline(folder: Path, scale: int) -> Path:
    flowed, root = new_workspace(folder / "flowed", scale), new_workspace(folder / "work", scale)
    flow = partial(run, flowed, sys.executable, "flows/retrain.py")
    with timed("The whole job", "flow"):
        flow()
    with timed("The whole job", "`dvc repro`"):
        repro_by_step(root)
    with timed("Nothing changed", "flow"):
        flow()
    with timed("Nothing changed", "`dvc repro`"):
        run(root, "dvc", "repro")
    with prefect_server(folder) as server, timed("Nothing changed", "flow, on a running server"):
        flow(PREFECT_API_URL=server.api)
    render_poses(photos := folder / "photos", people=PEOPLE * scale, takes=1, seed=SEED + 1)
    for workspace in (flowed, root):
        run(workspace, "gestures", "sources", "add", "photos", photos)
    with timed("Retrain with a new source", "flow"):
        flow()
    with timed("Retrain with a new source", "`dvc repro`"):
        run(root, "dvc", "repro")
    with timed("An experiment", "`dvc exp run`"):
        run(flowed, "dvc", "exp", "run", "-S", "models.hand_fusion.training.learning_rate=0.003")
    command(root, "Survey a source", "sources", "add", "again", "data/starter/poses", "--dry-run")
    command(root, "Cross-validate, 3 folds", "cross-validate", "hand_fusion", "--folds", 3)
    return root


def registry(root: Path) -> None:
    command(root, "List models", "models")
    command(root, "Promote", "promote", "pose@challenger")
    command(root, "Roll back", "rollback", "pose")
    command(root, "Export", "export", "pose", "bundle")
    command(root, "Export to LiteRT", "export", "pose", "litert", "--litert")
    command(root, "Export to MediaPipe", "export", "pose", "web", "--mediapipe")
    command(root, "Provenance", "provenance", "pose")
    command(root, "Prune", "prune", "--older-than", 0)


def label_files(root: Path, port: int, feature: str, task: str, files: list[Path]) -> None:
    import mlflow

    command(root, feature, "predict", task, *files)
    recognizer = Recognizer.load(task)
    mlflow.set_tracking_uri(f"sqlite:///{root}/registry/mlflow.db")
    plain = mlflow.pyfunc.load_model(f"models:/gesture-{task}@champion")
    # MLflow also exports the address, and the next workspace would register there.
    mlflow.set_tracking_uri(None)
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        ways: dict[str, Callable[[bytes], object]] = {
            "Python": recognizer.predict,
            "MLflow": lambda content: plain.predict([content]),
            "HTTP": lambda content: post(connection, f"/v1/predict/{task}", content)[1]["label"],
        }
        for interface, label in ways.items():
            label(files[0].read_bytes())
            with timed(feature, interface):
                for file in files:
                    label(file.read_bytes())


def watch(root: Path, port: int, frames: list) -> None:
    feature = f"Watch {FRAMES} frames"
    write_video(root / "long.mp4", frames, FPS)
    command(root, feature, "watch", "pose", "motion", "--video", "long.mp4")
    stream = Recognizer.load("pose").stream(Recognizer.load("motion"))
    with timed(feature, "Python"):
        for number, frame in enumerate(frames):
            stream.push(frame, number / FPS)
    encoded = [jpeg(frame, 85) for frame in frames]
    with connect(f"ws://127.0.0.1:{port}/v1/stream", proxy=None) as socket, timed(feature, "HTTP"):
        for number, frame in enumerate(encoded):
            socket.send(json.dumps({"time": number / FPS}))
            socket.send(frame)
            assert json.loads(socket.recv())["predictions"]


def record(root: Path, scale: int) -> None:
    feature = f"Record {PICTURES} pictures"
    frames = [
        cv2.resize(render_pose("peace", SEED + number), (480, 480)) for number in range(PICTURES * scale)
    ]
    write_video(root / "take.mp4", frames, 2)
    command(root, feature, "record", "peace", "--person", "p1", "--video", "take.mp4")
    command(root, f"Harvest {PICTURES} frames", "harvest", "take.mp4", "peace")
    with (
        gestures_serve(root) as server,
        closing(HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection,
        timed(feature, "HTTP"),
    ):
        address = "/v1/tasks/pose/recordings?label=peace&person=p2"
        kept = [post(connection, address, jpeg(frame, 95))[1].get("id") for frame in frames]
    assert any(kept)


def using(root: Path, scale: int) -> None:
    pictures, clips, frames = [], [], []
    for number, label in enumerate(islice(cycle(POSE_LABELS), PICTURES * scale)):
        pictures.append(root / f"{number}.jpg")
        pictures[-1].write_bytes(jpeg(cv2.resize(render_pose(label, SEED + number), (720, 720)), 90))
    for number, label in enumerate(islice(cycle(MOTION_LABELS), CLIPS * scale)):
        own, rate = render_motion(label, SEED + number)
        own = [cv2.resize(frame, (640, 480)) for frame in own]
        clips.append(root / f"{number}.mp4")
        write_video(clips[-1], own, rate)
        frames += own + own[-1:] * FPS
    with gestures_serve(root, "--serve-only") as server:
        label_files(root, server.port, f"Label {PICTURES} pictures", "pose", pictures)
        label_files(root, server.port, f"Label {CLIPS} clips", "motion", clips)
        watch(root, server.port, list(islice(cycle(frames), FRAMES * scale)))
    command(root, "Label one picture", "predict", "pose", pictures[0])
    command(root, "Explain one picture", "explain", "pose", pictures[1])
    command(root, "`--help`", "--help")


def main() -> None:
    for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["PREFECT_HOME"] = f"{temporary}/prefect"
        for scale in SCALES:
            (folder := Path(temporary).resolve() / str(scale)).mkdir()
            os.chdir(root := pipeline(folder, scale))
            using(root, scale)
            record(root, scale)
            registry(root)
        os.chdir("/")
    print("| Seconds | Through | Small | Ten times |\n|---|---|--:|--:|")
    for (feature, interface), times in seconds.items():
        print(f"| {feature} | {interface} | {' | '.join(f'{one:.2f}' for one in times)} |")


if __name__ == "__main__":
    main()
