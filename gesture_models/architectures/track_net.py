"""Convolutions over time on a hand's landmarks and the movement around it, for clips and for streams."""

from pydantic import Field

from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    filters: int = Field(default=96, ge=1, le=1024)
    dropout: float = Field(default=0.05, ge=0, lt=1)


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    inputs = keras.Input(shape)
    steps = keras.layers.Dense(options.filters, activation="relu")(inputs)
    # Together these see over a second: a stroke, and the pauses on both sides of it.
    for stride in (2, 2, 1):
        steps = keras.layers.Conv1D(options.filters, 5, strides=stride, padding="same")(steps)
        steps = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.9)(steps))
    # Pooling says what happened, and the recurrent layer in which order.
    readers = (
        keras.layers.GlobalMaxPooling1D(),
        keras.layers.GlobalAveragePooling1D(),
        keras.layers.GRU(options.filters, unroll=True),
    )
    pooled = keras.layers.Concatenate()([read(steps) for read in readers])
    outputs = keras.layers.Dense(classes, activation="softmax")(keras.layers.Dropout(options.dropout)(pooled))
    return keras.Model(inputs, outputs, name="track_net")


ARCHITECTURE = Network(InputSpec(reads="trail_in_company"), Options, build)
