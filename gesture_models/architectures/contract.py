"""What every architecture declares. Importing one loads no heavy library: see `backend`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gesture_models.architectures.backend import keras, np, onnx
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


@dataclass(frozen=True)
class Network:
    """Learns by gradient descent."""

    input: InputSpec
    """The reference input. params.yaml overrides any part of it but `reads`."""
    options: type[Settings]
    build: "Callable[[tuple[int, ...], int, Any], keras.Model]"
    """(shape of one input, class count, options) to an uncompiled model that ends in softmax."""


@dataclass(frozen=True)
class Solver:
    """Is worked out in one step from all its training inputs, or from none."""

    input: InputSpec
    options: type[Settings]
    solve: "Callable[[np.ndarray, np.ndarray, list[str], Any], onnx.ModelProto]"
    """(inputs, label indices, labels, options) to a graph from `input` to `scores`, one per label."""


Architecture = Network | Solver
