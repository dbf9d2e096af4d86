"""Runs MediaPipe's palm detector and landmark network on LiteRT, one thread each."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.vision.hands import Hand
from gesture_models.vision.regions import Region

_loading = threading.Lock()
_announced = threading.Event()


@dataclass(frozen=True)
class Palm:
    score: float
    center: np.ndarray
    size: float
    region: Region
    """Where the landmark network should look for the whole hand."""


class _Network:
    size: int
    border: int
    outputs: tuple[str, ...]

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise GestureError(f"{path}: this hand network is missing")
        self._path = path

    @cached_property
    def _session(self) -> tuple[Any, int, list[int]]:
        from ai_edge_litert.interpreter import Interpreter

        # LiteRT announces itself on stderr, once a process. Two threads must not redirect stderr at once.
        with _loading, nullcontext() if _announced.is_set() else native_noise_hidden():
            try:
                interpreter = Interpreter(model_content=self._path.read_bytes(), num_threads=1)
                interpreter.allocate_tensors()
            except (OSError, RuntimeError, ValueError) as error:
                raise GestureError(f"{self._path}: cannot load this hand network: {error}") from error
            _announced.set()
        indices = {output["name"]: output["index"] for output in interpreter.get_output_details()}
        return interpreter, interpreter.get_input_details()[0]["index"], [indices[n] for n in self.outputs]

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
    outputs = ("Identity", "Identity_1", "Identity_2", "Identity_3")

    def read(self, rgb: np.ndarray, region: Region) -> Hand:
        """The hand in a region. There is always an answer: its `presence` says whether to believe it."""
        landmarks, presence, rightness, world = self._run(rgb, region)
        world = world.reshape(21, 3)
        world[:, :2] = world[:, :2] @ region.axes.T
        return Hand(
            landmarks=region.to_picture(landmarks.reshape(21, 3)[:, :2] / self.size).astype(np.float32),
            world_landmarks=world,
            handedness="right" if rightness[0] > 0.5 else "left",
            presence=float(presence[0]),
        )
