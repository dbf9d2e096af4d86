"""The geometry of a hand and of its partner, with what the landmark network saw of the hand.

Where hands touch, appearance tells poses apart and landmarks hardly do. So unlike in `hand_fusion`, it may
overrule the geometry. It has one linear layer, which a few dozen photos are enough to learn.
"""

from functools import partial

from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network
from gesture_models.architectures.hand_fusion import GeometryOptions, fused
from gesture_models.features.spec import InputSpec


def build(shape: tuple[int, ...], classes: int, options: GeometryOptions) -> "keras.Model":
    return fused("hand_pair", shape, classes, options, partial(_by_appearance, classes))


def _by_appearance(classes: int) -> "list[keras.Layer]":
    return [
        keras.layers.Dropout(0.3, name="appearance_dropout"),
        # From zero, or a model that saw only landmark tables would be swayed at random by a picture.
        keras.layers.Dense(classes, use_bias=False, kernel_initializer="zeros", name="appearance_logits"),
    ]


ARCHITECTURE = Network(InputSpec(reads="pair"), GeometryOptions, build)
