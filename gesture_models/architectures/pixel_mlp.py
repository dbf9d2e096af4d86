"""Two small dense layers on raw pixels: the baseline that a convolutional model should beat."""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    units: blocks.Widths = (128, 64)
    dropout: blocks.Dropout = 0


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    stack = [
        # With every input positive, the first steps push all weights one way and most units die.
        keras.layers.Rescaling(2, offset=-1, name="center"),
        keras.layers.Flatten(name="flatten"),
        *blocks.dense_layers(options.units, options.dropout),
    ]
    return blocks.classifier("pixel_mlp", shape, stack, classes)


ARCHITECTURE = Network(InputSpec(reads="picture", region="hand", size=32, channels="gray"), Options, build)
