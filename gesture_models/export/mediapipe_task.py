"""A model of landmarks as the `gesture_recognizer.task` that MediaPipe's own runtime loads.

MediaPipe finds the hands, runs an embedder on each, and then a classifier. Our whole model is the embedder,
and the classifier applies its thresholds.
"""

import io
import struct
import zipfile
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gesture_models.architectures.backend import tf
from gesture_models.errors import GestureError
from gesture_models.export.label_metadata import with_labels
from gesture_models.export.landmarks_alone import Hands, bare_graph, reads_handedness, trial_hands
from gesture_models.export.litert import converted, landmark_scorer, packed, require_same, run_litert
from gesture_models.export.palm_detector import adjusted
from gesture_models.hands.networks.download import LANDMARK_NETWORK, PALM_NETWORK
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle, BundleSpec

BACKGROUND = "None"
CREDIT = (
    "The hand networks are MediaPipe's (Google, Apache-2.0). The palm detector's last layers are adjusted."
)
EMBEDDER_INPUTS = {"hand": (21, 3), "handedness": (1,), "world_hand": (21, 3)}

_ALIGNMENT = 16
_PADDING_FIELD = 0xD935
_HEADER_BYTES = 30 + 4
"""Of an entry, and of its padding field."""


@dataclass(frozen=True)
class TaskFile:
    bundle: Bundle
    embedder: bytes
    classifier: bytes

    @classmethod
    def of(cls, bundle: Bundle) -> "TaskFile":
        """Checked against the bundle, on hands as MediaPipe gives them."""
        task = cls(bundle, _embedder(bundle), _classifier(bundle.spec))
        ours, hands = bare_graph(bundle), replace(trial_hands(), partners=None)
        scores = task._embeddings(hands)
        require_same(scores, ours.run(hands.as_input(bundle.spec.input)), bundle)
        expected = [ours.decide(row).label for row in scores @ _one_handed(bundle.spec)]
        if task.labels_of(hands) != expected:
            raise GestureError(f"{bundle.spec.name} gives other labels in MediaPipe, so nothing was written")
        return task

    @property
    def labels(self) -> list[str]:
        return one_handed_labels(self.bundle.spec)

    def labels_of(self, hands: Hands) -> list[str]:
        """What MediaPipe answers where it finds these hands, in the bundle's spelling."""
        winners = run_litert(self.classifier, self._embeddings(hands)).argmax(axis=1)
        return [self.labels[winner] for winner in winners]

    def content(self) -> bytes:
        networks = self.bundle.folder / NETWORKS_FOLDER
        landmarker = {
            "hand_detector.tflite": adjusted((networks / PALM_NETWORK).read_bytes()),
            "hand_landmarks_detector.tflite": (networks / LANDMARK_NETWORK).read_bytes(),
        }
        recognizer = {
            "gesture_embedder.tflite": self.embedder,
            "canned_gesture_classifier.tflite": self.classifier,
        }
        return _zipped(
            {"hand_landmarker.task": _zipped(landmarker), "hand_gesture_recognizer.task": _zipped(recognizer)}
        )

    def _embeddings(self, hands: Hands) -> np.ndarray:
        points = hands.landmarks
        from_wrist = (points - points[:, :1]) / (np.ptp(points, axis=1).max(axis=1)[:, None, None] + 1e-5)
        given = np.pad(from_wrist, ((0, 0), (0, 0), (0, 1)))
        return run_litert(self.embedder, given, hands.signs[:, None] > 0, np.zeros_like(given))


def in_mediapipe(label: str) -> str:
    return BACKGROUND if label == NONE else label


def one_handed_labels(spec: BundleSpec) -> list[str]:
    return [label for label in spec.labels if label not in spec.two_handed]


def _one_handed(spec: BundleSpec) -> np.ndarray:
    """A matrix that moves the scores of two-handed labels to `none`, as MediaPipe reads each hand alone."""
    places = [spec.labels.index(NONE if label in spec.two_handed else label) for label in spec.labels]
    return np.eye(len(places), dtype=np.float32)[places]


def _embedder(bundle: Bundle) -> bytes:
    score = landmark_scorer(bundle)

    def embedding(hand: Any, handedness: Any, world_hand: Any) -> Any:
        # MediaPipe passes on the landmark network's own output: the chance that this is a right hand.
        sign = [2 * tf.cast(handedness > 0.5, tf.float32) - 1] * reads_handedness(bundle.spec.input)
        return score(tf.concat([tf.reshape(hand[..., :2], (1, -1)), *sign], axis=1))

    return packed(converted(embedding, EMBEDDER_INPUTS))


def _classifier(spec: BundleSpec) -> bytes:
    """MediaPipe answers with the best score, so one that is under its threshold is added to `None`'s."""
    labels = one_handed_labels(spec)
    for label in labels:
        if label == BACKGROUND or "\n" in label or "\r" in label:
            raise GestureError(f"MediaPipe cannot have a gesture named {label!r}. Rename that label.")
    thresholds = np.array([spec.thresholds.get(label, 0) for label in labels], np.float32)
    is_none = np.array([label == NONE for label in labels], np.float32)

    def decided(embedding: Any) -> Any:
        scores = embedding @ _one_handed(spec)[:, np.isin(spec.labels, labels)]
        is_best = tf.equal(tf.argmax(scores, 1, tf.int32)[:, None], tf.range(len(labels)))
        refused = scores * tf.cast(is_best, tf.float32) * tf.cast(scores < thresholds, tf.float32)
        return scores - refused + tf.reduce_sum(refused, 1, keepdims=True) * is_none

    model = converted(decided, {"embedding": (len(spec.labels),)})
    return with_labels(model, list(map(in_mediapipe, labels)))


def _zipped(files: dict[str, bytes]) -> bytes:
    """MediaPipe runs each file where it lies, so none is compressed, and each starts at an aligned byte."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name)
            padding = -(content.tell() + _HEADER_BYTES + len(name)) % _ALIGNMENT
            entry.extra = struct.pack("<2H", _PADDING_FIELD, padding) + bytes(padding)
            archive.writestr(entry, file)
    return content.getvalue()
