"""Runs MediaPipe's palm detector and landmark network on LiteRT, one thread each."""

import struct
import threading
from contextlib import nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.hands.networks.download import LANDMARK_NETWORK, PALM_NETWORK, QUICK_LANDMARK_NETWORK
from gesture_models.hands.networks.edits import POOLED_FEATURES, with_input_size, with_pooled_features
from gesture_models.hands.networks.protocol import Palm
from gesture_models.hands.regions import Region, whole_picture
from gesture_models.hands.types import Hand

_loading = threading.Lock()
_announced = threading.Event()


class MediaPipeNetworks:
    """`HandNetworks` from a folder of the three files."""

    def __init__(self, folder: Path) -> None:
        self._detector = PalmDetector(folder / PALM_NETWORK)
        self._full, self._lite = (
            Landmarker(folder / name) for name in (LANDMARK_NETWORK, QUICK_LANDMARK_NETWORK)
        )
        self.detector_pixels = self._detector.size

    def load(self) -> None:
        for network in (self._detector, self._full, self._lite):
            network.load()

    def detect(self, rgb: np.ndarray, view: Region | None, least_score: float) -> list[Palm]:
        return self._detector.detect(rgb, view, least_score)

    def read(self, rgb: np.ndarray, region: Region, quick: bool = False) -> Hand:
        return (self._lite if quick else self._full).read(rgb, region)


@lru_cache(12)
def _content(path: Path) -> bytes:
    """Kept, so that a model in use outlives its folder."""
    return path.read_bytes()


class _Network:
    size: int
    outputs: tuple[str, ...]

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
        interpreter.set_tensor(input_index, np.multiply(pixels[None], 1 / 255, dtype=np.float32))
        interpreter.invoke()
        return [interpreter.get_tensor(index)[0] for index in output_indices]


@cache
def _anchors(width: int, height: int) -> np.ndarray:
    """In input pixels from the input's centre."""
    grids = []
    for stride, per_cell in ((8, 2), (16, 6)):
        centers = (np.arange(stride / 2, length, stride) - length / 2 for length in (width, height))
        grids.append(np.stack(np.meshgrid(*centers), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0))
    return np.concatenate(grids)


class PalmDetector(_Network):
    size = 192
    outputs = ("Identity", "Identity_1")
    # For 16:9, 4:3 and square pictures. Each further shape would cost an interpreter's memory.
    _SHORT_EDGES = (112, 144, 192)

    def detect(self, rgb: np.ndarray, view: Region | None, least_score: float) -> list[Palm]:
        if view:
            return self._palms(view.cut(rgb, self.size, cv2.BORDER_CONSTANT), view, least_score)
        # Without spending up to 40% of the time on black bars.
        view = whole_picture(rgb)
        lengths = (length * self.size / view.edge for length in rgb.shape[:2])
        edges = (next(edge for edge in self._SHORT_EDGES if edge + 1 > length) for length in lengths)
        top, left = ((self.size - edge) // 2 for edge in edges)
        pixels = view.cut(rgb, self.size, cv2.BORDER_CONSTANT)
        return self._palms(pixels[top : self.size - top, left : self.size - left], view, least_score)

    def _edited(self, width: int, height: int) -> bytes:
        return with_input_size(self._content, width, height)

    def _palms(self, pixels: np.ndarray, view: Region, least_score: float) -> list[Palm]:
        raw, logits = self._run(pixels)
        all_scores = 1 / (1 + np.exp(-logits[:, 0].clip(-50, 50)))
        kept = np.flatnonzero(all_scores >= least_score)
        scores, pairs = all_scores[kept], raw[kept].reshape(-1, 9, 2) / self.size
        sizes = np.maximum(pairs[:, 1].max(axis=1) * view.edge, 1)
        anchors = _anchors(pixels.shape[1], pixels.shape[0])[kept, None] / self.size + 0.5
        # Box centre, wrist and middle knuckle.
        points = view.to_picture(pairs[:, [0, 2, 4]] + anchors)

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
