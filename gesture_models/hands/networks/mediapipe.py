"""Runs MediaPipe's detectors and landmark network on LiteRT, one thread each."""

import math
import struct
import threading
from contextlib import nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.hands.geometry import length
from gesture_models.hands.networks.download import (
    FACE_NETWORK,
    LANDMARK_NETWORK,
    PALM_NETWORK,
    QUICK_LANDMARK_NETWORK,
)
from gesture_models.hands.networks.edits import POOLED_FEATURES, with_input_size, with_pooled_features
from gesture_models.hands.networks.protocol import Face, Palm
from gesture_models.hands.regions import Region, View
from gesture_models.hands.types import Hand

_LEAST_FACE_SCORE = 0.4

_loading = threading.Lock()
_announced = threading.Event()


class MediaPipeNetworks:
    """`HandNetworks` from a folder of their files."""

    def __init__(self, folder: Path) -> None:
        self._palms = PalmDetector(folder / PALM_NETWORK)
        self._faces = FaceDetector(folder / FACE_NETWORK) if (folder / FACE_NETWORK).exists() else None
        self._full, self._lite = (
            Landmarker(folder / name) for name in (LANDMARK_NETWORK, QUICK_LANDMARK_NETWORK)
        )

    def load(self) -> None:
        for network in (self._palms, self._full, self._lite):
            network.load()

    def faces(self, rgb: np.ndarray, view: View) -> list[Face]:
        found = self._faces.detect(rgb, view, _LEAST_FACE_SCORE) if self._faces else []
        return [Face(score, points[0], size) for score, size, points in found]

    def palms(self, rgb: np.ndarray, view: View, least_score: float) -> list[Palm]:
        return [
            Palm(score, points[0], size, Region.around_palm(points[0], size, points[2], points[4]))
            for score, size, points in self._palms.detect(rgb, view, least_score)
        ]

    def read(self, rgb: np.ndarray, region: Region, quick: bool = False) -> Hand:
        return (self._lite if quick else self._full).read(rgb, region)


@lru_cache(12)
def _content(path: Path) -> bytes:
    """Kept, so that a model in use outlives its folder."""
    return path.read_bytes()


class _Network:
    size: int
    outputs: tuple[str, ...]
    darkest = 0
    """What it takes black for. White is 1."""

    def __init__(self, path: Path) -> None:
        try:
            self._content = _content(path)
        except OSError as error:
            raise GestureError(f"{path}: this hand network is missing ({error.strerror})") from error
        self._path = path
        self._sessions: dict[tuple[int, int], tuple[Any, int, list[int]]] = {}

    def load(self) -> None:
        self._session(self.size, self.size)

    def _edited(self, width: int, height: int) -> bytes:
        raise NotImplementedError

    def _session(self, width: int, height: int) -> tuple[Any, int, list[int]]:
        if session := self._sessions.get((width, height)):
            return session
        from ai_edge_litert.interpreter import Interpreter

        # LiteRT announces itself on stderr, once a process. Two threads must not redirect stderr at once.
        with _loading, nullcontext() if _announced.is_set() else native_noise_hidden():
            try:
                interpreter = Interpreter(model_content=self._edited(width, height), num_threads=1)
                pixels = interpreter.get_input_details()[0]["index"]
                interpreter.resize_tensor_input(pixels, (1, height, width, 3))
                interpreter.allocate_tensors()
            except (RuntimeError, ValueError, TypeError, struct.error) as error:
                raise GestureError(f"{self._path}: cannot load this hand network: {error}") from error
            _announced.set()
        indices = {output["name"]: output["index"] for output in interpreter.get_output_details()}
        wanted = [indices[name] for name in self.outputs if name in indices]
        return self._sessions.setdefault((width, height), (interpreter, pixels, wanted))

    def _run(self, pixels: np.ndarray) -> list[np.ndarray]:
        interpreter, input_index, output_indices = self._session(pixels.shape[1], pixels.shape[0])
        levels = interpreter.tensor(input_index)
        np.multiply(pixels, (1 - self.darkest) / 255, out=levels()[0], dtype=np.float32)
        if self.darkest:
            levels()[0] += self.darkest
        interpreter.invoke()
        return [interpreter.get_tensor(index)[0] for index in output_indices]


@cache
def _anchors(grids: tuple[tuple[int, int], ...], width: int, height: int) -> np.ndarray:
    """In input pixels from the input's centre."""
    found = []
    for stride, per_cell in grids:
        centers = (np.arange(stride / 2, length, stride) - length / 2 for length in (width, height))
        found.append(np.stack(np.meshgrid(*centers), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0))
    return np.concatenate(found)


class _Detector(_Network):
    size = 192
    outputs = ("Identity", "Identity_1")
    grids: tuple[tuple[int, int], ...]
    """The stride of each, and its anchors in a cell."""
    size_buffers: ClassVar[dict[int, int]]

    def detect(
        self, rgb: np.ndarray, view: View, least_score: float
    ) -> list[tuple[float, float, np.ndarray]]:
        """Score, size and points of each. The first point is the box's centre, and key points start third."""
        raw, logits = self._run(view.cut(rgb))
        kept = np.flatnonzero(logits[:, 0] >= math.log(least_score / (1 - least_score)))
        scores, pairs = 1 / (1 + np.exp(-logits[kept, 0])), raw[kept].reshape(-1, raw.shape[1] // 2, 2)
        sizes = np.maximum(pairs[:, 1].max(axis=1) / view.scale, 1)
        points = view.to_picture(pairs + _anchors(self.grids, view.width, view.height)[kept, None])

        found = []
        unclaimed = np.ones(len(kept), bool)
        while unclaimed.any():
            best = np.argmax(scores * unclaimed)
            # Neighbouring anchors see the same thing, and their mean is steadier than the best alone.
            same = unclaimed & (length(points[:, 0] - points[best, 0]) <= 0.5 * sizes[best])
            unclaimed &= ~same
            weights = scores * same / (scores @ same)
            found.append((float(scores[best]), float(weights @ sizes), np.einsum("i,ijk", weights, points)))
        return found

    def _edited(self, width: int, height: int) -> bytes:
        return with_input_size(self._content, self.size_buffers, width, height)


class PalmDetector(_Detector):
    grids = ((8, 2), (16, 6))
    size_buffers: ClassVar = {8: 4, 16: 5}


class FaceDetector(_Detector):
    darkest = -1
    grids = ((4, 1),)
    size_buffers: ClassVar = {4: 522, 8: 463, 16: 404}


class Landmarker(_Network):
    size = 224
    outputs = ("Identity", "Identity_1", "Identity_2", "Identity_3", POOLED_FEATURES)

    def read(self, rgb: np.ndarray, region: Region) -> Hand:
        pixels = region.cut(rgb, self.size, cv2.BORDER_REPLICATE)
        landmarks, presence, rightness, world, *pooled = self._run(pixels)
        world = world.reshape(21, 3)
        world[:, :2] = world[:, :2] @ region.axes.T
        return Hand(
            landmarks=region.to_picture(landmarks.reshape(21, 3)[:, :2] / self.size).astype(np.float32),
            world_landmarks=world,
            handedness="right" if rightness[0] > 0.5 else "left",
            presence=float(presence[0]),
            appearance=next(iter(pooled), None),
        )

    def _edited(self, width: int, height: int) -> bytes:
        return with_pooled_features(self._content) if self._path.name == LANDMARK_NETWORK else self._content
