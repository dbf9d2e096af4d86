"""Which of a source's files are one person's, and nobody else's."""

from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from gesture_models.dataset.settings import Source
from gesture_models.forgotten import Forgotten, evened
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Sample
from gesture_models.sources.timed.spans import video_of


def files_of(sample: Sample, listing: Listing) -> list[str]:
    """Its picture, video or frames, with their maps, or else the table that it is a row of."""
    if sample.form == "frames":
        return [join(sample.path, name) for name in sample.files]
    if (file := video_of(sample.path)) in listing:
        return [file, *(join(file.rpartition("/")[0], name) for name in sample.files)]
    return [table] if (table := sample.path.rpartition("#")[0]) in listing else []


def own_folders(theirs: Iterable[str], others: Iterable[str], names: Collection[str]) -> set[str]:
    """Those above their files that bear one of their evened `names`, and hold nothing of the `others`."""
    named = {folder for folder in _folders_above(theirs) if evened(folder.rpartition("/")[2]) in names}
    return named and named - _folders_above(others)


def is_under(path: str, folders: Collection[str]) -> bool:
    return bool(folders) and any(folder in folders for folder in _folders_above([path]))


def withheld_files(
    name: str, source: Source, clips: bool, listing: Listing, forgotten: Forgotten
) -> set[str]:
    """What the source's layout says is a forgotten person's. It needs no file's hash."""
    theirs: set[str] = set()
    others: set[str] = set()
    names = set()
    for sample in KINDS[source.kind].read(listing, source.layout(clips)):
        if isinstance(sample, Sample):
            person = sample.person or source.person or ""
            is_theirs = forgotten.has(name, person, origin=sample.origin)
            (theirs if is_theirs else others).update(files_of(sample, listing))
            names |= {evened(person)} if is_theirs else set()
    folders = own_folders(theirs, others, names)
    return (theirs - others) | {file for file in listing.files() if is_under(file, folders)}


def _folders_above(paths: Iterable[str]) -> set[str]:
    nearest = {path.rpartition("/")[0] for path in paths} - {""}
    return nearest | {str(above) for folder in nearest for above in PurePosixPath(folder).parents[:-1]}
