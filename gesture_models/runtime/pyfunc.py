"""What `mlflow.pyfunc.load_model` loads. MLflow finds `_load_pyfunc` here by name."""

import base64
import binascii
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from gesture_models.errors import MediaError
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.model import Model

COLUMNS = ["label", "score", "scores", "command"]
# No picture or video is made of these characters alone.
_BASE64 = re.compile(rb"[A-Za-z0-9+/=\s]+")


class GestureModel:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """A row for each encoded picture or video in the input's one column."""
        mirrored = bool((params or {}).get("mirrored", False))
        rows = []
        for index, content in enumerate(model_input.iloc[:, 0]):
            try:
                answer = self.model.predict(_file_in(content), mirrored=mirrored)
            except MediaError as error:
                raise MlflowException.invalid_parameter_value(f"input {index}: {error.cause}") from error
            rows.append((answer.label, answer.score, answer.scores, answer.command or ""))
        return pd.DataFrame(rows, columns=COLUMNS)


def _file_in(cell: object) -> bytes:
    """MLflow's server decodes base64 for its `dataframe_` forms, but not for `inputs` and `instances`."""
    if isinstance(cell, np.ndarray) and cell.ndim == 0:
        cell = cell.item()
    if isinstance(cell, str):
        cell = cell.encode()
    if not isinstance(cell, bytes | bytearray | memoryview):
        raise MediaError("input", f"expected a file's bytes or their base64, got {type(cell).__name__}")
    try:
        return base64.b64decode(cell) if _BASE64.fullmatch(cell) else bytes(cell)
    except binascii.Error as error:
        raise MediaError("input", f"not valid base64 ({error})") from error


def _load_pyfunc(data_path: str) -> GestureModel:
    return GestureModel(Model(Bundle.open(Path(data_path))))
