"""Augmented clip batches from the cache, against the reference generator, which does not augment."""

import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import trees

from benchmarks import generated
from benchmarks.reference import reference_batches
from benchmarks.training import write_samples
from gesture_models.architectures import ARCHITECTURES
from gesture_models.dataset.loading.batches import Batches
from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.features import pixels
from gesture_models.features.augment.settings import Augmentation

CLIPS, BATCH = 48, 8
SPEC = ARCHITECTURES["conv3d"].input


def rate(batches: Iterable[object], clips: int) -> float:
    started = time.perf_counter()
    for _ in batches:
        pass
    return clips / (time.perf_counter() - started)


def compare(name: str, root: Path) -> None:
    folders = [sorted(folder.iterdir()) for folder in (root / "none").iterdir()]
    rows = trees.ingested(root, ["none"], clips=True, pattern="{label}/*").rows
    stored = load_inputs(rows, SPEC, trees.cache_beside(root, clips=True))
    ours = Batches(stored, ["none"], BATCH, Augmentation(), {"none": "none"}, samples_per_epoch=10 * CLIPS)
    next(ours.epoch(0))
    theirs, own = (
        rate(reference_batches(folders, SPEC.size, SPEC.frames, BATCH), CLIPS),
        rate(ours.epoch(1), 10 * CLIPS),
    )
    print(f"| {name} | {theirs:.1f} | {own:.0f} | {own / theirs:.1f}x |")


def main() -> None:
    # As for a dataset too large for memory: every clip is read from the cache's files each time.
    pixels.MEMORY_BYTES = 0
    print(
        "| Clips a second, 30x128x128x3 | Reference generator | Ours, augmented | Ratio |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        smart_tv, jester = Path(folder) / "tv/raw", Path(folder) / "jester/raw"
        (smart_tv / "none").mkdir(parents=True)
        write_samples(smart_tv / "none", CLIPS, clips=True)
        for number in range(CLIPS):
            generated.write_clip(jester / f"none/{number}", "swipe_left", number)
        compare("PNG frames of the smart-TV sizes", smart_tv)
        compare("JPEG frames of Jester's size", jester)


if __name__ == "__main__":
    main()
