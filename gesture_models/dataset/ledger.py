"""What the split remembers: every sample that it has placed, known by its content.

A table can be sorted and a file renamed, so a path alone says nothing of which sample it holds.
"""

from typing import NamedTuple

import pandas as pd

COLUMNS = ["source", "path", "digest", "person", "group", "basis", "side", "refused"]
PERSON_GROUP = "person/"


class Place(NamedTuple):
    group: str
    basis: str


def opened(stored: pd.DataFrame | None) -> pd.DataFrame:
    """In today's columns. The first format named no person, and gave a refused sample no digest."""
    if stored is None:
        return pd.DataFrame(columns=COLUMNS).astype({"refused": bool})
    if "refused" in stored:
        return stored
    people = stored["group"].str.removeprefix(PERSON_GROUP).where(stored["basis"] == "person", "")
    return stored.assign(person=people, refused=stored["digest"] == "")[COLUMNS]


def places(ledger: pd.DataFrame, rows: pd.DataFrame) -> dict[int, Place]:
    """For each row that has one: its own, else its content's, else that of the file which it replaced."""
    exact, by_content, by_path = {}, {}, {}
    for source, path, digest, *place in _columns(ledger, "source", "path", "digest", "group", "basis"):
        exact[source, path, digest] = by_content[source, digest] = by_path[source, path] = Place(*place)
    found = {}
    for index, (source, path, digest, form) in zip(
        rows.index, _columns(rows, "source", "path", "digest", "form"), strict=True
    ):
        replaced = by_path.get((source, path)) if form != "landmarks" else None
        if known := exact.get((source, path, digest)) or by_content.get((source, digest)) or replaced:
            found[index] = known
    return found


def holds(ledger: pd.DataFrame, rows: pd.DataFrame) -> list[bool]:
    """Whether each row's content stands in the ledger, in the same source and group."""
    placed = set(_columns(ledger, "source", "digest", "group"))
    return [key in placed for key in _columns(rows, "source", "digest", "group")]


def updated(ledger: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Samples that have gone stay in it, so that one which comes back is on its old side."""
    gone = ledger[~pd.Series(holds(rows, ledger), ledger.index, bool)]
    types = dict.fromkeys(COLUMNS, "str") | {"refused": "bool"}
    return pd.concat([gone, rows[COLUMNS]]).astype(types).sort_values(COLUMNS, ignore_index=True)


def _columns(table: pd.DataFrame, *names: str) -> "zip[tuple[str, ...]]":
    return zip(*(table[name].tolist() for name in names), strict=True)
