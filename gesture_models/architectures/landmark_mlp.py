"""Two dense layers on the geometry of one hand's landmarks."""

from pydantic import Field

from gesture_models.architectures.backend import keras
from gesture_models.architectures.blocks import classifier, dense_layers
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    units: int = Field(default=128, ge=2, le=4096)
    """Width of the first layer. The second is half as wide."""
    dropout: float = Field(default=0.2, ge=0, lt=1)


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    hidden = dense_layers((options.units, options.units // 2), options.dropout)
    return classifier("landmark_mlp", shape, hidden, classes)


ARCHITECTURE = Network(InputSpec(reads="handed"), Options, build)
