"""Draws what any layer of an exported model makes of one input. Needs no TensorFlow."""

import json
import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError

from gesture_models.architectures.onnx_graph import INPUT, LAYERS_KEY
from gesture_models.errors import GestureError

SHEET_PIXELS = 1200
LARGEST_TILE = 256
SMALLEST_TILE = 24
GUTTER = 2
BACKGROUND = 255


def layer_names(model_file: Path) -> list[str]:
    """From input to scores."""
    return list(_layers(_load(model_file)))


def layer_output(model_file: Path, layer: str, inputs: np.ndarray) -> np.ndarray:
    """A layer's values for one sample, shaped as in Keras with no batch axis."""
    model = _load(model_file)
    layers = _layers(model)
    if layer not in layers:
        raise GestureError(f"{model_file} has no layer {layer!r}. Layers: {', '.join(layers)}")
    shape = tuple(dimension.dim_value for dimension in model.graph.input[0].type.tensor_type.shape.dim[1:])
    if inputs.shape != shape:
        raise GestureError(f"{model_file} takes an input of shape {shape}, not {inputs.shape}")
    model.graph.node.append(onnx.helper.make_node("Identity", [layers[layer]["tensor"]], ["inspected"]))
    model.graph.output.append(onnx.ValueInfoProto(name="inspected"))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    (values,) = session.run(["inspected"], {INPUT: inputs[None].astype(np.float32)})
    planar_shape = layers[layer]["planar_shape"]
    return values.transpose(0, 2, 3, 1).reshape(planar_shape) if planar_shape else values[0]


def draw_feature_maps(model_file: Path, layer: str, inputs: np.ndarray) -> np.ndarray:
    """An RGB sheet, dark for low values and bright for high ones.

    A picture gives a tile per channel, and a clip a row per channel with time running to the right.
    Each channel has its own scale. A sequence is one map with a row per step; a vector, a cell per unit.
    """
    values = layer_output(model_file, layer, inputs).astype(np.float32)
    if values.ndim >= 4:
        clip = values.reshape(-1, *values.shape[-3:])
        tiles = [frame for channel in np.moveaxis(clip, -1, 0) for frame in _colored(channel)]
        # Many channels and few frames would make a ribbon, so their rows are set side by side.
        return _sheet(tiles, len(clip) * max(math.isqrt(clip.shape[-1] // len(clip)), 1))
    if values.ndim == 3:
        return _sheet(
            [_colored(channel) for channel in np.moveaxis(values, -1, 0)], _columns(values.shape[-1])
        )
    if values.ndim < 2:
        cells = _colored(values.reshape(-1))
        columns = _columns(len(cells))
        spare = np.full((-len(cells) % columns, 3), BACKGROUND, np.uint8)
        return _enlarged(np.vstack([cells, spare]).reshape(-1, columns, 3), SHEET_PIXELS // 2)
    return _enlarged(_colored(values), SHEET_PIXELS)


def _load(model_file: Path) -> onnx.ModelProto:
    try:
        return onnx.load_model_from_string(model_file.read_bytes())
    except (OSError, DecodeError) as error:
        raise GestureError(f"{model_file}: not a readable ONNX model ({error})") from error


def _layers(model: onnx.ModelProto) -> dict[str, dict[str, Any]]:
    return dict(json.loads(next(entry.value for entry in model.metadata_props if entry.key == LAYERS_KEY)))


def _columns(count: int) -> int:
    return count if count <= 8 else math.ceil(math.sqrt(count))


def _colored(values: np.ndarray) -> np.ndarray:
    levels = (values - values.min()) * 255 / (np.ptp(values) or 1)
    colors = cv2.applyColorMap(np.rint(levels).astype(np.uint8).reshape(-1, 1), cv2.COLORMAP_VIRIDIS)
    return colors[..., ::-1].reshape(*values.shape, 3)


def _enlarged(picture: np.ndarray, edge: int) -> np.ndarray:
    """By a whole factor, so that every value stays one sharp square."""
    factor = max(edge // max(picture.shape[:2]), 1)
    return picture.repeat(factor, axis=0).repeat(factor, axis=1)


def _sheet(tiles: list[np.ndarray], columns: int) -> np.ndarray:
    edge = min(max(SHEET_PIXELS // columns, SMALLEST_TILE), LARGEST_TILE)
    tiles = [_enlarged(tile, edge) for tile in tiles]
    height, width = (length + GUTTER for length in tiles[0].shape[:2])
    rows = math.ceil(len(tiles) / columns)
    sheet = np.full((rows * height + GUTTER, columns * width + GUTTER, 3), BACKGROUND, np.uint8)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        sheet[row * height + GUTTER : (row + 1) * height, column * width + GUTTER : (column + 1) * width] = (
            tile
        )
    return sheet
