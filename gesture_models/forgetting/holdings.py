"""The raw files that a workspace can see now: its sources, the rest of data/raw, and the trash."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gesture_models.dataset.forgetting.files import files_of
from gesture_models.dataset.ingest.presence import has_files
from gesture_models.dataset.ingest.rows import describe
from gesture_models.dataset.ingest.scan import UNREADABLE, content_digest, write_listing
from gesture_models.dataset.settings import Source
from gesture_models.recording import layout
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Sample
from gesture_models.workspace.project import Project


@dataclass(frozen=True)
class Holding:
    name: str
    source: Source | None
    """None for a folder that params.yaml does not name."""
    listing: Listing
    samples: list[Sample]
    rows: pd.DataFrame
    """One for each sample."""

    def files(self, which: pd.Series) -> set[str]:
        chosen = (sample for sample, is_chosen in zip(self.samples, which, strict=True) if is_chosen)
        return {file for sample in chosen for file in files_of(sample, self.listing)}


def contents_of(listing: Listing) -> Iterator[tuple[str, str]]:
    """Each readable file, with the digest of its content."""
    for folder, held in listing.folders.items():
        for name, digest in zip(held.names, listing.digests(folder, held.names), strict=True):
            if digest.hex() != UNREADABLE:
                yield join(folder, name), content_digest(digest.hex())


def holdings(project: Project, scratch: Path) -> list[Holding]:
    """Without the sources that are out of reach. Nothing in the workspace is written."""
    workspace, params, found = project.workspace, project.params, []
    if workspace.stat_cache.exists():
        shutil.copyfile(workspace.stat_cache, scratch / "stats.db")

    def listed(path: Path) -> Listing:
        write_listing(path, scratch / "listing.jsonl", scratch / "stats.db")
        return Listing.load(path, scratch / "listing.jsonl")

    paths = {name: workspace.source_path(source.path) for name, source in params.sources.items()}
    for name, source in params.sources.items():
        if has_files(paths[name]):
            listing = listed(paths[name])
            read = KINDS[source.kind].read(listing, source.layout(params.tasks[source.task].clips))
            found.append(_holding(name, source, listing, [one for one in read if isinstance(one, Sample)]))
    for path in sorted((*workspace.raw.glob("*"), *workspace.trash.glob("*"))):
        if path not in paths.values() and not path.is_symlink() and path.suffix != ".dvc" and has_files(path):
            found.append(_holding(path.name, None, listed(path), list(_recordings(path))))
    return found


def _recordings(folder: Path) -> Iterator[Sample]:
    for file in layout.recorded_files(folder):
        recording = layout.recording_at(file, False)
        yield Sample(file.relative_to(folder).as_posix(), recording.label, person=recording.person)


def _holding(name: str, source: Source | None, listing: Listing, samples: list[Sample]) -> Holding:
    rows = describe(name, source or Source(kind="folder", path="", task=""), listing, samples)
    return Holding(name, source, listing, samples, rows.astype(dict.fromkeys(("person", "origin"), "str")))
