"""The manifest: a table with one row per sample. Each stage adds columns, and drops no row."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.columns import COLUMNS
from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.files import value_digest, write_atomically
from gesture_models.labels import NONE

SUPPLIED = "supplied negatives"
"""The source of the skeletons that the split adds as `none`. No source of params.yaml can have this name."""
ENOUGH_REAL = 10
"""With this many real samples to test it on, a label is judged on those alone."""
UNLIKE_ANY = "nothing known"
# A label is taken to be whatever this share of its samples resemble, or this many: a second way to show it.
USUAL_SHARE, USUAL_COUNT = 0.2, 10
_NO_HAND = np.zeros((21, 2), np.float32).tobytes()


def read_manifest(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise GestureError(f"{path} does not exist yet. Run `dvc repro` or `dvc pull` first.")
    return pd.read_parquet(path)


def samples_in(file: Path) -> pd.DataFrame | None:
    """For a file that may be anything. None unless it is a table of samples."""
    with suppress(OSError, ValueError), file.open("rb") as content:
        if content.read(4) == b"PAR1":
            rows = pd.read_parquet(file)
            return rows if "digest" in rows and ("person" in rows or "group" in rows) else None
    return None


def write_manifest(path: Path, rows: pd.DataFrame) -> None:
    """A column that is not declared is a KeyError."""
    types = {name: type(COLUMNS[name]) for name in rows.columns}
    rows = rows.astype({name: kind for name, kind in types.items() if kind in (str, bool, int, float)})
    write_atomically(path, parquet_bytes(rows))


def parquet_bytes(rows: pd.DataFrame) -> bytes:
    """With whatever columns it has, such as those of an earlier release."""
    rows.to_parquet(content := io.BytesIO(), index=False, compression="zstd")
    return content.getvalue()


def usable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not quarantined."""
    return rows[rows["problem"] == ""]


def real_if_any(rows: pd.DataFrame) -> pd.DataFrame:
    real = rows[~rows["synthetic"]]
    return real if len(real) else rows


def taken(rows: pd.DataFrame) -> set[str]:
    """The catalogue's names for the gestures among these rows."""
    named = rows[(rows["resembles"] != "") & (rows["label"] != NONE)]
    names = named.groupby(["source", "source_label"])["resembles"]
    is_usual = (names.value_counts(normalize=True) >= USUAL_SHARE) | (names.value_counts() >= USUAL_COUNT)
    return set(is_usual.index[is_usual].get_level_values("resembles")) - {UNLIKE_ANY}


def readable_by(rows: pd.DataFrame, spec: InputSpec) -> pd.DataFrame:
    """The rows that hold the kind of data that a model reads."""
    if spec.reads_depth:
        return rows[(rows["form"] == "file") & (rows["files"] != "")]
    return rows[rows["form"] != "landmarks"] if spec.reads_pixels else rows


def landmarks_of(rows: pd.DataFrame) -> np.ndarray:
    return np.frombuffer(b"".join(rows["landmarks"]), np.float32).reshape(-1, 21, 2)


def partners_of(rows: pd.DataFrame) -> np.ndarray:
    """Zeros where there is none."""
    return landmarks_of(rows.assign(landmarks=[one or _NO_HAND for one in rows["partner"]]))


def fingerprint(rows: pd.DataFrame) -> str:
    """Changes when any usable sample's content, label or side does. Supplied ones follow from the rest."""
    kept = usable(rows[rows["source"] != SUPPLIED])
    return value_digest(
        sorted(zip(*(kept[name].tolist() for name in ("digest", "label", "side")), strict=True))
    )
