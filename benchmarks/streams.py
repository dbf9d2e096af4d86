"""CPU and hands seen in streams, beside MediaPipe, and memory over a long stream.

python -m benchmarks.streams WORKSPACE DATA [--no-memory]
"""

import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import cv2
import numpy as np
import psutil
from PIL import Image, ImageOps

from benchmarks import peer
from gesture_models import Recognizer
from gesture_models.console import print_table
from gesture_models.runtime.events.stream import Update
from gesture_models.vision.encoding import write_video
from gesture_models.vision.feeds import video_feed

ROUNDS = 3
LONG_STREAM = 100_000
LAP = 1250
TASKS = (("pose",), ("motion",), ("pose", "motion"))


def run(recognizers: list[Recognizer], video: Path) -> tuple[float, list[Update]]:
    """Milliseconds of CPU a frame, over all threads, without decoding."""
    stream = recognizers[0].stream(*recognizers[1:])
    frames = list(video_feed(video))
    start = time.process_time()
    updates = [stream.push(*frame) for frame in frames]
    return 1000 * (time.process_time() - start) / len(frames), updates


def compare(title: str, video: Path, champions: dict[str, Recognizer]) -> None:
    """Rounds take turns, so that both sides meet the same load."""
    theirs, ours, updates = [], {tasks: [] for tasks in TASKS}, {}
    for _ in range(ROUNDS):
        answers = peer.video(video)
        theirs.append(np.mean([answer["cpu_ms"] for answer in answers]))
        for tasks in TASKS:
            cost, updates[tasks] = run([champions[task] for task in tasks], video)
            ours[tasks].append(cost)
    rows = [("MediaPipe", f"{median(theirs):.1f}", "", sum(bool(answer["hands"]) for answer in answers))]
    for tasks, costs in ours.items():
        seen = sum(bool(update.prediction.hands) for update in updates[tasks])
        rows.append(
            (" and ".join(tasks), f"{median(costs):.2f}", f"{median(costs) / median(theirs):.2f}", seen)
        )
    events = [event for update in updates[TASKS[-1]] for event in update.events]
    fired = ", ".join(f"{event.time:.1f} s {event.task} {event.label}" for event in events[:12])
    headings = ("", "CPU ms a frame", "Of MediaPipe's", f"Frames with a hand, of {len(answers)}")
    print_table(title, headings, rows, f"First events: {fired or 'none'}")


def letterboxed(frame: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(ImageOps.pad(Image.fromarray(frame), size, Image.Resampling.BILINEAR))


def written(path: Path, frames: Iterable[np.ndarray]) -> Path:
    write_video(path, [letterboxed(frame, (640, 480)) for frame in frames], 30)
    return path


def memory(recognizers: list[Recognizer], video: Path) -> None:
    frames = [frame for frame, _ in video_feed(video)]
    frames += frames[-1:] * (LAP - len(frames))
    stream, rows, events = recognizers[0].stream(*recognizers[1:]), [], 0
    for count, frame in enumerate(islice(cycle(frames), LONG_STREAM), 1):
        events += len(stream.push(frame, count / 16).events)
        if count in (LAP, 10_000) or count % 25_000 == 0:
            rows.append((f"{count:,}", events, f"{psutil.Process().memory_info().rss / 1e6:.1f}"))
    print_table(
        f"{video.name} on a loop, padded with stillness to {LAP:,} frames, both models",
        ("Frames", "Events", "Resident MB"),
        rows,
    )


def main(workspace: Path, data: Path, with_memory: bool) -> None:
    sofa = data / "streams/sofa.mp4"
    with chdir(workspace):
        champions = {task: Recognizer.load(task) for task in ("pose", "motion")}
    compare(sofa.name, sofa, champions)
    with tempfile.TemporaryDirectory() as folder:
        clips = sorted(data.glob("airgesture/Test/[fn]*/*")) + sorted(
            data.glob("airgesture/Test/swipe_[lr]*/*")
        )
        frames = (frame for clip in clips for frame, _ in video_feed(clip))
        compare("A hand always in view", written(Path(folder, "hand.mp4"), frames), champions)
        room, rng = next(video_feed(sofa))[0], np.random.default_rng(0)
        frames = (cv2.add(room, rng.normal(0, 3, room.shape), dtype=cv2.CV_8U) for _ in range(300))
        compare("An empty room, with sensor noise", written(Path(folder, "idle.mp4"), frames), champions)
    if with_memory:
        memory(list(champions.values()), sofa)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), "--no-memory" not in sys.argv)
