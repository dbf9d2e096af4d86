"""Reading labelled files as a source would be read, without adding them to any task."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.dataset.ingest.rows import ingest
from gesture_models.dataset.ingest.scan import write_listing
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.manifest import usable
from gesture_models.dataset.review.decisions import decided, load_decisions
from gesture_models.dataset.settings import Source, Task
from gesture_models.dataset.splits import ledger
from gesture_models.dataset.splits.grouping import assign_groups
from gesture_models.dataset.validation.screening import screen
from gesture_models.errors import GestureError
from gesture_models.labels import NONE, plain
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle
from gesture_models.settings import explain
from gesture_models.sources.folder import guess_layout
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import Listing, root_of
from gesture_models.sources.tables import TABLE_SUFFIXES
from gesture_models.sources.timed.table import timed_tables
from gesture_models.vision.filenames import is_picture, is_video
from gesture_models.workspace.project import Project

# Apart from the sources' cache, since no manifest says whose hands are in it.
CACHE_FOLDER = "evaluated"
_NAME = "files"
_LAYOUT_KEYS = {"label", "pattern", "table"}


@dataclass(frozen=True)
class Files:
    path: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keys of a source. Those that are not given are its own if it is a source, and are guessed if not."""


@dataclass(frozen=True)
class Read:
    rows: pd.DataFrame
    """The usable ones, as a test side. A label that no model has stands as the files spell it."""
    cache: Cache
    left_out: dict[str, int]


@contextmanager
def read_files(
    files: Files, bundles: Sequence[Bundle], project: Project | None, renamed: Mapping[str, str]
) -> Iterator[Read]:
    """The bundles all read stills, or all read clips. Outside a workspace, nothing is left behind."""
    path, specs = files.path.resolve(), [bundle.spec for bundle in bundles]
    clips, known = (
        specs[0].input.reads_clips,
        list(dict.fromkeys(one for spec in specs for one in spec.labels)),
    )
    with tempfile.TemporaryDirectory() as scratch:
        cache = _cache(path, bundles, project, Path(scratch))
        write_listing(path, Path(scratch) / "listing.jsonl", cache.folder / "stats.db")
        listing, own = Listing.load(path, Path(scratch) / "listing.jsonl"), _source_at(path, project, clips)
        source = _source(files, own, listing, clips, known)
        given = files.settings.get("labels", {})
        source = source.model_copy(
            update={
                "labels": _labels(source, given, listing, clips, known, renamed),
                "track_hands": any(spec.input.needs_hands for spec in specs),
            }
        )
        task = Task(input="clips" if clips else "stills", labels=[NONE])
        ingested = ingest(_NAME, source, task, listing, cache, [])
        rows = ingested.rows
        if project and own:
            labels = project.params.tasks[own.task].labels
            rows = decided(rows, load_decisions(project.workspace, own.task, labels))
        rows, left_out = screen(rows), dict(ingested.left_out)
        if len(faulty := rows[rows["problem"] != ""]):
            left_out[f"quarantined, such as {faulty['path'].iat[0]}: {faulty['problem'].iat[0]}"] = len(
                faulty
            )
        if usable(rows).empty:
            causes = "".join(f"\n  {count:,} {why}" for why, count in left_out.items())
            raise GestureError(f"{files.path}: no sample can be used{causes}")
        grouped = assign_groups(usable(rows), {_NAME: source}, ledger.opened(None))
        yield Read(grouped.assign(side="test"), cache, left_out)


def _cache(path: Path, bundles: Sequence[Bundle], project: Project | None, scratch: Path) -> Cache:
    first = max(bundles, key=lambda bundle: bundle.spec.input.needs_hands)
    cache = Cache(scratch, first.spec.input.reads_clips, first.spec.tracker, roots={_NAME: root_of(path)})
    if project is None:
        return replace(cache, networks_folder=first.folder / NETWORKS_FOLDER)
    workspace = project.workspace
    places = (workspace.source_path(source.path).resolve() for source in project.params.sources.values())
    folder = workspace.cache if any(map(path.is_relative_to, places)) else workspace.cache / CACHE_FOLDER
    return replace(cache, folder=folder, networks_folder=project.networks_folder)


def _source_at(path: Path, project: Project | None, clips: bool) -> Source | None:
    for source in project.params.sources.values() if project else ():
        assert project
        is_alike = project.params.tasks[source.task].clips == clips
        if is_alike and project.workspace.source_path(source.path).resolve() == path:
            return source
    return None


def _source(files: Files, own: Source | None, listing: Listing, clips: bool, known: list[str]) -> Source:
    # One way to find the labels replaces another.
    replaced = _LAYOUT_KEYS if _LAYOUT_KEYS & files.settings.keys() else set()
    stated: dict[str, Any] = (
        own.model_dump(exclude=replaced) if own else {"kind": _likely_kind(listing), "task": ""}
    )
    labels = {**stated.get("labels", {}), **files.settings.get("labels", {})}
    try:
        source = Source.model_validate(
            {**stated, **files.settings, "labels": labels, "path": str(files.path)}
        )
    except ValidationError as error:
        raise explain(error, files.path) from error
    if KINDS[source.kind].clips not in (None, clips):
        raise GestureError(f"{files.path}: a `{source.kind}` set holds no {'clips' if clips else 'stills'}")
    if source.kind != "folder":
        return source
    try:
        layout = guess_layout(listing, source.layout(clips), [*known, *labels])
    except GestureError as error:
        as_frames = " The model reads clips, so each folder of pictures was taken as the frames of one."
        raise GestureError(
            f"{error}{as_frames * (clips and not any(map(is_video, listing.files())))}"
        ) from error
    return source.model_copy(update={"pattern": layout.pattern, "table": layout.table})


def _likely_kind(listing: Listing) -> str:
    names = [file.rpartition("/")[2] for file in listing.files()]
    if any(map(is_video, names)):
        return "timed" if timed_tables(listing) else "folder"
    only_tables = not any(map(is_picture, names)) and any(listing.files(TABLE_SUFFIXES))
    return "keypoints" if only_tables else "folder"


def _labels(
    source: Source,
    given: Mapping[str, str | None],
    listing: Listing,
    clips: bool,
    known: list[str],
    renamed: Mapping[str, str],
) -> dict[str, str | None]:
    """What each of the files' labels is to the models."""
    kind, spelling = KINDS[source.kind], {plain(label): label for label in known}
    found = dict.fromkeys(sample.label for sample in read_samples(source.kind, listing, source.layout(clips)))
    for label, target in given.items():
        if plain(label) not in map(plain, found):
            raise GestureError(f"{source.path} has no label {label!r}; it has {', '.join(found)}")
        if target and plain(target) not in spelling:
            raise GestureError(f"No model has the label {target!r}, only {', '.join(known)}")
    mapped = map_labels(found, known, source.labels, kind)
    spelling = {plain(old): new for old, new in renamed.items()} | spelling
    meant = {label: mapped.get(label, kind.labels.get(label, label)) for label in found}
    labels = {label: target and spelling.get(plain(target), target) for label, target in meant.items()}
    if set(labels.values()).isdisjoint(known):
        raise GestureError(
            f"{source.path}: none of its labels ({', '.join(found)}) is a model's ({', '.join(known)}). "
            "Say what they are with --map LABEL=TARGET, or how it is laid out with --kind or --pattern."
        )
    return labels
