"""The framework code that we keep, against each library's own way: `python -m benchmarks.plumbing`."""

import contextlib
import io
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from workspaces import landmark_workspace, run

from benchmarks.training import median_milliseconds
from gesture_models.architectures import ARCHITECTURES, landmark_svm
from gesture_models.architectures.backend import start_tensorflow
from gesture_models.export.keras_model import to_onnx
from gesture_models.features.base import ModelInput
from gesture_models.features.landmarks import pose_features
from gesture_models.synthetic.catalogue import POSES, pose_skeletons
from gesture_models.training.fit import fit
from gesture_models.training.recipe import TrainingSettings

CLASSES = 19
RNG = np.random.default_rng(0)


def report(what: str, ours: float, theirs: float) -> None:
    print(f"| {what} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x |", flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        work()
    return time.perf_counter() - started


def answer_ms(model: bytes, sample: np.ndarray) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return median_milliseconds(lambda: session.run(None, {session.get_inputs()[0].name: sample}))


def network(name: str, count: int, **small: int) -> tuple[Callable, np.ndarray]:
    architecture = ARCHITECTURES[name]
    kind = ModelInput.of(architecture.input.model_copy(update=small))
    inputs = kind.features(RNG.random((count, *kind.shape), np.float32))
    return lambda: architecture.build(inputs.shape[1:], CLASSES, architecture.options()), inputs


def exporting(folder: Path, name: str) -> None:
    build, sample = network(name, 1)
    (model := build())(sample)
    file = folder / f"{name}.onnx"
    theirs = seconds(lambda: model.export(file, format="onnx"))
    report(f"Export `{name}`, s", seconds(lambda: to_onnx(model)), theirs)
    first = file.read_bytes()
    seconds(lambda: model.export(file, format="onnx"))
    repeats = to_onnx(model) == to_onnx(model), file.read_bytes() == first
    print(f"| The same bytes twice | {repeats[0]} | {repeats[1]} | |")
    ours = answer_ms(to_onnx(model).SerializeToString(), sample)
    report(f"Run `{name}`, ms", ours, answer_ms(first, sample))


def training(folder: Path, name: str, count: int, epochs: int, **small: int) -> None:
    """The same batches from memory, with validation after each epoch and the best weights kept."""
    import keras

    build, inputs = network(name, count, **small)
    targets = np.arange(count) % CLASSES
    batches = list(zip(np.split(inputs, count // 64), np.split(targets, count // 64), strict=True))
    settings = TrainingSettings(epochs=epochs, patience=epochs, weight_decay=0.1)

    def with_keras() -> None:
        model = build()
        model.compile(
            keras.optimizers.AdamW(weight_decay=0.1), "sparse_categorical_crossentropy", metrics=["accuracy"]
        )
        callbacks = [
            keras.callbacks.EarlyStopping(patience=epochs, restore_best_weights=True),
            keras.callbacks.ReduceLROnPlateau(),
            keras.callbacks.BackupAndRestore(folder / "backup"),
        ]
        held_out = inputs[:256], targets[:256]
        model.fit(inputs, targets, 64, epochs, 0, callbacks, validation_data=held_out)

    ours = seconds(
        lambda: fit(
            build, lambda _: batches, lambda: batches[:4], np.bincount(targets), settings, folder, name
        )
    )
    report(f"Train `{name}`, {epochs} epochs of {count:,}, s", ours, seconds(with_keras))


def solving() -> None:
    import skl2onnx
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.svm import SVC

    names = list(POSES)[:CLASSES]
    inputs = pose_features(np.concatenate([pose_skeletons(name, 600, "") for name in names]))
    inputs += RNG.normal(0, 0.2, inputs.shape).astype(np.float32)
    targets, models = np.repeat(np.arange(CLASSES), 600), []

    def with_library() -> None:
        machine = CalibratedClassifierCV(SVC(C=10, class_weight="balanced"), ensemble=False).fit(
            inputs, targets
        )
        models.append(skl2onnx.to_onnx(machine, inputs[:1], options={"zipmap": False}))

    ours = seconds(lambda: models.append(landmark_svm.solve(inputs, targets, names, landmark_svm.Options())))
    report(f"Fit and write an SVM with scores, {len(inputs):,} rows, s", ours, seconds(with_library))
    report("Run that SVM, ms", *(answer_ms(one.SerializeToString(), inputs[:1]) for one in models))


def looking_up(folder: Path) -> None:
    root = landmark_workspace(folder / "work")
    run(root, "dvc", "repro")
    (root / "plain.db").write_bytes((root / "registry/mlflow.db").read_bytes())
    load = (sys.executable, "-c", "import gesture_models as g; g.Recognizer.load('pose')")
    times = (
        min(seconds(lambda uri=uri: run(root, *load, MLFLOW_TRACKING_URI=uri)) for _ in range(3))
        for uri in ("", "sqlite:///plain.db")
    )
    report("Start an app and load its champion, s", *times)


def main() -> None:
    start_tensorflow()
    print("| | Ours | The library | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("hand_fusion", "track_net", "deep_cnn", "conv3d", "cnn_gru", "motion_net"):
            exporting(folder, name)
        training(folder, "hand_fusion", 1280, 50)
        training(folder, "track_net", 1280, 10)
        training(folder, "deep_cnn", 1280, 5, size=32)
        solving()
        looking_up(folder)


if __name__ == "__main__":
    main()
