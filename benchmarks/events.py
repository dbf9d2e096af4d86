"""What `watch pose motion` fires on real footage: for a workspace's champions, or by folds of people.

python -m benchmarks.events WORKSPACE DATA [--folds]

With --folds, WORKSPACE is that of `make real`. Its `track_net` is trained again without each fold's people,
and its trigger is fitted without them. No pose model has learned from any of this footage.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from gesture_models import Recognizer
from gesture_models.console import print_table
from gesture_models.evaluation.streams import play
from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.tracker import Tracker
from gesture_models.paths import Workspace
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.runtime.model import Model
from gesture_models.runtime.store.lookup import locate
from gesture_models.vision.decoding import read_media
from gesture_models.workers import on_all_cores
from gesture_models.workspace.project import Project

FOLDS = 4
WAIT_SECONDS, STAY_SECONDS = 1.0, 1.5
SIGNALLERS = 12
WAKE = "peace"
HELD = {"like": "thumbs_up", "dislike": "thumbs_down", "stop": "stop"}
# Model-labelled.
SOFA_SWIPES = [("swipe_left", 10.6, 11.1), ("swipe_left", 13.4, 13.9), ("swipe_right", 16.3, 16.9)]
FOLDERS = {
    "utd_mhad": "utd_mhad",
    "airgesture": "airgesture",
    "flicks": "flicks",
    "signing": "no_commands/signing",
    "signals": "no_commands/signals",
    "everyday": "no_commands/everyday",
}


@dataclass(frozen=True)
class Clip:
    source: str
    path: str
    file: Path
    label: str
    fold: int

    @property
    def row(self) -> str:
        if self.source == "flicks" and self.label == "swipe_up":
            return "flicks, upward"
        has_swipes = self.source in ("utd_mhad", "airgesture", "flicks")
        return self.source + (
            (", other movements" if self.label == "none" else ", swipes") if has_swipes else ""
        )


def clips_in(data: Path) -> Iterator[Clip]:
    for source, folder in FOLDERS.items():
        files = sorted((data / folder).rglob("*.mp4"))
        paths = [file.relative_to(data / folder).as_posix() for file in files]
        if source == "signals":
            people = list(map(str, scenes(files)))
        else:
            people = [source if source in ("airgesture", "flicks") else path.split("/")[0] for path in paths]
        # The largest first, each to the fold that has least of this source so far.
        sizes, fold_of = [0] * FOLDS, {"airgesture": 0, "flicks": 1}
        for person, count in Counter(people).most_common():
            sizes[fold_of.setdefault(person, sizes.index(min(sizes)))] += count
        for file, path, person in zip(files, paths, people, strict=True):
            label = file.parent.name if file.parent.name.startswith("swipe") else "none"
            yield Clip(source, path, file, label, fold_of[person])


def scenes(files: list[Path]) -> np.ndarray:
    """`signals` names no people, so clips with a like room and clothes stand for one."""
    firsts = (next(read_media(file).at([0])) for file in files)
    thumbnails = [cv2.resize(frame, (12, 9), interpolation=cv2.INTER_AREA).ravel() for frame in firsts]
    return fcluster(linkage(np.array(thumbnails, float), "ward"), SIGNALLERS, "maxclust")


def tracked(bundle: Bundle, clip: Clip) -> list[Step]:
    """A swipe's first frame is held before it, and its last after it. Other clips are played as they are."""
    media = read_media(clip.file)
    frames = list((media.flipped() if clip.source in ("utd_mhad", "airgesture") else media).as_a_stream())
    if clip.label != "none":
        (first, _), (last, end) = frames[0], frames[-1]
        frames[:0] = [(first, time) for time in np.arange(-WAIT_SECONDS, -0.03, 1 / 15)]
        frames += [(last, end + time) for time in np.arange(1 / 15, STAY_SECONDS, 1 / 15)]
    tracker = Tracker(Model(bundle).finder())
    return [tracker.step(frame, float(seconds)) for frame, seconds in frames]


def trained_without(project: Project, clips: list[Clip], folder: Path, fold: int) -> Bundle:
    from gesture_models.evaluation.cross_validation import train_with_trigger
    from gesture_models.training.train import Shortcuts

    data = project.task_data("motion")
    held_out = pd.MultiIndex.from_tuples([(one.source, one.path) for one in clips if one.fold == fold])
    rows = data.rows[~pd.MultiIndex.from_frame(data.rows[["source", "path"]]).isin(held_out)]
    rows = rows.assign(side=rows["side"].mask(~rows["synthetic"] & (rows["side"] == "test"), "train"))
    recipe = project.params.models["track_net"]
    return train_with_trigger(
        f"fold {fold + 1}", recipe, replace(data, rows=rows), folder / str(fold), Shortcuts()
    )


def commands(models: list[Model], steps: list[Step]) -> list[tuple[str, float]]:
    """Each swipe counts, and each other gesture that has a command."""
    nothing = Footage(partial(read_media, b""), models[0].finder)
    (fired,), _ = play(models, ((step, nothing) for step in steps))
    known = {label for model in models for label in model.bundle.spec.commands}
    return [(label, time) for label, time in fired if label in known or label.startswith("swipe")]


def report(pose: Bundle, motions: dict[int, Bundle], played: list[tuple[Clip, list[Step]]]) -> None:
    woken = replace(pose, spec=pose.spec.model_copy(update={"events": EventSettings(wake=WAKE)}))
    tallies: dict[str, Counter] = defaultdict(Counter)
    for fold, motion in motions.items():
        models, asleep = [Model(pose), Model(motion)], [Model(woken), Model(motion)]
        for clip, steps in ((clip, steps) for clip, steps in played if clip.fold == fold):
            fired = commands(models, steps)
            own = next((one for one in fired if one[0] == clip.label), None)
            others = [one for one in fired if one is not own]
            false = [one for one in others if one[0] in motion.spec.commands]
            tallies[clip.row].update(
                wanted=clip.label != "none",
                right=own is not None,
                false=len(false),
                other=len(others) - len(false),
                seconds=steps[-1].time - steps[0].time,
                woken=sum(
                    label in motion.spec.commands for label, _ in (commands(asleep, steps) if fired else ())
                ),
            )
            if others or (clip.label != "none" and not own):
                print(f"{clip.source}/{clip.path}:", *(f"{label} at {time:.1f} s;" for label, time in fired))
    table = [
        (
            row,
            f"{one['seconds'] / 60:.1f}",
            one["wanted"],
            one["right"],
            one["false"],
            one["other"],
            one["woken"],
        )
        for row, one in sorted(tallies.items())
    ]
    headings = (
        "Footage",
        "Minutes",
        "Should fire",
        "Fired",
        "Other commands",
        "Other swipes up or down",
        "Asleep",
    )
    print_table("pose and motion together", headings, table, f"Asleep: commands with `wake: {WAKE}`.")


def sofa(pose: Bundle, motions: dict[int, Bundle], steps: list[Step]) -> None:
    for motion in {motion.folder: motion for motion in motions.values()}.values():
        fired = commands([Model(pose), Model(motion)], steps)
        right = [
            one
            for one in fired
            if any(one[0] == label and a <= one[1] <= b + 1 for label, a, b in SOFA_SWIPES)
        ]
        print(f"sofa.mp4: {len(right)} of 3 swipes.", *(f"{label} at {time:.1f} s;" for label, time in fired))


def held(bundles: list[Bundle], file: Path) -> tuple[bool, float]:
    """Whether a photo is right as a still, and when its command fires from a camera that shows it."""
    pose, motion = (Recognizer(Model(bundle)) for bundle in bundles)
    label, picture, rng = HELD[file.parent.name], read_media(file).middle, np.random.default_rng(0)
    stream, grains = pose.stream(motion), rng.normal(0, 2, (3, *picture.shape))
    for step in range(2 * 15):
        update = stream.push(cv2.add(picture, grains[step % 3], dtype=cv2.CV_8U), step / 15)
        if label in [event.label for event in update.events]:
            return pose.predict(file).label == label, step / 15
    return pose.predict(file).label == label, np.inf


def held_poses(bundles: list[Bundle], data: Path) -> None:
    files = [file for file in sorted((data / "hagrid").rglob("*.jpg")) if file.parent.name in HELD]
    times = np.array([time for is_right, time in on_all_cores(partial(held, bundles), files) if is_right])
    print(
        f"Of {len(files)} HaGRID thumbs and stops, {len(times)} are right as stills. Held up, "
        f"{(times <= 1).sum()} of those fire within 1 s, and {np.isfinite(times).sum()} within 2 s."
    )


def main(workspace: Path, data: Path, by_folds: bool) -> None:
    project, clips = Project.of(Workspace.at(workspace)), list(clips_in(data))
    with chdir(workspace), tempfile.TemporaryDirectory() as scratch:
        pose, motion = (Bundle.open(locate(task)[0]) for task in ("pose", "motion"))
        motions = dict.fromkeys(range(FOLDS), motion)
        if by_folds:
            trained = on_all_cores(partial(trained_without, project, clips, Path(scratch)), range(FOLDS))
            motions = {fold: one.amended(commands=motion.spec.commands) for fold, one in enumerate(trained)}
        everything = [*clips, Clip("sofa", "", data / "streams/sofa.mp4", "none", 0)]
        *steps, on_sofa = on_all_cores(partial(tracked, motion), everything)
        report(pose, motions, list(zip(clips, steps, strict=True)))
        sofa(pose, motions, on_sofa)
        held_poses([pose, motion], data)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), "--folds" in sys.argv)
