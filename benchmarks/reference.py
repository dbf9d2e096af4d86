"""The baseline: the reference models and their data generator, written the usual way.

Importing this loads no TensorFlow.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

if TYPE_CHECKING:
    import keras


def reference_batches(
    clips: list[list[Path]], size: int, frames: int, batch_size: int
) -> Iterator[np.ndarray]:
    """One epoch on one thread: every frame is decoded, resized and scaled by its percentiles."""
    for start in range(0, len(clips), batch_size):
        members = clips[start : start + batch_size]
        batch = np.zeros((len(members), frames, size, size, 3), np.float32)
        for position, files in enumerate(members):
            for step, pick in enumerate(np.linspace(0, len(files) - 1, frames).round().astype(int)):
                square = _center_square(_read(files[pick], cv2.IMREAD_COLOR_RGB))
                picture = cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32)
                for index in range(3):
                    channel = picture[:, :, index]
                    spread = np.percentile(channel, 95) - np.percentile(channel, 5)
                    batch[position, step, :, :, index] = (channel - np.percentile(channel, 5)) / (
                        spread or 255
                    )
        yield batch


def reference_picture_batches(files: list[Path], size: int, batch_size: int) -> Iterator[np.ndarray]:
    """The same for `leap_cnn`, whose grey pictures are only scaled to 0-1 and inverted."""
    for start in range(0, len(files), batch_size):
        pictures = [
            cv2.resize(_read(file, cv2.IMREAD_GRAYSCALE), (size, size), interpolation=cv2.INTER_AREA)
            for file in files[start : start + batch_size]
        ]
        yield 1 - np.array(pictures, np.float32)[..., None] / 255


def reference_model(name: str, shape: tuple[int, ...], classes: int) -> "keras.Model":
    import keras

    stack = {"conv3d": _conv3d, "cnn_gru": _cnn_gru, "cnn_lstm": _cnn_lstm, "leap_cnn": _leap_cnn}[name]()
    return keras.Sequential([keras.Input(shape), *stack, keras.layers.Dense(classes, activation="softmax")])


def _conv3d() -> "list[keras.Layer]":
    from keras import layers

    stack = []
    for filters, depth in ((8, 3), (16, 3), (32, 1)):
        stack += [
            layers.Conv3D(filters, (depth, 3, 3), padding="same"),
            layers.BatchNormalization(),
            layers.Activation("relu"),
            layers.MaxPooling3D(2),
            layers.Dropout(0.25),
        ]
    return [
        *stack,
        layers.Conv3D(64, (1, 3, 3), padding="same", activation="relu"),
        layers.MaxPooling3D((1, 2, 2)),
        layers.Dropout(0.25),
        layers.Flatten(),
        layers.Dense(256, activation="relu"),
        layers.Dropout(0.5),
        layers.Dense(128, activation="relu"),
        layers.Dropout(0.5),
    ]


def _cnn_gru() -> "list[keras.Layer]":
    from keras import layers

    return [*_per_frame(0.25), layers.GRU(128, reset_after=False)]


def _cnn_lstm() -> "list[keras.Layer]":
    from keras import layers

    return [*_per_frame(0.5), layers.LSTM(128)]


def _per_frame(dropout: float) -> "list[keras.Layer]":
    from keras import layers

    stack = []
    for filters in (8, 16, 32, 64):
        convolution = layers.Conv2D(filters, 3, strides=2, padding="same", activation="relu")
        stack.append(layers.TimeDistributed(convolution))
        if filters > 8:
            stack.append(layers.TimeDistributed(layers.MaxPooling2D(2)))
    return [
        *stack,
        layers.BatchNormalization(),
        layers.Dropout(dropout),
        layers.TimeDistributed(layers.Flatten()),
        layers.Dense(128, activation="relu"),
        layers.Dropout(dropout),
        layers.Dense(64, activation="relu"),
        layers.Dropout(dropout),
    ]


def _leap_cnn() -> "list[keras.Layer]":
    from keras import layers

    stack = []
    for filters in (6, 16, 26):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D(3)]
    return [
        *stack,
        layers.Flatten(),
        layers.Dense(128, activation="relu"),
        layers.Dense(64, activation="relu"),
    ]


def _read(file: Path, mode: int) -> np.ndarray:
    picture = cv2.imread(str(file), mode)
    if picture is None:
        raise OSError(f"cannot read {file}")
    return picture


def _center_square(picture: np.ndarray) -> np.ndarray:
    side = min(picture.shape[:2])
    top, left = ((length - side) // 2 for length in picture.shape[:2])
    return picture[top : top + side, left : left + side]
