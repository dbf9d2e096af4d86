"""The pose models as MediaPipe task files, on HaGRID's frames: `python -m benchmarks.exports WORKSPACE DATA`.

Each runs in the `mediapipe` package, with its default options. The champion and a taught model also run in
Chromium.
"""

import os
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from export.example_site import hands_in, install, opened, surest

from benchmarks import peer
from benchmarks.generalising import TWENTY_SIDES
from benchmarks.poses import HEADING, frames_of, row
from gesture_models import Recognizer
from gesture_models.cli.export import export
from gesture_models.dataset.manifest import usable
from gesture_models.export import mediapipe_task
from gesture_models.export.folder import TASK_FILE
from gesture_models.paths import Workspace
from gesture_models.training.outputs import BUNDLE_FOLDER
from gesture_models.training.train import Shortcuts, train
from gesture_models.workspace.project import Project

TAUGHT = "rock"
OTHER_MODELS = ("hand_fusion", "deep_cnn")


def exported(model: str | Path, folder: Path) -> Path:
    export.main([str(model), str(folder), "--mediapipe"], standalone_mode=False)
    return folder / TASK_FILE


def taught_bundle(project: Project, folder: Path) -> Path:
    """The champion's recipe, with only 20 of HaGRID's crops for one gesture."""
    data, name = project.task_data("pose"), Recognizer.load("pose").model.bundle.spec.name
    rows = usable(data.rows)
    pool = rows[(rows["label"] == TAUGHT) & (rows["source"] == "hagrid_crops") & (rows["side"] == "train")]
    twenty = pool.sample(20, random_state=0).assign(side=TWENTY_SIDES)
    lessons = replace(data, rows=pd.concat([rows[rows["label"] != TAUGHT], twenty]))
    return train(name, project.params.models[name], lessons, folder, Shortcuts()).folder


def in_chromium(site: Path, task: Path, files: list[Path]) -> list[dict[str, object]]:
    with opened(site) as page:
        found = hands_in(page, site, task, files)
    return [{"cpu_ms": float("nan"), "hands": len(hands), "label": surest(hands)} for hands in found]


def share(first: list[dict[str, object]], second: list[dict[str, object]]) -> str:
    same = [one["label"] == other["label"] for one, other in zip(first, second, strict=True)]
    return f"{statistics.mean(same):.1%} of {len(same)}"


def main(workspace: Path, data: Path) -> None:
    os.chdir(workspace)
    project = Project.of(Workspace.at(workspace))
    with tempfile.TemporaryDirectory() as scratch:
        site = install(Path(scratch))
        (site / "hagrid").symlink_to(data / "hagrid")
        files, labels = frames_of(site)
        lines = [HEADING]
        if peer.task_path():
            lines.append(row("MediaPipe's own model", labels, peer.stills(files)))

        task = exported("pose", site / "champion")
        package, browser = peer.stills(files, task), in_chromium(site, task, files)
        lines += [row("The champion", labels, package), row("The champion, in Chromium", labels, browser)]
        notes = [f"The champion gives the same label in both on {share(package, browser)} frames."]
        with patch.object(mediapipe_task, "adjusted", bytes):
            task = exported("pose", site / "plain detector")
        lines.append(row("The champion, with the detector unchanged", labels, peer.stills(files, task)))
        for name in OTHER_MODELS:
            task = exported(project.workspace.trained("pose", name) / BUNDLE_FOLDER, site / name)
            lines.append(row(f"`{name}`", labels, peer.stills(files, task)))

        task = exported(taught_bundle(project, site / "trained"), site / "taught")
        own = [file for file, label in zip(files, labels, strict=True) if label == TAUGHT]
        shown = own + [file for file in files if file not in own][::10]
        package, browser = peer.stills(shown, task), in_chromium(site, task, shown)
        right = [share(one[: len(own)], [{"label": TAUGHT}] * len(own)) for one in (package, browser)]
        notes.append(
            f"`{TAUGHT}`, from 20 pictures, is right on {right[0]} frames, and in Chromium on {right[1]}. "
            f"That file gives the same label in both on {share(package, browser)}."
        )
    print("", *lines, "", *notes, sep="\n")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
