"""Two convolutions and a very wide dense layer, on frames that a filter has reduced to the hand."""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras, layers
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    filters: blocks.Widths = (32, 32)
    units: blocks.Widths = (128,)
    dropout: blocks.Dropout = 0.5


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    blocks.require_at_least("posture_cnn", "size", shape[0], 2 * len(options.filters) + 2)
    last = len(options.filters)
    stack = [
        # The last convolution's ReLU follows the pool: the same result for a quarter of the work.
        *(
            layers.Conv2D(width, 3, activation=None if number == last else "relu", name=f"conv{number}")
            for number, width in enumerate(options.filters, 1)
        ),
        keras.layers.MaxPooling2D(2, name="pool"),
        keras.layers.ReLU(name="relu"),
        *blocks.dropout_layer(options.dropout, "dropout"),
        keras.layers.Flatten(name="flatten"),
        *blocks.dense_layers(options.units, options.dropout),
    ]
    return blocks.classifier("posture_cnn", shape, stack, classes)


ARCHITECTURE = Network(InputSpec(reads="picture", size=200, filter="binary"), Options, build)
