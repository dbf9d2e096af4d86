"""Runs MediaPipe's palm detector and landmark network on LiteRT, one thread each."""

import struct
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from flatbuffers.number_types import Int32Flags
from flatbuffers.table import Table

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.vision.hands import Hand
from gesture_models.vision.networks import LANDMARK_NETWORK
from gesture_models.vision.regions import Region

# The file is pinned by its hash, so the tensor's number is too.
_POOL_TENSOR, _POOL_NAME = 160, "model_1/model/global_average_pooling2d/Mean"
# Fields of the TensorFlow Lite schema, whose generated module takes 60 ms to import.
_SUBGRAPHS_SLOT = _OUTPUTS_SLOT = 8

_loading = threading.Lock()
_announced = threading.Event()


@dataclass(frozen=True)
class Palm:
    score: float
    center: np.ndarray
    size: float
    region: Region
    """Where the landmark network should look for the whole hand."""


@lru_cache(12)
def _content(path: Path) -> bytes:
    """Kept, so that a model in use outlives its folder."""
    return path.read_bytes()


def _with_output(network: bytes, tensor: int) -> bytes:
    """LiteRT keeps no inner tensor. A longer list of outputs goes at the end, in place of the graph's own."""
    model = Table(network, struct.unpack_from("<I", network)[0])
    graph = Table(network, model.Indirect(model.Vector(model.Offset(_SUBGRAPHS_SLOT))))
    slot = graph.Offset(_OUTPUTS_SLOT)
    outputs = [*graph.GetVectorAsNumpy(Int32Flags, slot), tensor]
    patched = bytearray(network + bytes(-len(network) % 4))
    struct.pack_into("<I", patched, graph.Pos + slot, len(patched) - graph.Pos - slot)
    return bytes(patched) + struct.pack(f"<I{len(outputs)}i", len(outputs), *outputs)


class _Network:
    size: int
    border: int
    outputs: tuple[str, ...]

    def __init__(self, path: Path) -> None:
        try:
            self._content = _content(path)
        except OSError as error:
            raise GestureError(f"{path}: this hand network is missing ({error.strerror})") from error
        self._path = path

    @cached_property
    def _session(self) -> tuple[Any, int, list[int]]:
        from ai_edge_litert.interpreter import Interpreter

        # LiteRT announces itself on stderr, once a process. Two threads must not redirect stderr at once.
        with _loading, nullcontext() if _announced.is_set() else native_noise_hidden():
            try:
                is_full = self._path.name == LANDMARK_NETWORK
                content = _with_output(self._content, _POOL_TENSOR) if is_full else self._content
                interpreter = Interpreter(model_content=content, num_threads=1)
                interpreter.allocate_tensors()
            except (RuntimeError, ValueError, TypeError, struct.error) as error:
                raise GestureError(f"{self._path}: cannot load this hand network: {error}") from error
            _announced.set()
        indices = {output["name"]: output["index"] for output in interpreter.get_output_details()}
        wanted = [indices[name] for name in self.outputs if name in indices]
        return interpreter, interpreter.get_input_details()[0]["index"], wanted

    def load(self) -> None:
        _ = self._session

    def _run(self, rgb: np.ndarray, region: Region) -> list[np.ndarray]:
        interpreter, input_index, output_indices = self._session
        pixels = region.cut(rgb, self.size, self.border)
        interpreter.set_tensor(input_index, np.multiply(pixels[None], 1 / 255, dtype=np.float32))
        interpreter.invoke()
        return [interpreter.get_tensor(index)[0] for index in output_indices]


def _anchors(cells: int, per_cell: int) -> np.ndarray:
    centers = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(centers, centers), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


class PalmDetector(_Network):
    size = 192
    border = cv2.BORDER_CONSTANT
    outputs = ("Identity", "Identity_1")
    _ANCHORS = np.concatenate([_anchors(24, 2), _anchors(12, 6)])

    def detect(self, rgb: np.ndarray, view: Region, least_score: float) -> list[Palm]:
        """The palms in a view of the picture, surest first."""
        raw, logits = self._run(rgb, view)
        all_scores = 1 / (1 + np.exp(-logits[:, 0].clip(-50, 50)))
        kept = np.flatnonzero(all_scores >= least_score)
        scores, pairs = all_scores[kept], raw[kept].reshape(-1, 9, 2) / self.size
        sizes = np.maximum(pairs[:, 1].max(axis=1) * view.side, 1)
        # Box centre, wrist and middle knuckle.
        points = view.to_picture(pairs[:, [0, 2, 4]] + self._ANCHORS[kept, None])

        palms = []
        unclaimed = np.ones(len(kept), bool)
        while unclaimed.any():
            best = np.argmax(scores * unclaimed)
            # Neighbouring anchors see the same palm, and their mean is steadier than the best alone.
            same = unclaimed & (np.linalg.norm(points[:, 0] - points[best, 0], axis=1) <= 0.5 * sizes[best])
            unclaimed &= ~same
            center, wrist, knuckle = np.average(points[same], axis=0, weights=scores[same])
            size = float(np.average(sizes[same], weights=scores[same]))
            region = Region.around_palm(center, size, wrist, knuckle)
            palms.append(Palm(float(scores[best]), center, size, region))
        return palms


class Landmarker(_Network):
    size = 224
    border = cv2.BORDER_REPLICATE
    outputs = ("Identity", "Identity_1", "Identity_2", "Identity_3", _POOL_NAME)

    def read(self, rgb: np.ndarray, region: Region) -> Hand:
        """The hand in a region. There is always an answer: its `presence` says whether to believe it."""
        landmarks, presence, rightness, world, *pooled = self._run(rgb, region)
        world = world.reshape(21, 3)
        world[:, :2] = world[:, :2] @ region.axes.T
        return Hand(
            landmarks=region.to_picture(landmarks.reshape(21, 3)[:, :2] / self.size).astype(np.float32),
            world_landmarks=world,
            handedness="right" if rightness[0] > 0.5 else "left",
            presence=float(presence[0]),
            appearance=next(iter(pooled), None),
        )
