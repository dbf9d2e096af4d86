"""Options, checks and layer runs that several architectures share."""

from typing import Annotated

from pydantic import Field

from gesture_models.architectures.backend import keras, layers
from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings

Width = Annotated[int, Field(ge=1, le=8192)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]

REFERENCE_CLIP = InputSpec(reads="clip", region="center", size=128, frames=30, scale="percentile")


class ClipOptions(Settings):
    subtract_background: bool = False
    """Adds no weights. With only hundreds of clips in varied rooms, these models learn little without it."""

    def first_layers(self) -> "list[keras.Layer]":
        return [layers.BackgroundSubtraction(name="foreground")] if self.subtract_background else []


def require_at_least(architecture: str, key: str, value: int, least: int) -> None:
    if value < least:
        raise GestureError(
            f"{architecture} needs an input with `{key}` of at least {least} (got {value}). "
            f"Raise it, or choose options that pool less."
        )


def dense_layers(units: tuple[int, ...], dropout: float) -> "list[keras.Layer]":
    stack = []
    for number, width in enumerate(units, 1):
        stack.append(keras.layers.Dense(width, activation="relu", name=f"dense{number}"))
        stack += dropout_layer(dropout, f"dense{number}_dropout")
    return stack


def dropout_layer(rate: float, name: str) -> "list[keras.Layer]":
    return [keras.layers.Dropout(rate, name=name)] if rate else []


def pooled_convolutions(filters: tuple[int, ...], pool: int, padding: str) -> "list[keras.Layer]":
    """ReLU follows the pool: the result is the same as before it, for a fraction of the work."""
    stack = []
    for number, width in enumerate(filters, 1):
        stack += [
            layers.Conv2D(width, 3, padding=padding, name=f"conv{number}"),
            keras.layers.MaxPooling2D(pool, name=f"pool{number}"),
            keras.layers.ReLU(name=f"relu{number}"),
        ]
    return stack


def through(stack: "list[keras.Layer]", features: "keras.KerasTensor") -> "keras.KerasTensor":
    for layer in stack:
        features = layer(features)
    return features


def classifier(name: str, shape: tuple[int, ...], stack: "list[keras.Layer]", classes: int) -> "keras.Model":
    """The layers one after another, then a softmax over the classes."""
    inputs = keras.Input(shape, name="input")
    scores = keras.layers.Dense(classes, activation="softmax", name="scores")(through(stack, inputs))
    return keras.Model(inputs, scores, name=name)
