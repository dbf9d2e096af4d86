"""A small network for near-infrared frames of a bright hand on black."""

from pydantic import Field

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    filters: blocks.Widths = (6, 16, 26)
    pool: int = Field(default=3, ge=2, le=8)
    units: blocks.Widths = (128, 64)
    dropout: blocks.Dropout = 0


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    least_size = 1
    for _ in options.filters:
        least_size = least_size * options.pool + 2
    blocks.require_at_least("leap_cnn", "size", shape[0], least_size)
    stack = [
        *blocks.pooled_convolutions(options.filters, options.pool, padding="valid"),
        keras.layers.Flatten(name="flatten"),
        *blocks.dense_layers(options.units, options.dropout),
    ]
    return blocks.classifier("leap_cnn", shape, stack, classes)


ARCHITECTURE = Network(
    InputSpec(reads="picture", size=200, channels="gray", scale="inverted"), Options, build
)
