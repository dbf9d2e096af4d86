"""The heavy libraries, each imported when it is first used, so that checking params stays quick."""

import functools
import logging
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gesture_models.console import native_noise_hidden


@functools.cache
def start_tensorflow() -> None:
    """Call before anything imports Keras: both libraries read these settings once."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # TensorFlow leaves oneDNN off on most AMD processors, where it still doubles or triples the speed.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Several models may train at once on one GPU.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with native_noise_hidden():
        tf = import_module("tensorflow")
        tf.get_logger().setLevel(logging.ERROR)
        if tf.config.list_physical_devices("GPU"):
            # CPU kernels repeat as they are; cuDNN's do only when asked.
            tf.config.experimental.enable_op_determinism()


class _OnFirstUse:
    def __init__(self, module: str, needs_tensorflow: bool = True) -> None:
        self._module, self._needs_tensorflow = module, needs_tensorflow

    def __getattr__(self, name: str) -> Any:
        if self._needs_tensorflow:
            start_tensorflow()
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import keras
    import numpy as np
    import onnx
    import tensorflow as tf

    from gesture_models.architectures import layers
else:
    keras, tf, layers = map(_OnFirstUse, ("keras", "tensorflow", "gesture_models.architectures.layers"))
    np, onnx = (_OnFirstUse(module, needs_tensorflow=False) for module in ("numpy", "onnx"))

__all__ = ["keras", "layers", "np", "onnx", "start_tensorflow", "tf"]
