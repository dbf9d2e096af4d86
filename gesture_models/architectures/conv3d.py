"""Blocks of 3D convolutions over a whole clip, then dense layers."""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras, layers
from gesture_models.architectures.contract import Network

# Later blocks look at one frame at a time.
BLOCKS_ACROSS_TIME = 2


class Options(blocks.ClipOptions):
    filters: blocks.Widths = (8, 16, 32, 64)
    units: blocks.Widths = (256, 128)
    block_dropout: blocks.Dropout = 0.25
    dropout: blocks.Dropout = 0.5


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    last = len(options.filters)
    blocks.require_at_least("conv3d", "frames", shape[0], 2 ** (last - 1))
    blocks.require_at_least("conv3d", "size", shape[1], 2**last)
    stack = options.first_layers()
    for number, width in enumerate(options.filters, 1):
        depth = 3 if number <= BLOCKS_ACROSS_TIME else 1
        stack.append(layers.Conv3D(width, (depth, 3, 3), padding="same", name=f"conv{number}"))
        if number < last:
            stack.append(layers.BatchNormalization(name=f"norm{number}"))
        stack += [
            # ReLU follows the pool: the same result for an eighth of the work.
            keras.layers.MaxPooling3D((2 if number < last else 1, 2, 2), name=f"pool{number}"),
            keras.layers.ReLU(name=f"relu{number}"),
            *blocks.dropout_layer(options.block_dropout, f"dropout{number}"),
        ]
    stack += [keras.layers.Flatten(name="flatten"), *blocks.dense_layers(options.units, options.dropout)]
    return blocks.classifier("conv3d", shape, stack, classes)


ARCHITECTURE = Network(blocks.REFERENCE_CLIP, Options, build)
