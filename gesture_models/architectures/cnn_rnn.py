"""`cnn_gru` and `cnn_lstm`: a small network on each frame, then a recurrent layer across the frames."""

from gesture_models.architectures import blocks
from gesture_models.architectures.backend import keras, layers
from gesture_models.architectures.contract import Network


class GruOptions(blocks.ClipOptions):
    filters: blocks.Widths = (8, 16, 32, 64)
    units: blocks.Widths = (128, 64)
    recurrent_units: blocks.Width = 128
    dropout: blocks.Dropout = 0.25


class LstmOptions(GruOptions):
    dropout: blocks.Dropout = 0.5


def build_gru(shape: tuple[int, ...], classes: int, options: GruOptions) -> "keras.Model":
    recurrent = keras.layers.GRU(options.recurrent_units, reset_after=False, name="gru")
    return blocks.classifier("cnn_gru", shape, [*_frame_layers(shape, options), recurrent], classes)


def build_lstm(shape: tuple[int, ...], classes: int, options: LstmOptions) -> "keras.Model":
    recurrent = keras.layers.LSTM(options.recurrent_units, name="lstm")
    return blocks.classifier("cnn_lstm", shape, [*_frame_layers(shape, options), recurrent], classes)


def _frame_layers(shape: tuple[int, ...], options: GruOptions) -> "list[keras.Layer]":
    """3D layers one frame deep treat every frame alike, in one call."""
    stack = options.first_layers()
    for number, width in enumerate(options.filters, 1):
        stack.append(layers.Conv3D(width, (1, 3, 3), strides=(1, 2, 2), padding="same", name=f"conv{number}"))
        if number > 1:
            # Padding changes nothing at the reference size, and lets smaller frames through.
            stack.append(keras.layers.MaxPooling3D((1, 2, 2), padding="same", name=f"pool{number}"))
        stack.append(keras.layers.ReLU(name=f"relu{number}"))
    return [
        *stack,
        layers.BatchNormalization(name="norm"),
        *blocks.dropout_layer(options.dropout, "dropout"),
        keras.layers.Reshape((shape[0], -1), name="flatten"),
        *blocks.dense_layers(options.units, options.dropout),
    ]


CNN_GRU = Network(blocks.REFERENCE_CLIP, GruOptions, build_gru)
CNN_LSTM = Network(blocks.REFERENCE_CLIP, LstmOptions, build_lstm)
