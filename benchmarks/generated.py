"""Generated Jester-layout clips: a bright spot that moves as its label says, over a background of its own."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from gesture_models.console import progress
from gesture_models.workers import core_count

CLIPS_FOLDER = Path(__file__).parents[1] / "build/bench/clips"
FRAMES = 30
_STEPS = np.linspace(-1, 1, FRAMES)
PATHS = {
    "swipe_left": np.c_[_STEPS, 0 * _STEPS],
    "swipe_right": np.c_[-_STEPS, 0 * _STEPS],
    "swipe_up": np.c_[0 * _STEPS, -_STEPS],
    "swipe_down": np.c_[0 * _STEPS, _STEPS],
    "none": np.zeros((FRAMES, 2)),
    "shake": np.c_[np.sin(_STEPS * 3 * np.pi), 0 * _STEPS],
}
JESTER_LABELS = dict(
    zip(PATHS, ("Swiping Left", "Swiping Right", "Swiping Up", "Swiping Down", "No gesture"), strict=False)
)


def write_clip(folder: Path, label: str, seed: int) -> None:
    rng = np.random.default_rng(seed)
    background = cv2.resize(
        rng.integers(0, 150, (8, 14, 3), np.uint8), (176, 100), interpolation=cv2.INTER_CUBIC
    )
    centres = (
        (88, 50) + rng.normal(0, 5, 2) + PATHS[label] * rng.uniform(20, 35) + rng.normal(0, 1, (FRAMES, 2))
    )
    radius = int(rng.integers(7, 13))
    folder.mkdir(parents=True, exist_ok=True)
    for number, centre in enumerate(centres.astype(int).tolist(), 1):
        cv2.imwrite(
            f"{folder}/{number:05}.jpg",
            cv2.circle(background.copy(), centre, radius, (190, 210, 250), -1),
            [cv2.IMWRITE_JPEG_QUALITY, 80],
        )


def jester(count: int) -> Path:
    """Kept between runs, since 20,000 clips are 600,000 files."""
    root, labels = CLIPS_FOLDER / str(count), list(JESTER_LABELS)
    if not (root / "jester-v1-train.csv").exists():

        def write(clip: int) -> None:
            write_clip(root / f"20bn-jester-v1/{clip}", labels[clip % 5], clip)

        with ThreadPoolExecutor(core_count()) as pool:
            list(progress(pool.map(write, range(count)), "Generating clips", count))
        for side, clips in (("validation", range(count // 10)), ("train", range(count // 10, count))):
            rows = (f"{clip};{JESTER_LABELS[labels[clip % 5]]}\n" for clip in clips)
            (root / f"jester-v1-{side}.csv").write_text("".join(rows))
    return root


def motion_params(clips: Path) -> dict[str, object]:
    """The spot is no hand, so nothing is tracked."""
    training = {"epochs": 4, "batch_size": 32, "learning_rate": 0.003}
    model = {"input": {"size": 32, "frames": 12}, "training": training, "samples_per_epoch": 3000}
    return {
        "tasks": {"motion": {"input": "clips", "labels": list(PATHS)}},
        "sources": {"jester": {"kind": "jester", "path": str(clips), "task": "motion", "track_hands": False}},
        "models": {"motion_net": {"task": "motion", "architecture": "motion_net", **model}},
    }
