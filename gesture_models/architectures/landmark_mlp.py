"""Two dense layers on the geometry of one hand's landmarks."""

from typing import TYPE_CHECKING

from pydantic import Field

from gesture_models.architectures.contract import Network
from gesture_models.settings import Settings
from gesture_models.vision.specs import InputSpec

if TYPE_CHECKING:
    import keras


class Options(Settings):
    units: int = Field(default=128, ge=2, le=4096)
    """Width of the first layer. The second is half as wide."""
    dropout: float = Field(default=0.2, ge=0, lt=1)


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    import keras

    inputs = hidden = keras.Input(shape)
    for units in (options.units, options.units // 2):
        hidden = keras.layers.Dense(units, activation="relu")(hidden)
        hidden = keras.layers.Dropout(options.dropout)(hidden)
    return keras.Model(inputs, keras.layers.Dense(classes, activation="softmax")(hidden), name="landmark_mlp")


ARCHITECTURE = Network(InputSpec(reads="landmarks"), Options, build)
