"""What the split remembers: every sample that it has placed, known by its content.

A table can be sorted and a file renamed, so a path alone says nothing of which sample it holds.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.items import TIMED_FORMS
from gesture_models.sources.timed.spans import named_span, video_of

COLUMNS = ["source", "path", "digest", "person", "group", "basis", "side", "refused"]
PERSON_GROUP = "person/"
_KEY = ("source", "path", "digest")


class Place(NamedTuple):
    group: str
    basis: str
    held: bool
    """Whether this very content had the place, and was not refused it."""


def opened(stored: pd.DataFrame | None) -> pd.DataFrame:
    """In today's columns. The first format named no person, and gave a refused sample no digest."""
    if stored is None:
        return pd.DataFrame(columns=COLUMNS, dtype="str").astype({"refused": bool})
    if "refused" in stored:
        return stored
    people = stored["group"].str.removeprefix(PERSON_GROUP).where(stored["basis"] == "person", "")
    return stored.assign(person=people, refused=stored["digest"] == "")[COLUMNS]


def places(ledger: pd.DataFrame, rows: pd.DataFrame) -> dict[int, Place]:
    """For each row that has one: its own, else one that its content has left, else the replaced file's."""
    entries = {
        (source, path, digest): Place(group, basis, not refused)
        for source, path, digest, group, basis, refused in _columns(
            ledger, *_KEY, "group", "basis", "refused"
        )
    }
    by_path = {key[:2]: place._replace(held=False) for key, place in entries.items()}
    keys = dict(zip(rows.index, _columns(rows, *_KEY), strict=True))
    found = {index: entries.pop(key) for index, key in keys.items() if key in entries}
    vacated = defaultdict(list)
    for (source, _, digest), place in entries.items():
        vacated[source, digest].append(place)
    rewritten = _rewritten_rows(ledger, rows)
    for (index, (source, path, digest)), form in zip(keys.items(), rows["form"].tolist(), strict=True):
        if index in found:
            continue
        if vacated.get((source, digest)):
            found[index] = vacated[source, digest].pop()
        elif (form != "landmarks" or index in rewritten) and (source, path) in by_path:
            found[index] = by_path[source, path]
    return _by_footage(ledger, rows[rows["form"].isin(TIMED_FORMS)]) | found


def _by_footage(ledger: pd.DataFrame, spans: pd.DataFrame) -> dict[int, Place]:
    """A video that is cut anew keeps its sides: each span has the place of the earlier one most like it."""
    if spans.empty:
        return {}
    earlier, known_as = defaultdict(list), {}
    ledger = ledger[ledger["source"].isin(spans["source"].unique())]
    for source, path, digest, group, basis in _columns(ledger, *_KEY, "group", "basis"):
        # It may have been one sample, before its source was timed.
        video, *times = named_span(path) or (path, 0, 0)
        earlier[source, video].append((times, Place(group, basis, False)))
        known_as[source, digest] = video
    found = {}
    for (source, file), own in spans.groupby(["source", spans["path"].map(video_of)]):
        # A video that was renamed too is known by any span that is as it was.
        name = next(filter(None, (known_as.get((source, digest)) for digest in own["digest"])), file)
        if candidates := earlier[source, name]:
            starts, ends = np.array([times for times, _ in candidates]).T
            for index, (start, end, *_) in own["span"].items():
                shared = np.minimum(ends, end) - np.maximum(starts, start)
                likeness = shared / (np.maximum(ends, end) - np.minimum(starts, start))
                found[index] = candidates[likeness.argmax()][1]
    return found


def _rewritten_rows(ledger: pd.DataFrame, rows: pd.DataFrame) -> set[int]:
    """The rows of each table that has not grown, and in which every row's numbers are new.

    It holds the same hands as before, rounded or in other units, or now read in the right order.
    """
    # A recording is known by its name, and new rows of it must not be dealt out to others.
    ledger, records = ledger[ledger["basis"] != "recording"], rows[rows["form"] == "landmarks"]
    known, placed = (set(_columns(ledger, "source", name)) for name in ("digest", "path"))
    tables, spared = defaultdict(list), set()
    for index, (source, path, digest) in zip(records.index, _columns(records, *_KEY), strict=True):
        table = source, path.rpartition("#")[0]
        tables[table].append(index)
        if (source, digest) in known or (source, path) not in placed:
            spared.add(table)
    return {index for table in tables.keys() - spared for index in tables[table]}


def updated(ledger: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Samples that have gone stay in it, so that one which comes back is on its old side."""
    present = set(_columns(rows, "source", "digest", "group"))
    gone = ledger.loc[[key not in present for key in _columns(ledger, "source", "digest", "group")]]
    return pd.concat([gone, rows[COLUMNS]]).astype({"side": "str"}).sort_values(COLUMNS, ignore_index=True)


def _columns(table: pd.DataFrame, *names: str) -> "zip[tuple[Any, ...]]":
    return zip(*(table[name].tolist() for name in names), strict=True)
