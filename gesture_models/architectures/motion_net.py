"""A compact clip model that is shown what moves, and pools over where and when it happens.

Frame differences spare it from learning to ignore the room, and global pooling from seeing every
gesture in every place, which is what lets it learn direction from a few hundred clips.
"""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras, layers
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings


class Options(Settings):
    filters: blocks.Widths = (16, 24, 48, 64)
    dropout: blocks.Dropout = 0.2


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    blocks.require_at_least("motion_net", "frames", shape[0], 2)
    stack: list[keras.Layer] = [layers.FrameChanges(name="changes")]
    last = len(options.filters)
    for number, width in enumerate(options.filters, 1):
        kernel, strides = ((1, 3, 3), (1, 2, 2)) if number == 1 else (3, 1)
        stack.append(layers.Conv3D(width, kernel, strides, "same", use_bias=False, name=f"conv{number}"))
        if number < last:
            pool = (1 if number == 1 else 2, 2, 2)
            stack.append(keras.layers.MaxPooling3D(pool, padding="same", name=f"pool{number}"))
        stack += [layers.BatchNormalization(name=f"norm{number}"), keras.layers.ReLU(name=f"relu{number}")]
    stack += [keras.layers.GlobalMaxPooling3D(name="peak"), *blocks.dropout_layer(options.dropout, "dropout")]
    return blocks.classifier("motion_net", shape, stack, classes)


ARCHITECTURE = Network(
    InputSpec(reads="clip", region="center", size=64, frames=16, scale="percentile"), Options, build
)
