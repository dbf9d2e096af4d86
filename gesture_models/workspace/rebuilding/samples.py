"""Gathering exactly the samples that a split table lists for a source."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gesture_models.console import progress, say
from gesture_models.dataset.ingest.rows import describe
from gesture_models.dataset.ingest.scan import write_listing
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.dataset.settings import Source
from gesture_models.errors import GestureError, MediaError
from gesture_models.files import file_digest, joined_digest, write_atomically
from gesture_models.labels import composed
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import SYNTHETIC_MARKER, Listing, root_of
from gesture_models.sources.sample import Sample
from gesture_models.sources.tables import TABLE_SUFFIXES
from gesture_models.workspace.rebuilding.annotations import Found, write_annotations


def gather(
    name: str,
    source: Source,
    clips: bool,
    rows: pd.DataFrame,
    places: Iterable[Path],
    folder: Path,
    scratch: Path,
) -> list[str]:
    """Fills `folder`, and returns the paths of the samples that no place has as they were."""
    is_record = rows["form"] == "landmarks"
    files = items_of(rows[~is_record], {name: folder})
    wanted = set(rows["digest"][is_record])
    records: dict[str, Found] = {}
    for place in (place for place in places if place.exists()):
        if files:
            # An immutable source may be too large to copy. What DVC put in `scratch` will not stay there.
            files = _copy_files(name, files, place, source.immutable and scratch not in place.parents)
        if len(records) < len(wanted):
            records |= {key: found for key, found in _records(name, source, clips, place) if key in wanted}
        if not files and len(records) == len(wanted):
            write_annotations(source, rows, records, folder)
            _mark_renders(rows, folder)
            return []
    return [item.path for item in files] + list(rows["path"][is_record & ~rows["digest"].isin(records)])


def as_read(
    name: str, source: Source, clips: bool, rows: pd.DataFrame, folder: Path, scratch: Path
) -> pd.DataFrame:
    """The rows under the paths that ingest will give them, having checked that it will find just these."""
    write_listing(folder, scratch / "listing.jsonl", scratch / "stats.db")
    listing = Listing.load(folder, scratch / "listing.jsonl")
    samples = read_samples(source.kind, listing, source.layout(clips))
    key, rows = ["digest", "source_label"], rows.assign(source_label=rows["source_label"].map(composed))
    then, now = (
        one.sort_values(key, kind="stable") for one in (rows, describe(name, source, listing, samples))
    )
    if then[key].to_numpy().tolist() != now[key].to_numpy().tolist():
        changed = pd.concat([then, now]).drop_duplicates(key, keep=False)["path"]
        raise GestureError(f"{name}: its samples no longer read as they did: {', '.join(changed[:5])}")
    return then.assign(path=now["path"].to_numpy())


def _copy_files(name: str, items: list[Item], place: Path, link: bool) -> list[Item]:
    """Returns those that `place` lacks."""
    root, lacking, copied = root_of(place), [], set()
    for item in progress(items, f"Gathering {name}", len(items)):
        try:
            replace(item, root=root).verify()
        except MediaError:
            lacking.append(item)
            continue
        names = item.files.split("/") if item.files else []
        own = item.file.relative_to(item.root)
        folder = own if item.form == "frames" else own.parent
        for file in [own] * (item.form != "frames") + [folder / one for one in names]:
            if file not in copied:
                _copy(root / file, item.root / file, link)
                copied.add(file)
    # A file that was renamed, or moved to another label, is known by its content.
    by_content = _by_content(place) if any(not item.files for item in lacking) else {}
    contents = {item.file: item.video or item.digest for item in lacking}
    for target, digest in contents.items():
        if digest in by_content:
            _copy(by_content[digest], target, link)
    return [item for item in lacking if contents[item.file] not in by_content]


def _by_content(place: Path) -> dict[str, Path]:
    listing, found = Listing.glance(place), {}
    for file in listing.files():
        with suppress(OSError):
            found[joined_digest([file_digest(listing.root / file)])] = listing.root / file
    return found


def _copy(file: Path, target: Path, link: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if link:
        target.unlink(missing_ok=True)
        target.symlink_to(file.resolve())
    else:
        shutil.copyfile(file, target)


def _records(name: str, source: Source, clips: bool, place: Path) -> Iterator[tuple[str, Found]]:
    """Every landmark sample by its digest. Table by table, so that a bad one added since is no obstacle."""
    everything = Listing.glance(place)
    for table in everything.files((*TABLE_SUFFIXES, ".json")):
        listing = Listing.glance(file := everything.root / table)
        try:
            read = KINDS[source.kind].read(listing, source.layout(clips))
            samples = [one for one in read if isinstance(one, Sample) and one.landmarks]
        except GestureError as error:
            say(f"{name}: passing over {error}")
            continue
        if samples:
            digests = describe(name, source, listing, samples)["digest"]
            yield from zip(digests, (Found(file, sample) for sample in samples), strict=True)


def _mark_renders(rows: pd.DataFrame, folder: Path) -> None:
    rendered = {Path(path).parent for path in rows["path"][rows["synthetic"]]}
    for marked in {Path()} if rows["synthetic"].all() else rendered:
        write_atomically(folder / marked / SYNTHETIC_MARKER, "")
