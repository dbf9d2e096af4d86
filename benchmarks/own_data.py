"""The README's recipe on real photos, with default params and gates: `python -m benchmarks.own_data DATA`."""

import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from workspaces import run

from benchmarks.poses import SIX
from gesture_models import Recognizer
from gesture_models.files import read_json
from gesture_models.sources.hagrid import KIND

PHOTOS = 20
NEW_DIGITS = {"7": "seven", "0": "zero"}
OWN_POSES = (("like", "fist", "palm"), ("peace", "ok", "dislike"), ("call", "rock", "stop"))


def folder_of(folder: Path, photos: dict[str, list[Path]]) -> Path:
    for label, files in photos.items():
        (folder / label).mkdir(parents=True)
        for file in files:
            shutil.copy(file, folder / label)
    return folder


def answers(root: Path, task: str, files: list[Path]) -> pd.Series:
    os.chdir(root)
    recognizer = Recognizer.load(task)
    return pd.Series([recognizer.predict(file).label for file in files])


class Trials:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch, self.demo = data, scratch, scratch / "demo"
        self.frames = sorted((data / "hagrid").rglob("*.jpg"))
        self.labels = pd.Series([KIND.labels.get(one.parent.name, one.parent.name) for one in self.frames])
        run(scratch, "gestures", "init", self.demo)
        run(self.demo, "dvc", "repro", "register@pose")
        print(f"| The demo | {self.six(self.demo)} |", flush=True)

    def six(self, root: Path) -> str:
        labels = self.labels[self.labels.isin(SIX)].reset_index(drop=True)
        files = [file for file, label in zip(self.frames, self.labels, strict=True) if label in SIX]
        right = answers(root, "pose", files) == labels
        return f"the six {right.mean():.1%}, `peace` {right[labels == 'peace'].mean():.0%}"

    def crops(self, pose: str) -> list[Path]:
        """Never cut from one of the frames that are scored."""
        scored = {file.stem for file in self.frames}
        files = sorted(one for one in (self.data / "hagrid_crops" / pose).iterdir() if one.stem not in scored)
        return random.Random(2027).sample(files, PHOTOS)

    def digits(self, digit: str) -> tuple[list[Path], list[Path]]:
        """To teach with, and those of the other students."""
        files = sorted((self.data / "sign_digits/Dataset" / digit).iterdir())
        random.Random(2027).shuffle(files)
        return files[:PHOTOS], files[PHOTOS:]

    def added(self, name: str, task: str, photos: dict[str, list[Path]], status: int = 0) -> tuple[Path, str]:
        root = shutil.copytree(self.demo, self.scratch / name)
        run(root, "gestures", "sources", "add", "mine", folder_of(root / "photos", photos), "--task", task)
        started = time.monotonic()
        result = run(root, "dvc", "repro", f"register@{task}", status=None if status else 0)
        if status:
            return root, "stopped: " + next(
                line for line in result.stderr.splitlines() if "looks like" in line
            )
        best = read_json(root / f"reports/verdicts/{task}.json")["verdicts"][0]
        return root, f"`{best['model']}` {best['outcome']} in {time.monotonic() - started:.0f} s"

    def new_gestures(self) -> None:
        for digit, label in NEW_DIGITS.items():
            taught, others = self.digits(digit)
            root, outcome = self.added(label, "pose", {label: taught})
            recall = (answers(root, "pose", others) == label).mean()
            print(f"| `{label}` | {outcome}; {recall:.1%} of {len(others)}; {self.six(root)} |", flush=True)

    def known_poses(self) -> None:
        swapped = {"fist": self.crops("palm"), "open_palm": self.crops("fist")}
        for name, photos in (("two", {"two": self.digits("2")[0]}), ("swapped", swapped)):
            root, outcome = self.added(name, "pose", photos, status=2)
            print(f"| {name} | {outcome}; {self.six(root)} |", flush=True)

    def own_tasks(self) -> None:
        for poses in OWN_POSES:
            photos = {KIND.labels.get(pose, pose): self.crops(pose) for pose in poses}
            root, outcome = self.added(poses[0], "own", photos)
            given, is_own = answers(root, "own", self.frames), self.labels.isin(list(photos))
            taken = (given != "none")[~is_own].groupby(self.labels).mean()
            worst = ", ".join(f"{label} {share:.0%}" for label, share in taken[taken > 0.1].items())
            figures = (
                f"{(given == self.labels)[is_own].mean():.1%} right; {taken.mean():.1%} of the others taken"
            )
            print(f"| {', '.join(photos)} | {outcome}; {figures} ({worst}) |", flush=True)


def main(data: Path) -> None:
    print("| Photos added | Outcome |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(data, Path(scratch))
        trials.new_gestures()
        trials.known_poses()
        trials.own_tasks()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
