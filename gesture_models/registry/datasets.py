"""A split, as the datasets that MLflow shows beside a run. They hold counts, and nothing of any sample."""

import json

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag
from mlflow.utils.mlflow_tags import MLFLOW_DATASET_CONTEXT

from gesture_models.dataset.manifest import fingerprint, usable

_CONTEXTS = {"train": "training", "val": "validation", "test": "testing"}


def datasets_of(task: str, rows: pd.DataFrame) -> list[DatasetInput]:
    source = json.dumps({"uri": f"provenance/{task}.parquet"})
    datasets = []
    for side, context in _CONTEXTS.items():
        own = usable(rows[rows["side"] == side])
        profile = {"num_rows": len(own), "rendered": int(own["synthetic"].sum())}
        dataset = Dataset(f"{task}-{side}", fingerprint(own)[:8], "local", source, None, json.dumps(profile))
        datasets.append(DatasetInput(dataset, [InputTag(MLFLOW_DATASET_CONTEXT, context)]))
    return datasets
