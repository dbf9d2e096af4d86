"""The motion champion's events, on long streams joined from its test clips and on copies of sofa.mp4.

python -m benchmarks.events WORKSPACE [DATA]
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np

from benchmarks.joining import Joining, Tally, letterboxed, play
from gesture_models import Recognizer
from gesture_models.console import print_table
from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.manifest import read_manifest, usable
from gesture_models.paths import Workspace
from gesture_models.vision.decoding import read_media
from gesture_models.vision.encoding import jpeg
from gesture_models.vision.feeds import video_feed
from gesture_models.workspace.project import Project

Frames = list[tuple[np.ndarray, float]]

JOININGS = {
    "frozen frames, 12 fps": Joining("frozen", (1.5, 3), 12),
    "cuts to grey, 15 fps": Joining("blank", (1, 2), 15),
    "letterboxed and noisy, 30 fps": Joining("frozen", (0.5, 1.5), 30, (640, 480), grain=3),
}
# Model-labelled. An open hand is also held overhead at 7.5-8.9 s, which may be taken for a stop.
SOFA_SWIPES = [("swipe_left", 10.6, 11.1), ("swipe_left", 13.4, 13.9), ("swipe_right", 16.3, 16.9)]


def joined_streams(motion: Recognizer, project: Project) -> None:
    rows = usable(read_manifest(project.workspace.split("motion")))
    table = []
    for source, held_out in rows[rows["side"] == "test"].sample(frac=1, random_state=0).groupby("source"):
        items = items_of(held_out, project.cache("motion").roots)
        for name, joining in JOININGS.items():
            clips = (item.decode().flipped() if item.mirrored else item.decode() for item in items)
            found = play(motion.stream(), zip(held_out["label"], clips, strict=True), joining).figures()
            counts = [len(items), found["gestures"], found["right"], found["false"]]
            rates = [f"{found[key]:.2f}" if found["gestures"] else "" for key in ("f1", "delay")]
            table.append((source, name, *counts, f"{found['false_a_minute']:.2f}", *rates))
    headings = (
        "Source",
        "Joined by",
        "Clips",
        "Gestures",
        "Right",
        "False",
        "False a minute",
        "F1",
        "Delay, s",
    )
    print_table("Joined streams", headings, table, "Delay is the median, from the clip's last frame.")


def each(
    change: Callable[[np.ndarray], np.ndarray],
) -> Callable[[Frames], Iterator[tuple[np.ndarray, float]]]:
    return lambda frames: ((change(frame), seconds) for frame, seconds in frames)


COPIES: dict[str, Callable[[Frames], Iterable[tuple[np.ndarray, float]]]] = {
    "as it is": iter,
    "mirrored": each(lambda frame: frame[:, ::-1]),
    "half the size": each(
        lambda frame: cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    ),
    "letterboxed to 720p": each(lambda frame: letterboxed(frame, (1280, 720))),
    "cropped": each(lambda frame: frame[20:330, 130:580]),
    "half as bright": each(lambda frame: frame // 2),
    "JPEG quality 25": each(lambda frame: read_media(jpeg(frame, 25)).middle),
    "8 fps": lambda frames: frames[::2],
    "30 fps": lambda frames: (
        (frames[step * 16 // 30][0], step / 30) for step in range(len(frames) * 30 // 16)
    ),
}


def sofa(motion: Recognizer, video: Path) -> None:
    frames, table = list(video_feed(video)), []
    for name, copy in COPIES.items():
        stream = motion.stream(mirrored=name == "mirrored")
        events = [event for frame in copy(frames) for event in stream.push(*frame).events]
        found = Tally(SOFA_SWIPES, events).matches()
        delays = ", ".join(f"{event.time - SOFA_SWIPES[index][2]:.1f}" for index, event in found.items())
        others = ", ".join(f"{one.label} at {one.time:.1f} s" for one in events if one not in found.values())
        table.append((name, len(found), delays, others))
    print_table(video.name, ("Copy", "Swipes, of 3", "Seconds after the stroke", "Other events"), table)


def main(workspace: Path, data: Path | None = None) -> None:
    with chdir(workspace):
        motion = Recognizer.load("motion")
        if data:
            sofa(motion, data / "streams/sofa.mp4")
        joined_streams(motion, Project.of(Workspace.at(workspace)))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
