"""What `mlflow.pyfunc.load_model` loads. MLflow finds `_load_pyfunc` here by name."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from gesture_models.errors import MediaError
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.model import Model

COLUMNS = ["label", "score", "scores", "command"]


class GestureModel:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """A row for each encoded picture or video in the input's one column."""
        mirrored = bool((params or {}).get("mirrored", False))
        rows = []
        for index, content in enumerate(model_input.iloc[:, 0]):
            try:
                answer = self.model.predict(bytes(content), mirrored=mirrored)
            except MediaError as error:
                raise MlflowException.invalid_parameter_value(f"input {index}: {error.cause}") from error
            rows.append((answer.label, answer.score, answer.scores, answer.command or ""))
        return pd.DataFrame(rows, columns=COLUMNS)


def _load_pyfunc(data_path: str) -> GestureModel:
    return GestureModel(Model(Bundle.open(Path(data_path))))
