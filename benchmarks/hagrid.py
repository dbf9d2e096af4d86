"""A workspace's pose champion on HaGRID's full frames: `python -m benchmarks.hagrid WORKSPACE [HAGRID]`."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gesture_models import Recognizer
from gesture_models.sources.hagrid import KIND
from gesture_models.workers import core_count

SIX = {"fist", "open_palm", "point_up", "thumbs_up", "thumbs_down", "peace"}
OTHERS = {"four", "three", "three2", "ok", "rock", "call"}


def main(workspace: Path, hagrid: Path) -> None:
    os.chdir(workspace)
    recognizer = Recognizer.load("pose")
    files = sorted(hagrid.rglob("*.jpg"))
    with ThreadPoolExecutor(core_count()) as pool:
        answers = [prediction.label for prediction in pool.map(recognizer.predict, files)]
    pairs = list(
        zip((KIND.labels.get(file.parent.name, file.parent.name) for file in files), answers, strict=True)
    )
    figures = {
        "The six poses right": [label == answer for label, answer in pairs if label in SIX],
        "Other poses taken for one of the six": [answer in SIX for label, answer in pairs if label in OTHERS],
        "All 18 right": [label == answer for label, answer in pairs],
    }
    print(f"\n{recognizer.model.bundle.spec.name}, version {recognizer.version}\n")
    print("| | Share | Frames |\n|---|---|---|")
    for name, hits in figures.items():
        print(f"| {name} | {sum(hits) / len(hits):.1%} | {len(hits)} |")


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    main(root, Path(sys.argv[2]).resolve() if sys.argv[2:] else root / "data/external/hagrid")
