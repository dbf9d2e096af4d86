"""Four pooled convolutions and a wide dense layer, on a colour crop of the hand."""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    filters: blocks.Widths = (32, 64, 128, 128)
    units: blocks.Widths = (512,)
    dropout: blocks.Dropout = 0.25


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    blocks.require_at_least("deep_cnn", "size", shape[0], 2 ** len(options.filters))
    stack = [
        *blocks.pooled_convolutions(options.filters, pool=2, padding="same"),
        keras.layers.Flatten(name="flatten"),
        *blocks.dense_layers(options.units, options.dropout),
    ]
    return blocks.classifier("deep_cnn", shape, stack, classes)


ARCHITECTURE = Network(InputSpec(reads="picture", region="hand", size=96), Options, build)
