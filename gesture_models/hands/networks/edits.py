"""Edits to the hand networks as they are loaded. The files are pinned by hash, so their numbering is too.

These read the TensorFlow Lite format by field number: its generated module takes 60 ms to import.
"""

import struct
from collections.abc import Mapping

import numpy as np
from flatbuffers.number_types import Int32Flags
from flatbuffers.table import Table

POOLED_FEATURES = "model_1/model/global_average_pooling2d/Mean"

_MODEL_GRAPHS, _MODEL_BUFFERS, _GRAPH_OUTPUTS, _BUFFER_DATA = 8, 12, 8, 4
_POOL_TENSOR = 160


def with_pooled_features(landmark_network: bytes) -> bytes:
    """LiteRT keeps no inner tensor, so the graph is pointed at a longer list of outputs, added at the end."""
    graph = _entry(landmark_network, _MODEL_GRAPHS, 0)
    field = graph.Offset(_GRAPH_OUTPUTS)
    outputs = [*graph.GetVectorAsNumpy(Int32Flags, field), _POOL_TENSOR]
    edited = bytearray(landmark_network + bytes(-len(landmark_network) % 4))
    struct.pack_into("<I", edited, graph.Pos + field, len(edited) - graph.Pos - field)
    return bytes(edited) + np.array([len(outputs), *outputs], "<i4").tobytes()


def with_input_size(detector: bytes, size_buffers: Mapping[int, int], width: int, height: int) -> bytes:
    """A detector is all convolutions, but for upsamplings to sizes that these buffers state, by stride."""
    edited = bytearray(detector)
    for stride, number in size_buffers.items():
        buffer = _entry(detector, _MODEL_BUFFERS, number)
        start = buffer.Vector(buffer.Offset(_BUFFER_DATA))
        struct.pack_into("<2i", edited, start, height // stride, width // stride)
    return bytes(edited)


def _entry(network: bytes, field: int, number: int) -> Table:
    model = Table(network, struct.unpack_from("<I", network)[0])
    return Table(network, model.Indirect(model.Vector(model.Offset(field)) + 4 * number))
