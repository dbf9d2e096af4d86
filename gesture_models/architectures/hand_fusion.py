"""A hand's geometry, with what the landmark network saw of it to settle close calls.

Geometry holds on any camera, while appearance can learn a person or a room, and landmark tables have
none. So appearance may move each label's logit only so far, and moves nothing where it is all zeros.
"""

from collections.abc import Callable
from functools import partial

from pydantic import Field

from gesture_models.architectures.backend import keras, layers
from gesture_models.architectures.blocks import Dropout, Widths, dense_layers, through
from gesture_models.architectures.contract import Network
from gesture_models.features.spec import APPEARANCE_SIZE, InputSpec
from gesture_models.settings import Settings


class GeometryOptions(Settings):
    units: Widths = (192, 96)
    dropout: Dropout = 0.2


class Options(GeometryOptions):
    sway: float = Field(default=1, gt=0, le=20)
    """The most that appearance can add to a logit, or take from it."""


def build(shape: tuple[int, ...], classes: int, options: Options) -> "keras.Model":
    return fused("hand_fusion", shape, classes, options, partial(_by_appearance, classes, options))


def _by_appearance(classes: int, options: Options) -> "list[keras.Layer]":
    stock = keras.layers
    return [
        stock.Rescaling(0.5, name="appearance_scaled"),
        stock.Dropout(0.3, name="appearance_dropout"),
        stock.Dense(options.units[-1], activation="relu", use_bias=False, name="appearance_dense"),
        stock.Dropout(options.dropout, name="appearance_dense_dropout"),
        # From zero, or a model that saw only landmark tables would be swayed at random by a picture.
        stock.Dense(classes, "tanh", use_bias=False, kernel_initializer="zeros", name="appearance_votes"),
        stock.Rescaling(options.sway, name="appearance_logits"),
    ]


def fused(
    name: str,
    shape: tuple[int, ...],
    classes: int,
    options: GeometryOptions,
    appearance_layers: "Callable[[], list[keras.Layer]]",
) -> "keras.Model":
    """The sum of two sets of logits. Each layer takes the next seed as it is made, so geometry's go first."""
    stock, inputs = keras.layers, keras.Input(shape, name="input")
    boundary = shape[0] - APPEARANCE_SIZE
    by_geometry = [
        layers.Columns(0, boundary, name="geometry"),
        *dense_layers(options.units, options.dropout),
        stock.Dense(classes, name="geometry_logits"),
    ]
    by_appearance = [layers.Columns(boundary, shape[0], name="appearance"), *appearance_layers()]
    logits = stock.Add(name="logits")([through(by_geometry, inputs), through(by_appearance, inputs)])
    return keras.Model(inputs, stock.Activation("softmax", name="scores")(logits), name=name)


ARCHITECTURE = Network(InputSpec(reads="fusion"), Options, build)
