"""The manifest: a table with one row per sample. Each stage adds columns, and drops no row."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.errors import GestureError
from gesture_models.files import value_digest, write_atomically
from gesture_models.vision.specs import InputSpec


def read_manifest(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise GestureError(f"{path} does not exist yet. Run `dvc repro` or `dvc pull` first.")
    return pd.read_parquet(path)


def write_manifest(path: Path, rows: pd.DataFrame) -> None:
    content = io.BytesIO()
    rows.to_parquet(content, index=False, compression="zstd")
    write_atomically(path, content.getvalue())


def usable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not quarantined."""
    return rows[rows["problem"] == ""]


def real_if_any(rows: pd.DataFrame) -> pd.DataFrame:
    real = rows[~rows["synthetic"]]
    return real if len(real) else rows


def held_out(rows: pd.DataFrame, side: str) -> pd.DataFrame:
    """What picks or gates a model. Once a side has real data, that alone counts.

    A supplement is too narrow to take over: three stills of one new gesture would decide for every label.
    """
    rows = usable(rows[rows["side"] == side])
    return rows if (rows["synthetic"] | rows["supplement"]).all() else real_if_any(rows)


def readable_by(rows: pd.DataFrame, spec: InputSpec) -> pd.DataFrame:
    """The rows that hold the kind of data that a model reads."""
    if spec.reads_depth:
        return rows[(rows["form"] == "file") & (rows["files"] != "")]
    return rows[rows["form"] != "landmarks"] if spec.reads_pixels else rows


def landmarks_of(rows: pd.DataFrame) -> np.ndarray:
    return np.frombuffer(b"".join(rows["landmarks"]), np.float32).reshape(-1, 21, 2)


def fingerprint(rows: pd.DataFrame) -> str:
    """Changes when any usable sample's content, label or side does."""
    kept = usable(rows)
    return value_digest(
        sorted(zip(*(kept[name].tolist() for name in ("digest", "label", "side")), strict=True))
    )
