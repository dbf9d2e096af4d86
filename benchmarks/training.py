"""Training and prediction speed at the reference sizes, against plain Keras and the reference generator.

    python -m benchmarks.training [MODEL ...]

Both sides read the same rendered PNG files, with no augmentation, each in a process of its own.
Each trains on one batch, which traces the graph, and is then timed over one epoch with its loading.
"""

import argparse
import itertools
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.reference import reference_batches, reference_model, reference_picture_batches
from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.contract import Network
from gesture_models.console import native_noise_hidden, say
from gesture_models.files import file_digest, joined_digest
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.workers import core_count

LABELS = ["fist", "open_palm", "peace", "thumbs_up", "none"]
# The smart-TV set mixes these two frame sizes. LeapGestRecog has the third.
CLIP_SIZES = [(360, 360), (160, 120)]
PICTURE_SIZE = (640, 240)
CLIP_FRAMES = 30
PREDICTIONS = 15


@dataclass(frozen=True)
class Case:
    samples: int
    batch_size: int
    target: int
    """How many times faster than plain Keras training should be."""


CASES = {
    "conv3d": Case(samples=32, batch_size=8, target=4),
    "cnn_gru": Case(samples=96, batch_size=8, target=5),
    "cnn_lstm": Case(samples=96, batch_size=8, target=5),
    "leap_cnn": Case(samples=960, batch_size=32, target=2),
}


@dataclass(frozen=True)
class Result:
    samples_per_second: float
    start_seconds: float
    """Building the model and its first batch; on our side also decoding every file, once."""
    predict_milliseconds: float


def write_samples(folder: Path, count: int, clips: bool) -> list[Path]:
    """Frame folders or pictures. Sensor grain keeps the files as slow to decode as real ones."""
    poses = [render_pose(label) for label in LABELS]
    paths = [folder / (f"clip_{number}" if clips else f"picture_{number}.png") for number in range(count)]
    for number, path in enumerate(paths):
        if path.exists():
            continue
        pose = poses[number % len(LABELS)]
        if clips:
            path.mkdir()
            scene = cv2.resize(pose, CLIP_SIZES[number % len(CLIP_SIZES)])
            for step in range(CLIP_FRAMES):
                _write_grainy(path / f"{step:02}.png", np.roll(scene, 2 * step, axis=1))
        else:
            _write_grainy(path, cv2.resize(cv2.cvtColor(pose, cv2.COLOR_RGB2GRAY), PICTURE_SIZE))
    return paths


def _write_grainy(path: Path, picture: np.ndarray) -> None:
    grain = np.random.default_rng(list(path.name.encode())).integers(0, 4, picture.shape, np.uint8)
    cv2.imwrite(str(path), cv2.add(picture, grain))


def plain_keras(name: str, paths: list[Path]) -> Result:
    with native_noise_hidden():
        import keras

    spec, batch_size = ARCHITECTURES[name].input, CASES[name].batch_size
    targets = np.arange(len(paths)) % len(LABELS)

    def epoch() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if spec.reads_clips:
            clips = [sorted(path.iterdir()) for path in paths]
            batches = reference_batches(clips, spec.size, spec.frames, batch_size)
        else:
            batches = reference_picture_batches(paths, spec.size, batch_size)
        yield from zip(batches, np.split(targets, len(paths) // batch_size), strict=True)

    started = time.perf_counter()
    model = reference_model(name, spec.pixel_shape, len(LABELS))
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    first = next(epoch())
    model.fit((batch for batch in [first]), steps_per_epoch=1, shuffle=False, verbose=0)
    start_seconds = time.perf_counter() - started
    # From the epoch's own start, which leaves out the batches that `fit` loads first to learn their shape.
    times: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_epoch_begin=lambda *_: times.append(time.perf_counter()),
        on_epoch_end=lambda *_: times.append(time.perf_counter()),
    )
    model.fit(epoch(), steps_per_epoch=len(paths) // batch_size, shuffle=False, verbose=0, callbacks=[clock])
    milliseconds = median_milliseconds(lambda: model.predict(first[0][:1], verbose=0))
    return Result(len(paths) / (times[1] - times[0]), start_seconds, milliseconds)


def ours(name: str, paths: list[Path]) -> Result:
    from gesture_models.architectures.backend import start_tensorflow
    from gesture_models.dataset.loading.batches import Batches
    from gesture_models.export.keras_model import to_onnx
    from gesture_models.runtime.bundle import Bundle, BundleSpec
    from gesture_models.runtime.classifier import Classifier
    from gesture_models.training.fit import fit
    from gesture_models.training.recipe import TrainingSettings

    start_tensorflow()
    network, batch_size = ARCHITECTURES[name], CASES[name].batch_size
    assert isinstance(network, Network)
    work = paths[0].parent / name
    started = time.perf_counter()
    batches = Batches(_load(paths, network, work / "cache"), LABELS, batch_size)
    times: list[float] = []

    def epoch(number: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        times.append(time.perf_counter())
        yield from itertools.islice(batches.epoch(number), None if number else 1)
        times.append(time.perf_counter())

    model, _ = fit(
        lambda: network.build(network.input.pixel_shape, len(LABELS), network.options()),
        epoch,
        list,
        batches.class_counts,
        TrainingSettings(epochs=2, batch_size=batch_size),
        work / "checkpoints",
        name,
    )
    spec = BundleSpec(task="benchmark", name=name, architecture=name, labels=LABELS, input=network.input)
    classifier = Classifier(Bundle.write(work / "bundle", spec, to_onnx(model).SerializeToString()))
    sample = batches.inputs.samples.plain(np.array([0]))
    milliseconds = median_milliseconds(lambda: classifier.run(sample))
    return Result(len(paths) / (times[3] - times[2]), times[1] - started, milliseconds)


def _load(paths: list[Path], network: Network, cache_folder: Path) -> Any:
    import pandas as pd

    from gesture_models.dataset.loading.cache import Cache
    from gesture_models.dataset.loading.stored import load_inputs
    from gesture_models.hands.settings import TrackerSpec

    clips = network.input.reads_clips
    files = [sorted(path.iterdir()) if clips else [path] for path in paths]
    rows = pd.DataFrame(
        {
            "source": "benchmark",
            "path": [path.name for path in paths],
            "label": [LABELS[number % len(LABELS)] for number in range(len(paths))],
            "form": "frames" if clips else "file",
            "files": ["/".join(file.name for file in each) if clips else "" for each in files],
            "digest": [joined_digest(map(file_digest, each)) for each in files],
            "fps": 12.0 if clips else 0.0,
            "mirrored": False,
            "box": [()] * len(paths),
            "weight": 1.0,
            "synthetic": False,
        }
    )
    cache = Cache(cache_folder, clips, TrackerSpec(), roots={"benchmark": paths[0].parent})
    return load_inputs(rows, network.input, cache)


def median_milliseconds(call: Callable[[], object]) -> float:
    call()
    durations = []
    for _ in range(PREDICTIONS):
        started = time.perf_counter()
        call()
        durations.append(time.perf_counter() - started)
    return 1000 * statistics.median(durations)


def _in_own_process(side: Callable[[str, list[Path]], Result], name: str, paths: list[Path]) -> Result:
    say(f"{name}: {side.__name__}")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(side, name, paths).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(CASES))
    names = parser.parse_args().models or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown model {min(unknown)!r}; choose from {', '.join(CASES)}")
    # Plain Keras gets TensorFlow's own choice for this processor.
    os.environ.pop("TF_ENABLE_ONEDNN_OPTS", None)
    lines = [
        "| Model | Keras samples/s | Ours | Ratio | Target | Keras start s | Ours "
        "| `keras.predict` ms | Bundle ms | Ratio |",
        "|---" + "|--:" * 9 + "|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            paths = write_samples(Path(folder), CASES[name].samples, ARCHITECTURES[name].input.reads_clips)
            old, new = (_in_own_process(side, name, paths) for side in (plain_keras, ours))
            lines.append(
                f"| `{name}` | {old.samples_per_second:.1f} | {new.samples_per_second:.1f} "
                f"| {new.samples_per_second / old.samples_per_second:.1f}x | {CASES[name].target}x "
                f"| {old.start_seconds:.1f} | {new.start_seconds:.1f} "
                f"| {old.predict_milliseconds:.0f} | {new.predict_milliseconds:.1f} "
                f"| {old.predict_milliseconds / new.predict_milliseconds:.0f}x |"
            )
    print("\n".join(lines))
    print(f"\n{core_count()} cores.")


if __name__ == "__main__":
    main()
