"""From videos and their table to samples. Whatever the table does not label is `none`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

from gesture_models.errors import GestureError, MediaError
from gesture_models.labels import NONE, composed
from gesture_models.sources.label_tables import tables_named
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import (
    Annotation,
    Layout,
    PassedOver,
    ReaderOutput,
    Sample,
    SourceKind,
    Span,
    side_named,
)
from gesture_models.sources.timed.spans import named_span, span_path, tiled, video_of
from gesture_models.sources.timed.table import WHO, Entry, read_entries, timed_tables
from gesture_models.vision.filenames import by_number, is_video

# A last gesture's end is often rounded up.
MOST_SECONDS_PAST_THE_END = 1
_WITHOUT_GESTURES = "If no video shows a gesture, give --label none, and no table."


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    layout, videos = with_table(listing, layout), _videos(listing)
    entries: dict[str, list[Entry]] = defaultdict(list)
    # The listing lacks a forgotten person's videos, whose rows give no sample and no error.
    on_disk = _videos(Listing.glance(listing.path)) if layout.table else []
    names = _Names([*videos, *(one for one in on_disk if one not in listing)])
    for table in tables_named(listing, layout.table) if layout.table else ():
        yield Annotation(table)
        for entry in read_entries(listing.root / table):
            entries[names.video_meant(entry, table.rpartition("/")[0])].append(entry)
    if layout.table and not entries:
        raise GestureError(f"{listing.root / layout.table}: has no rows. {_WITHOUT_GESTURES}")
    listed = {digest: video for video in videos if video in entries and (digest := _digest(listing, video))}
    for video in videos:
        if video not in entries and (original := listed.get(_digest(listing, video))):
            yield PassedOver(video, f"a copy of {original}")
        else:
            yield from _samples(listing, video, entries.get(video, []), layout.clips)


def with_table(listing: Listing, layout: Layout) -> Layout:
    """With the one table that has times, where it names none."""
    if listing.path.is_file():
        raise GestureError(f"{listing.path}: give the folder that holds the videos and their table")
    if layout.table or not _videos(listing):
        return layout
    tables = timed_tables(listing)
    if layout.label and not tables:
        return layout
    if not (tables := tables or list(listing.files((".csv", ".tsv")))):
        raise GestureError(f"{listing.path}: holds no CSV of path, start, end and label. {_WITHOUT_GESTURES}")
    if len(names := {table.rpartition("/")[2] for table in tables}) > 1:
        raise GestureError(f"{listing.path}: give --table, since it holds both {tables[0]} and {tables[-1]}")
    return replace(layout, table=tables[0] if len(tables) == 1 else names.pop())


def _videos(listing: Listing) -> list[str]:
    return sorted((file for file in listing.files() if is_video(file.rpartition("/")[2])), key=by_number)


def _digest(listing: Listing, video: str) -> bytes:
    folder, _, name = video.rpartition("/")
    return listing.digests(folder, [name])[0].strip(b"\0")


class _Names:
    """A table may leave out a video's folder or suffix, or have its own case, while only one video fits."""

    def __init__(self, videos: list[str]) -> None:
        self._exact = set(videos)
        self._loose: dict[str, dict[str, None]] = defaultdict(dict)
        for video in videos:
            path = PurePosixPath(composed(video).lower())
            for name in (f"/{path}", f"/{path.with_suffix('')}", path.name, path.stem, ""):
                self._loose[name][video] = None

    def video_meant(self, entry: Entry, folder: str) -> str:
        given = video_of(entry.path)
        paths = join(folder, given), given
        if exact := next((path for path in paths if path in self._exact), None):
            return exact
        names = [*(f"/{path}" for path in paths), given.rpartition("/")[2]] if given else [f"/{folder}", ""]
        fitting = list(next(filter(None, (self._loose.get(composed(name).lower()) for name in names)), ()))
        if len(fitting) > 1:
            named = f"{given} could be" if given else "no path says whether this is"
            raise entry.row.error(f"{named} {fitting[0]} or {fitting[1]}")
        if not fitting:
            # It may be here under another name, and its gestures would then be taught as `none`.
            raise entry.row.error(f"there is no video {given}")
        return fitting[0]


def _samples(listing: Listing, video: str, entries: list[Entry], clips: bool) -> Iterator[Sample]:
    # This loads NumPy, which checking params need not wait for.
    from gesture_models.vision.decoding import video_seconds

    who, timed = _who(video, entries), _in_order(entries)
    try:
        length, problem = round(video_seconds(listing.root / video), 3), ""
    except MediaError as error:
        length, problem = max((end for _, end in timed), default=1.0), error.cause
    for (start, end), entry in timed.items():
        if start >= length or end > length + MOST_SECONDS_PAST_THE_END:
            raise entry.row.error(
                f"ends at {end:g} s, but {video} lasts {length:g} s. "
                "Times are seconds or [h:]mm:ss, not frames or milliseconds"
            )
    gestures = [
        (start, min(end, length), one.label) for (start, end), one in timed.items() if one.label != NONE
    ]
    for span, label in _as_cut(timed) or tiled(gestures, length):
        yield Sample(
            span_path(video, span),
            label,
            "span" if clips else "moment",
            person=who["person"],
            recording=who["recording"],
            official_side=side_named(who["split"]),
            span=span,
            problem=problem,
        )


def _who(video: str, entries: list[Entry]) -> dict[str, str]:
    """Any one row may say it for the whole video."""
    who = dict.fromkeys(WHO, "")
    for entry in entries:
        for name, value in entry.who.items():
            if value and who[name] and value.casefold() != who[name].casefold():
                raise entry.row.error(
                    f"the {name} of {video} is {value} here and {who[name]} above. A video has one {name}"
                )
            who[name] = who[name] or value
    return who


def _in_order(entries: list[Entry]) -> dict[tuple[float, float], Entry]:
    """By their times. A row that is only repeated counts once."""
    distinct = {(entry.times, entry.label): entry for entry in reversed(entries)}
    timed = sorted(((times, one) for (times, _), one in distinct.items() if times), key=lambda pair: pair[0])
    for ((_, end), earlier), ((start, _), later) in pairwise(timed):
        if start < end:
            raise later.row.error(
                f"{later.label} starts at {start:g} s, and so overlaps {earlier.label} "
                f"of line {earlier.row.line}, which ends at {end:g} s"
            )
    return dict(timed)


def _as_cut(timed: dict[tuple[float, float], Entry]) -> list[tuple[Span, str]]:
    """Rows whose paths name spans, as `gestures rebuild` writes them, are a video's only samples."""
    named = {times: named_span(entry.path) for times, entry in timed.items()}
    spans = []
    for (start, end), cut in named.items() if any(named.values()) else ():
        if not (cut and cut[1] <= start and end <= cut[2]):
            raise timed[start, end].row.error("its path must name a span, #t=START,END, that holds its times")
        spans.append((Span(cut[1], cut[2], start, end), timed[start, end].label))
    return spans


KIND = SourceKind(
    read,
    expects="videos, and a table of path, start, end and label",
    clips=None,
    holds_clips=lambda listing: True,
    why_unused="a picture, and a timed source takes videos",
)
