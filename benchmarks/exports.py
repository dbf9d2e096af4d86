"""The pose models as MediaPipe task files, on HaGRID's frames: `python -m benchmarks.exports WORKSPACE DATA`.

Each runs in the `mediapipe` package, with its default options. The champion and a taught model also run in
Chromium.
"""

import os
import statistics
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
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
    with redirect_stdout(sys.stderr):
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


def in_chromium(site: Path, task: Path, files: list[Path]) -> list[str]:
    with opened(site) as page:
        return list(map(surest, hands_in(page, site, task, files)))


def share(answers: list[dict[str, object]], labels: list[str]) -> str:
    same = [answer["label"] == label for answer, label in zip(answers, labels, strict=True)]
    return f"{statistics.mean(same):.1%} of {len(same)}"


def main(workspace: Path, data: Path) -> None:
    os.chdir(workspace)
    project, report = Project.of(Workspace.at(workspace)), partial(print, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        site = install(Path(scratch))
        (site / "hagrid").symlink_to(data / "hagrid")
        files, labels = frames_of(site)
        report(HEADING)

        answers = peer.stills(files, task := exported("pose", site / "champion"))
        report(row("The champion", labels, answers))
        report(f"| The same label in Chromium | {share(answers[::4], in_chromium(site, task, files[::4]))} |")

        own = [file for file, label in zip(files, labels, strict=True) if label == TAUGHT]
        shown = own + [file for file in files if file not in own][::17]
        answers = peer.stills(
            shown, task := exported(taught_bundle(project, site / "trained"), site / "taught")
        )
        report(f"| `{TAUGHT}`, from 20 pictures | {share(answers[: len(own)], [TAUGHT] * len(own))} |")
        report(f"| The same label in Chromium | {share(answers, in_chromium(site, task, shown))} |")

        for name in OTHER_MODELS:
            task = exported(project.workspace.trained("pose", name) / BUNDLE_FOLDER, site / name)
            report(row(f"`{name}`", labels, peer.stills(files, task)))
        with patch.object(mediapipe_task, "adjusted", bytes):
            task = exported("pose", site / "plain detector")
        report(row("The champion, with the detector unchanged", labels, peer.stills(files, task)))
        if peer.task_path():
            report(row("MediaPipe's own model", labels, peer.stills(files)))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
