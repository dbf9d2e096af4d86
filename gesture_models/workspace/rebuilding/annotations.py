"""Writing the tables that a source's reader needs, with a split table's samples and no others."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from gesture_models.dataset.settings import Source
from gesture_models.files import write_csv, write_json
from gesture_models.labels import composed
from gesture_models.sources.label_tables import ROBOFLOW_TABLE
from gesture_models.sources.landmarks.record import TableSample, write_table
from gesture_models.sources.sample import Sample, side_in
from gesture_models.sources.tables import read_document

TIMED_TABLE = "times.csv"
_FIELDS = {"label": "source_label", "person": "person", "recording": "recording", "split": "official_side"}


@dataclass(frozen=True)
class Found:
    """A landmark sample, and the table that has it now. A split table holds its numbers only rounded."""

    table: Path
    sample: Sample


def write_annotations(source: Source, rows: pd.DataFrame, records: Mapping[str, Found], folder: Path) -> None:
    if source.kind == "keypoints":
        _keypoints(rows, records, folder)
    elif source.kind == "hagrid":
        _hagrid(rows, records, folder)
    elif source.kind in ("jester", "smart-tv"):
        _indexed_clips(rows, folder)
    elif source.kind == "timed":
        _timed(rows, folder / (source.table or TIMED_TABLE))
    elif source.table or _had_roboflow_tables(source, rows):
        lines = rows[["path", *_FIELDS.values()]].to_numpy()
        write_csv(folder / (source.table or ROBOFLOW_TABLE), [["path", *_FIELDS], *lines])


def _had_roboflow_tables(source: Source, rows: pd.DataFrame) -> bool:
    """They are read unasked where an entry does not say how its labels are found."""
    labelled = zip(rows["source_label"], rows["path"], strict=True)
    in_paths = all(composed(label) in composed(path).split("/") for label, path in labelled)
    return not (source.pattern or source.label or in_paths)


def _timed(rows: pd.DataFrame, table: Path) -> None:
    """Each path names its span, so that what was skipped or over the cap does not come back as `none`."""
    cells = rows[["path", "span", *_FIELDS.values()]].to_numpy()
    lines = ([path, *map(float, span[2:]), *rest] for path, span, *rest in cells)
    write_csv(table, [["path", "start", "end", *_FIELDS], *lines])


def _keypoints(rows: pd.DataFrame, records: Mapping[str, Found], folder: Path) -> None:
    for table, own in rows.groupby(rows["path"].str.rpartition("#")[0]):
        cells = own[["digest", *_FIELDS.values()]].to_numpy()
        samples = [
            replace(
                records[digest].sample, label=label, person=person, recording=recording, official_side=side
            )
            for digest, label, person, recording, side in cells
        ]
        write_table(folder / str(table), [one for one in samples if isinstance(one, TableSample)])


def _hagrid(rows: pd.DataFrame, records: Mapping[str, Found], folder: Path) -> None:
    stated = cache(lambda table: {key.lower(): value for key, value in read_document(table).items()})
    without_photo = set(rows["origin"][rows["form"] == "landmarks"])
    documents: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows.itertuples():
        if row.form == "landmarks":
            found, (table, _, uuid) = records[row.digest], row.path.rpartition("#")
            documents[table][uuid] = stated(found.table)[found.sample.origin] | {"user_id": row.person}
        elif (uuid := Path(row.path).stem.lower()) not in without_photo:
            record = {"labels": [row.source_label], "bboxes": [list(row.box)] * bool(len(row.box))}
            table = f"{row.official_side or 'annotations'}/photos.json"
            documents[table].setdefault(uuid, record | {"user_id": row.person})
    for table, document in documents.items():
        write_json(folder / table, document)


def _indexed_clips(rows: pd.DataFrame, folder: Path) -> None:
    def side(row: Any) -> str:
        return str(row.official_side or side_in(row.path.rpartition("/")[0]) or "train")

    # Numbered, so that the clips are read in the order in which they were.
    for number, (name, clips) in enumerate(groupby(rows.itertuples(), side), 1):
        lines = (
            (Path(clip.path).name, clip.source_label, clip.files.count("/") + 1 + clip.missing_frames)
            for clip in clips
        )
        write_csv(folder / f"{number:03}-{name}.csv", [["clip", "label", "frames"], *lines])
