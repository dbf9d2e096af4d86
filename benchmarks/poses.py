"""The pose champion and MediaPipe on HaGRID's frames: `python -m benchmarks.poses WORKSPACE DATA`."""

import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import peer
from gesture_models import Recognizer
from gesture_models.sources.hagrid import KIND
from gesture_models.vision.decoding import read_media

SIX = {"fist", "open_palm", "point_up", "thumbs_up", "thumbs_down", "peace"}
OTHERS = {"four", "three", "three2", "ok", "rock", "call"}
HEADING = (
    "| | The six right | Other six taken for one | All 18 right | Hand found | CPU ms, median | mean |\n"
    f"|---{'|--:' * 6}|"
)


def frames_of(data: Path) -> tuple[list[Path], list[str]]:
    files = sorted((data / "hagrid").rglob("*.jpg"))
    return files, [KIND.labels.get(file.parent.name, file.parent.name) for file in files]


def answer(recognizer: Recognizer, file: Path) -> dict[str, Any]:
    """Timed as the peer is: all threads, from decoded pixels."""
    rgb = read_media(file).middle
    before = time.process_time()
    prediction = recognizer.predict(rgb)
    cpu_ms = (time.process_time() - before) * 1000
    return {"cpu_ms": cpu_ms, "hands": len(prediction.hands), "label": prediction.label}


def row(name: str, labels: list[str], answers: list[dict[str, Any]]) -> str:
    pairs = [(label, one["label"]) for label, one in zip(labels, answers, strict=True)]
    shares = (
        [label == given for label, given in pairs if label in SIX],
        [given in SIX for label, given in pairs if label in OTHERS],
        [label == given for label, given in pairs],
        [one["hands"] > 0 for one in answers],
    )
    times = [one["cpu_ms"] for one in answers]
    cells = [f"{statistics.mean(hits):.1%}" for hits in shares]
    return f"| {name} | {' | '.join(cells)} | {statistics.median(times):.1f} | {statistics.mean(times):.1f} |"


def pairs(recognizer: Recognizer, right: list[tuple[Path, str]]) -> str:
    """Random couples of the photos that are right alone, side by side at the lower one's height."""
    order, read = np.random.default_rng(0).permutation(len(right)), []
    for couple in order[: len(order) // 2 * 2].reshape(-1, 2):
        files, labels = zip(*(right[at] for at in couple), strict=True)
        photos = [read_media(file).middle for file in files]
        height = min(map(len, photos))
        sizes = [(round(photo.shape[1] * height / len(photo)), height) for photo in photos]
        photos = [cv2.resize(*one, interpolation=cv2.INTER_AREA) for one in zip(photos, sizes, strict=True)]
        hands = recognizer.predict(np.hstack(photos)).hands
        seen = {(bool(hand.landmarks[:, 0].mean() > sizes[0][0]), hand.label) for hand in hands}
        read.append({(False, labels[0]), (True, labels[1])} <= seen)
    return f"Both poses are read in {statistics.mean(read):.1%} of {len(read)} pairs."


def main(workspace: Path, data: Path) -> None:
    files, labels = frames_of(data)
    theirs = peer.stills(files) if peer.task_path() else None
    os.chdir(workspace)
    recognizer = Recognizer.load("pose")
    ours = [answer(recognizer, file) for file in files]
    print(f"\n{len(files)} frames\n")
    print(HEADING)
    print(row("MediaPipe", labels, theirs) if theirs else "| MediaPipe: not run, as PEER names no file |")
    print(row(f"`{recognizer.model.bundle.spec.name}`", labels, ours))
    right = [
        (file, label) for file, label, one in zip(files, labels, ours, strict=True) if one["label"] == label
    ]
    print(f"\n{pairs(recognizer, right)}")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
