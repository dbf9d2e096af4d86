"""Accounting for every file of a source that no sample uses."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from gesture_models.sources.listing import SYNTHETIC_MARKER, Listing, join
from gesture_models.sources.sample import Sample
from gesture_models.sources.timed.spans import video_of
from gesture_models.vision.filenames import is_picture, is_video

NAMES_SHOWN = 3
_ARCHIVE = re.compile(r".*\.(zip|z\d\d|7z|rar|tar|t?gz|t?bz2?|t?xz|zst)(\.\d+)?", re.IGNORECASE)
_COMPANION = re.compile(
    rf"(readme|licen[cs]e|copying|notice|citation|changelog|(md5|sha\d+)sums)([-_. ].*)?|{SYNTHETIC_MARKER}"
    r"|(eh)?thumbs\.db|desktop\.ini|icon\r|~\$.*|.*\.(md|aae|xmp|thm|dvc|md5|sha\d+)|.*:zone\.identifier",
    re.IGNORECASE,
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass
class Unused:
    """The files that were passed over for one cause."""

    count: int = 0
    paths: list[str] = field(default_factory=list)
    """A folder whose every file is among them stands for those, and ends in a slash."""


def unused_files(
    listing: Listing,
    samples: Iterable[Sample],
    annotations: Iterable[str],
    causes: Mapping[str, str],
    usual_cause: str,
) -> dict[str, Unused]:
    """By cause. `causes` has the reader's own, by path, and `usual_cause` is for any other media."""
    used, tables = _used(samples, annotations)
    unused: dict[str, Unused] = defaultdict(Unused)
    unclaimed = dict(causes)
    for folder, content in listing.folders.items():
        if not content.names:
            unused["a system's housekeeping folder"].count += 1
            unused["a system's housekeeping folder"].paths.append(f"{folder}/")
        names_by_cause = defaultdict(list)
        media_cause = unclaimed.pop(folder, usual_cause)
        for name in sorted(set(content.names).difference(*used.get(folder, ()))):
            own = unclaimed.pop(join(folder, name), "") if unclaimed else ""
            if cause := own or (media_cause if _is_media(name) else _cause(name, tables.get(folder, ()))):
                names_by_cause[cause].append(name)
        for cause, names in names_by_cause.items():
            is_whole = folder and len(names) == len(content.names) > NAMES_SHOWN
            unused[cause].count += len(names)
            unused[cause].paths += [f"{folder}/"] if is_whole else [join(folder, name) for name in names]
    # What is left are records of a table.
    for path, cause in unclaimed.items():
        unused[cause].count += 1
        unused[cause].paths.append(path)
    return dict(unused)


def in_words(unused: Mapping[str, Unused]) -> dict[str, int]:
    """Each cause as a phrase that follows its count, with the first few names."""
    phrases = {}
    for cause, files in unused.items():
        more = ", ..." * (len(files.paths) > NAMES_SHOWN)
        phrases[f"passed over ({cause}): {', '.join(files.paths[:NAMES_SHOWN])}{more}"] = files.count
    return phrases


def lone_archive(listing: Listing) -> str | None:
    """An archive, if the source holds nothing else."""
    first = None
    for file in listing.files():
        name = file.rpartition("/")[2]
        if _ARCHIVE.fullmatch(name):
            first = first or file
        elif _is_media(name) or not _COMPANION.fullmatch(name):
            return None
    return first


def _used(
    samples: Iterable[Sample], annotations: Iterable[str]
) -> tuple[dict[str, list[tuple[str, ...]]], dict[str, list[str]]]:
    """By folder: the names that were read, and those of them that are tables."""
    used, tables = defaultdict(list), defaultdict(list)
    read_tables = set(annotations)
    for sample in samples:
        if sample.form == "frames":
            used[sample.path].append(sample.files)
        elif sample.form != "landmarks":
            folder, _, name = video_of(sample.path).rpartition("/")
            used[folder].append((name, *sample.files))
        else:
            # The table's name may hold a #, and so may the clip's.
            read_tables.update((sample.path.partition("#")[0], sample.path.rpartition("#")[0]))
    for folder, _, name in (table.rpartition("/") for table in read_tables):
        used[folder].append((name,))
        tables[folder].append(name)
    return used, tables


def _is_media(name: str) -> bool:
    return is_picture(name) or is_video(name)


def _names_labels_of(table: str, name: str) -> bool:
    """As `keypoint_label.csv` does for `keypoint.csv`, and `jester-labels.csv` for `jester-train.csv`."""
    stem = re.sub(r"(?i)(?<=[-_])train$", "", table.rsplit(".", 1)[0])
    return name.startswith(stem) and "label" in name[len(stem) :].lower()


def _cause(name: str, tables_beside: Collection[str]) -> str:
    """For a file that is no picture or video. Nothing for one that is only a companion of others."""
    if _COMPANION.fullmatch(name) or any(_names_labels_of(table, name) for table in tables_beside):
        return ""
    if _ARCHIVE.fullmatch(name):
        return "an archive; unpack it"
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _SPREADSHEET_SUFFIXES:
        return "a spreadsheet; only CSV is read"
    return "a table or text that gave no sample" if suffix in _TABLE_SUFFIXES else "not a known type of file"
