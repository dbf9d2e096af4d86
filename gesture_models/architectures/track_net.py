"""Convolutions over time on a hand's track, pooled so that it does not matter when the gesture happens."""

from typing import TYPE_CHECKING

from pydantic import Field

from gesture_models.architectures.contract import Network
from gesture_models.settings import Settings
from gesture_models.vision.specs import InputSpec

if TYPE_CHECKING:
    import keras


class Options(Settings):
    filters: int = Field(default=64, ge=1, le=1024)
    dropout: float = Field(default=0.15, ge=0, lt=1)


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    import keras
    from keras import layers

    inputs = keras.Input(shape)
    steps = layers.Dense(options.filters, activation="relu")(inputs)
    # Together these see nearly two seconds: a stroke, and the pauses on both sides of it.
    for stride in (2, 1, 1):
        steps = layers.SpatialDropout1D(options.dropout / 3)(steps)
        steps = layers.Conv1D(options.filters, 5, strides=stride, padding="same", activation="relu")(steps)
    pooled = layers.Concatenate()(
        [layers.GlobalMaxPooling1D()(steps), layers.GlobalAveragePooling1D()(steps)]
    )
    outputs = layers.Dense(classes, activation="softmax")(layers.Dropout(options.dropout)(pooled))
    return keras.Model(inputs, outputs, name="track_net")


ARCHITECTURE = Network(InputSpec(reads="track"), Options, build)
