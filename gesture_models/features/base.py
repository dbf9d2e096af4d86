"""What each kind of model input provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

import numpy as np

from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.spec import InputSpec
from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.vision.crops import Crop

# A dataset under this size stays decoded in memory. A larger one streams from the cache.
MEMORY_BYTES = 400 * 2**20


class Stored(Protocol):
    """What ingest has kept of some samples, by their position."""

    labels: np.ndarray
    is_rendered: np.ndarray
    is_supplied: np.ndarray

    def landmarks(self) -> np.ndarray: ...
    def handedness(self) -> np.ndarray: ...
    def partners(self) -> np.ndarray: ...
    def takes_two_hands(self) -> np.ndarray: ...
    def tracks(self) -> list[NormalisedTrack]: ...
    def windows(self, pick: int) -> list[NormalisedTrack]: ...
    def appearance(self, pick: int) -> np.ndarray | None: ...
    def readings(self, pick: int) -> tuple[np.ndarray, np.ndarray]: ...
    def frames(self, pick: int, crop: Crop) -> np.ndarray: ...
    def motions_taken(self) -> set[str]: ...


@dataclass(frozen=True)
class Samples:
    plain: Callable[[np.ndarray], np.ndarray]
    """Positions to inputs."""
    varied: Callable[[np.ndarray, np.ndarray, Augmentation, np.random.Generator], np.ndarray]
    """The same with augmentation, given which of them to mirror."""
    review: Callable[[Callable[[np.ndarray], np.ndarray], np.random.Generator], None] | None = None
    """Before an epoch, given the model's chance of a gesture for some inputs, so that it meets its errors."""


class ModelInput(ABC):
    """An input is what a bundle's graph takes. Features are what the architecture inside it takes."""

    shape: tuple[int, ...]
    uses_cache = True
    """False if the manifest holds all that it needs."""
    crops: tuple[Crop, ...] = ()
    """The pixels that ingest should cache."""

    def __init__(self, spec: InputSpec) -> None:
        self.spec = spec

    @staticmethod
    def of(spec: InputSpec) -> "ModelInput":
        code: type[ModelInput] = resolve_name(spec.kind.code)
        return code(spec)

    @abstractmethod
    def read(self, footage: Footage) -> np.ndarray:
        """An input for each hand, or one for the whole. A hand that it needs is there."""

    @abstractmethod
    def samples(self, stored: Stored) -> Samples: ...

    def features(self, inputs: np.ndarray) -> np.ndarray:
        """This is traced into the bundle's graph, so it may use only what `export.tracing` knows."""
        return inputs

    def probe(self, picture: np.ndarray) -> list[np.ndarray]:
        """Frames to record a bundle's answers on, from a picture of a hand."""
        return [
            np.roll(picture, step, axis=1) for step in (range(-12, 13, 6) if self.spec.reads_clips else [0])
        ]
