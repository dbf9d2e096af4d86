"""Tables of 21 landmarks a row: a labelled still, or a frame of a clip."""

from collections.abc import Iterator

from gesture_models.console import printable, say
from gesture_models.errors import GestureError
from gesture_models.labels import plain
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, Sample, SourceKind
from gesture_models.sources.tables import TABLE_SUFFIXES, read_rows


def read(listing: Listing, layout: Layout) -> Iterator[Sample]:
    # These load NumPy, which checking params need not wait for.
    from gesture_models.sources.landmarks.samples import samples_of
    from gesture_models.sources.landmarks.table import read_table

    files = list(listing.files(TABLE_SUFFIXES))
    for file in files:
        if table := read_table(listing.root / file):
            if table.doubt:
                say(printable(table.doubt))
            label_file = _label_file(listing, file, files)
            yield from samples_of(file, table, _label_names(listing, label_file), layout)


def holds_clips(listing: Listing) -> bool:
    from gesture_models.sources.landmarks.clips import is_long, sequence_names
    from gesture_models.sources.landmarks.table import read_table

    tables = (read_table(listing.root / file) for file in listing.files(TABLE_SUFFIXES))
    first = next(filter(None, tables), None)
    return bool(first and is_long(first.fields) and any(sequence_names(first)))


def _label_file(listing: Listing, table: str, files: list[str]) -> str:
    """`keypoint.csv` may number its labels, and name them one a line in `keypoint*label*.csv`."""
    stem = table.rsplit(".", 1)[0]
    found = [other for other in files if other.startswith(stem) and "label" in other[len(stem) :].lower()]
    if len(found) > 1:
        raise GestureError(f"{listing.root / table}: both {found[0]} and {found[1]} could name its labels")
    return found[0] if found else ""


def _label_names(listing: Listing, file: str) -> list[str]:
    rows = list(read_rows(listing.root / file)) if file else []
    for row in rows:
        if len(row.cells) > 1:
            raise row.error("expected one label name a line")
    return [row.cells[0] for row in rows if plain(row.cells[0]) not in ("label", "labels")]


KIND = SourceKind(
    read,
    expects="a CSV file of a label and 21 x (x, y) or (x, y, z) a row",
    clips=None,
    holds_clips=holds_clips,
)
