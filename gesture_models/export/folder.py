"""What `gestures export` writes: the bundle, its other forms, and export.json, which describes them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gesture_models.export.descriptions import decision, described
from gesture_models.export.landmarks_alone import reads_landmarks
from gesture_models.export.vectors import COUNT, Vector, record_vectors
from gesture_models.features.base import ModelInput
from gesture_models.files import file_digest, write_atomically, write_json
from gesture_models.runtime.bundle import FIRST_FORMAT_WITH_FEATURES, MODEL_FILE, Bundle

if TYPE_CHECKING:
    from gesture_models.export.mediapipe_task import TaskFile

GUIDE_FILE = "export.json"
LITERT_FILE = "model.tflite"
TASK_FILE = "gesture_recognizer.task"
VECTORS_FOLDER = "test_vectors"


class ExportFolder:
    def __init__(self, bundle: Bundle, scratch: Path) -> None:
        self.scratch = scratch
        self.folder = folder = scratch / "export"
        # The bundle may itself be an export, or lie in folders that are read-only.
        for file in bundle.folder.rglob("*"):
            name = file.relative_to(bundle.folder)
            if file.is_file() and name.parts[0] not in (LITERT_FILE, TASK_FILE, VECTORS_FOLDER):
                write_atomically(folder / name, file.read_bytes())
        self.bundle = _whole(Bundle.open(folder))
        self._vectors = record_vectors(self.bundle, folder / VECTORS_FOLDER)
        self.files: dict[str, dict[str, Any]] = {}
        spec, inputs = bundle.spec.input, [vector.input for vector in self._vectors]
        self._describe(MODEL_FILE, ModelInput.of(spec).shape, described(spec), inputs)

    def add_litert(self) -> None:
        from gesture_models.export.litert import to_litert

        content = to_litert(self.bundle, [vector.input for vector in self._vectors])
        (self.folder / LITERT_FILE).write_bytes(content)
        if reads_landmarks(spec := self.bundle.spec.input):
            given = [vector.hands.for_model(spec)[0] for vector in self._vectors if vector.hands]
            self._describe(LITERT_FILE, given[0].shape, described(spec, appearance=False), given)
        else:
            self.files[LITERT_FILE] = self.files[MODEL_FILE]

    def add_task(self, task: "TaskFile", left_behind: list[str], agreement: object) -> None:
        from gesture_models.export.mediapipe_task import CREDIT, in_mediapipe

        (self.folder / TASK_FILE).write_bytes(task.content())
        vectors = record_vectors(task.bundle, self.folder / VECTORS_FOLDER)[:COUNT]
        self.files[TASK_FILE] = {
            "input": "An unmirrored picture or frame, given to MediaPipe's GestureRecognizer.",
            "output": "The best label of each hand, with the thresholds already applied. MediaPipe places "
            "landmarks a little differently, so a doubtful label may differ from its test vector's.",
            "labels": list(map(in_mediapipe, task.labels)),
            "architecture": task.bundle.spec.architecture,
            "agreement": agreement,
            "left_behind": left_behind,
            "credit": CREDIT,
            "test_vectors": [
                {"picture": self._named(vector.file), "label": in_mediapipe(*task.labels_of(vector.hands))}
                for vector in vectors
                if vector.hands
            ],
        }

    def _describe(
        self, name: str, shape: tuple[int, ...], words: list[str], inputs: list[np.ndarray]
    ) -> None:
        self.files[name] = {
            "input": {"name": "input", "type": "float32", "shape": [1, *shape], "content": words},
            "output": {"name": "scores", "type": "float32", "shape": [1, len(self.bundle.spec.labels)]},
            "test_vectors": [self._stored(*pair) for pair in zip(self._vectors, inputs, strict=True)],
        }

    def _stored(self, vector: Vector, given: np.ndarray) -> dict[str, Any]:
        file = vector.file.with_suffix(f".{'x'.join(map(str, given.shape))}.f32")
        given.astype("<f4").tofile(file)
        return {
            "picture": self._named(vector.file),
            "landmarks": vector.hands.landmarks[0].tolist() if vector.hands else None,
            "input": self._named(file),
            "scores": vector.answer.scores.astype(float).round(6).tolist(),
            "label": vector.answer.label,
        }

    def _named(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()


@contextmanager
def exporting(bundle: Bundle, version: str | None, folder: Path) -> Iterator[ExportFolder]:
    """The folder is written only once every part has been made and checked."""
    with tempfile.TemporaryDirectory() as scratch:
        yield (export := ExportFolder(bundle, Path(scratch)))
        spec = export.bundle.spec
        guide = {
            "task": spec.task,
            "version": version,
            "architecture": spec.architecture,
            "labels": spec.labels,
            "thresholds": spec.thresholds,
            "decision": decision(spec),
            "test_vectors": "Each `input` is a file of little-endian float32, in row-major order.",
            "files": export.files,
        }
        write_json(export.folder / GUIDE_FILE, guide)
        export.bundle.copy_to(folder)


def _whole(bundle: Bundle) -> Bundle:
    """The graph of an early format takes features, which only this package can work out."""
    if bundle.spec.format_version >= FIRST_FORMAT_WITH_FEATURES or bundle.spec.input.reads_pixels:
        return bundle
    import onnx

    from gesture_models.export.tracing import with_features

    file = bundle.folder / MODEL_FILE
    onnx.save(with_features(onnx.load(file), ModelInput.of(bundle.spec.input)), file)
    files = bundle.spec.files | {MODEL_FILE: file_digest(file).hex()}
    return bundle.amended(format_version=FIRST_FORMAT_WITH_FEATURES, files=files)
