"""Labels inside a LiteRT classifier, where MediaPipe looks for them.

LiteRT's Python package lacks the metadata schema, so its few tables are written by field number.
"""

import io
import zipfile

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from gesture_models.export.litert import packed

LABELS_FILE = "labels.txt"
_AXIS_LABELS = 2


def with_labels(model: schema.ModelT, labels: list[str]) -> bytes:
    """The model has one input and one output. Its metadata names a file of the zip that follows it."""
    model.metadata = [*(model.metadata or ()), schema.MetadataT("TFLITE_METADATA", len(model.buffers))]
    model.buffers.append(schema.BufferT(np.frombuffer(_metadata(), np.uint8)))
    with zipfile.ZipFile(content := io.BytesIO(packed(model)), "a") as files:
        files.writestr(zipfile.ZipInfo(LABELS_FILE), "".join(f"{label}\n" for label in labels))
    return content.getvalue()


def _metadata() -> bytes:
    builder = flatbuffers.Builder()

    def named(name: str, lists: dict[int, int], file_type: int = 0) -> int:
        """A table with its name first, and lists of one table each."""
        fields = {0: builder.CreateString(name)}
        for field, member in lists.items():
            builder.StartVector(4, 1, 4)
            builder.PrependUOffsetTRelative(member)
            fields[field] = builder.EndVector()
        builder.StartObject(8)
        for field, offset in fields.items():
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        builder.PrependInt8Slot(2, file_type, 0)
        return int(builder.EndObject())

    subgraphs, inputs, outputs, files = 3, 2, 3, 6
    scores = named("scores", {files: named(LABELS_FILE, {}, _AXIS_LABELS)})
    graph = named("main", {inputs: named("embedding", {}), outputs: scores})
    builder.Finish(named("Gesture classifier", {subgraphs: graph}), b"M001")
    return bytes(builder.Output())
