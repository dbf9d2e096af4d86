"""Starts TensorFlow the way training needs it."""

import functools
import logging
import os

from gesture_models.console import native_noise_hidden


@functools.cache
def start_tensorflow() -> None:
    """Call before anything imports Keras: both libraries read these settings once."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # TensorFlow leaves oneDNN off on most AMD processors, where it still doubles or triples the speed.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # Several models may train at once on one GPU.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with native_noise_hidden():
        import tensorflow as tf

        tf.get_logger().setLevel(logging.ERROR)
        if tf.config.list_physical_devices("GPU"):
            # CPU kernels repeat as they are; cuDNN's do only when asked.
            tf.config.experimental.enable_op_determinism()
