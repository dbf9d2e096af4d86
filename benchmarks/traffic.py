"""What labelling kept inputs gains, and what shadowing costs.

Usage: python -m benchmarks.traffic (gain | shadow) DEMO DATA. DEMO is a workspace after `make demo`, which is
only read.
"""

import random
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from subprocess import Popen

import pandas as pd
import psutil
import requests
from serve.load import post
from servers import gestures_serve
from workspaces import edit_params, run

from gesture_models import Recognizer
from gesture_models.files import read_json
from gesture_models.hands.footage import Footage
from gesture_models.paths import Workspace
from gesture_models.recording.kept import Doubt, KeptInputs
from gesture_models.recording.labelling import label_kept
from gesture_models.runtime.store.lookup import Address, Reference, fetch
from gesture_models.serve.traffic.keeper import name_of
from gesture_models.sources.hagrid import KIND
from gesture_models.vision.decoding import read_media
from gesture_models.workers import core_count

REQUESTS, LABELLED, RANDOM_DRAWS, OTHER_CROPS = 3000, 100, 3, 1500
PICTURES, TURN = 160, 40
CHALLENGERS = ("landmark_mlp", "hand_fusion")


def label_of(file: Path) -> str:
    return KIND.labels.get(file.parent.name, file.parent.name)


def champion_of(root: Path) -> Path:
    return fetch(Reference.parse("pose"), Address.of(Workspace.at(root)))[0]


class Trials:
    """Only the champion's own architecture is trained again."""

    def __init__(self, demo: Path, data: Path, scratch: Path) -> None:
        self.scratch, self.base = scratch, shutil.copytree(demo, scratch / "base", symlinks=True)
        self.champion = Recognizer.load(champion_of(demo)).model
        self.name, files = self.champion.bundle.spec.name, sorted((data / "hagrid").rglob("*.jpg"))
        edit_params(self.base, self._only_the_champion)
        run(self.base, "dvc", "repro", "register@pose")
        scored = {file.stem for file in files}
        crops = sorted(one for one in (data / "hagrid_crops").rglob("*.jpg") if one.stem not in scored)
        self.traffic = random.Random(2027).sample(crops, REQUESTS)
        self.truths = {name_of(read_media(file)): label_of(file) for file in self.traffic}
        sent = {file.stem for file in self.traffic}
        others = random.Random(2027).sample([one for one in crops if one.stem not in sent], OTHER_CROPS)
        # Their hands are found once, for all the models.
        self.tests = [
            (
                pd.Series(map(label_of, part)),
                [Footage(partial(read_media, one), self.champion.finder) for one in part],
            )
            for part in (files, others)
        ]

    def _only_the_champion(self, params: dict) -> None:
        params["tasks"] = {"pose": params["tasks"]["pose"]}
        params["sources"] = {"starter_poses": params["sources"]["starter_poses"]}
        params["models"] = {self.name: params["models"][self.name]}

    def figures(self, bundle: Path) -> str:
        model, shares = Recognizer.load(bundle).model, []
        for labels, pictures in self.tests:
            right = labels == [model.predict_footage(one.afresh()).label for one in pictures]
            shares += [right.mean(), right[labels.isin(self.champion.bundle.spec.labels)].mean()]
        return " | ".join(f"{share:.1%}" for share in shares)

    def copy(self, name: str) -> Workspace:
        return Workspace.at(shutil.copytree(self.base, self.scratch / name, symlinks=True))

    def served(self) -> Workspace:
        workspace = self.copy("kept")
        with (
            gestures_serve(workspace.root, "pose", "--keep-hard", "--serve-only") as service,
            closing(HTTPConnection("127.0.0.1", service.port)) as connection,
        ):
            for file in self.traffic:
                post(connection, "/v1/predict/pose", file.read_bytes())
            print(requests.get(f"{service.url}/v1/traffic").text, file=sys.stderr)
        return workspace

    def drawn(self, seed: int) -> Workspace:
        workspace = self.copy(f"random{seed}")
        for media in map(read_media, random.Random(seed).sample(self.traffic, LABELLED)):
            KeptInputs.of(workspace).keep("pose", name_of(media), media, Doubt("none", 0, 0), 3600)
        return workspace

    def retrained(self, workspace: Workspace) -> str:
        for kept in KeptInputs.of(workspace).waiting("pose")[:LABELLED]:
            label_kept(workspace, kept, self.truths[kept.id])
        run(workspace.root, "dvc", "repro", "register@pose")
        verdict = read_json(workspace.verdicts("pose"))["verdicts"][0]
        figures = self.figures(workspace.trained("pose", self.name) / "bundle")
        return f"{figures} | {verdict['outcome']}: {'; '.join(verdict['reasons'])}"


def gain(demo: Path, data: Path, scratch: Path) -> None:
    trials = Trials(demo, data, scratch)
    print("| Labelled | Frames | Of known poses | Other crops | Of known poses | The gate |")
    print(f"|---|--:|--:|--:|--:|---|\n| Nothing | {trials.figures(champion_of(demo))} | |", flush=True)
    print(f"| {LABELLED} kept | {trials.retrained(trials.served())} |", flush=True)
    for seed in range(RANDOM_DRAWS):
        print(f"| {LABELLED} random | {trials.retrained(trials.drawn(seed))} |", flush=True)


def shadow(demo: Path, data: Path, scratch: Path) -> None:
    """The clients never pause, so that the shadow's work overlaps the next answers."""
    options = {"none": ()} | {
        name: ("--challenger", demo / "data/models/pose" / name / "bundle") for name in CHALLENGERS
    }
    files = random.Random(2027).sample(sorted((data / "hagrid").rglob("*.jpg")), PICTURES)
    pictures = [file.read_bytes() for file in files]
    print("| Clients | Shadow | Median ms | Mean ms | CPU ms | Compared |\n|--:|---|--:|--:|--:|--:|")
    with ExitStack() as stack:
        services = {
            name: stack.enter_context(gestures_serve(scratch, champion_of(demo), *more))
            for name, more in options.items()
        }
        for service in services.values():
            timed_answers(service, pictures[:TURN], core_count())
        for clients in (1, 2 * core_count()):
            turns, before = {name: [] for name in services}, list(map(compared, services.values()))
            # Taking turns, so that a noisy moment does not fall on one of them alone.
            for start in range(0, PICTURES, TURN):
                for name, service in services.items():
                    turns[name] += timed_answers(service, pictures[start : start + TURN], clients)
            assert len({repr([one[0] for one in own]) for own in turns.values()}) == 1, "an answer changed"
            for (name, own), earlier in zip(turns.items(), before, strict=True):
                _, waits, cpu = zip(*own, strict=True)
                cells = (statistics.median(waits), statistics.mean(waits), statistics.mean(cpu))
                figures = " | ".join(f"{1000 * cell:.1f}" for cell in cells)
                print(f"| {clients} | {name} | {figures} | {compared(services[name]) - earlier} |")


def compared(service: Popen) -> int:
    found = requests.get(f"{service.url}/v1/traffic").json()["pose"]["shadow"]
    return found["compared"] if found else 0


def timed_answers(service: Popen, pictures: list[bytes], clients: int) -> list[tuple[object, float, float]]:
    """Each answer, its seconds, and its share of the service's CPU seconds."""

    def ask(picture: bytes) -> tuple[object, float]:
        with closing(HTTPConnection("127.0.0.1", service.port)) as connection:
            started = time.perf_counter()
            return post(connection, "/v1/predict/pose", picture), time.perf_counter() - started

    process = psutil.Process(service.pid)
    cpu = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(clients) as pool:
        timed = list(pool.map(ask, pictures))
    time.sleep(0.1)
    return [(*one, (sum(process.cpu_times()[:2]) - cpu) / len(pictures)) for one in timed]


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("gain", "shadow"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        measure = gain if sys.argv[1] == "gain" else shadow
        measure(Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve(), Path(folder))
