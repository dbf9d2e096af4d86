"""What the stages made of their samples."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import product
from math import inf
from pathlib import Path

import pandas as pd

from gesture_models.databases import compact
from gesture_models.dataset.forgetting.files import is_under
from gesture_models.dataset.forgetting.person import Person
from gesture_models.dataset.ingest.scan import content_digest, listing_line, open_stat_cache
from gesture_models.dataset.loading.items import DECODER_VERSION
from gesture_models.dataset.manifest import samples_in, write_manifest
from gesture_models.dataset.review.decisions import decisions_file
from gesture_models.files import value_digest, write_atomically
from gesture_models.forgetting.change import Change, counted, delete, rewriting, shown
from gesture_models.forgetting.holdings import contents_of
from gesture_models.forgetting.search import Found
from gesture_models.paths import Workspace
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Span
from gesture_models.workspace.project import Project

# Half-trained weights, and hands from folders that are no source. Neither says whose it is.
_ANONYMOUS = ("checkpoints", "evaluated")


def tasks_on_disk(project: Project) -> list[str]:
    """Also those that params.yaml no longer has."""
    data = project.workspace.root / "data"
    kept = (
        path for part in ("manifests", "ledgers", "splits", "models") for path in (data / part).glob("[!.]*")
    )
    return sorted({*project.params.tasks, *(path.stem for path in kept)})


def tables_of(workspace: Workspace, task: str) -> Iterator[pd.DataFrame]:
    for place in (*outputs_of(workspace, task), workspace.ledger(task)):
        for file in (place,) if place.suffix == ".parquet" else place.rglob("*.parquet"):
            if (rows := samples_in(file)) is not None:
                yield rows


def outputs_of(workspace: Workspace, task: str) -> list[Path]:
    """All that a run makes again."""
    folders = (path(task, "any").parent for path in (workspace.trained, workspace.manifest))
    files = (workspace.validated, workspace.split, workspace.augmentation)
    return [workspace.verdicts(task), workspace.report(task), *(path(task) for path in files), *folders]


def listed_files(workspace: Workspace, found: Found) -> dict[Path, set[str]]:
    """Theirs in each listing that has any."""
    person, theirs = found.person, dict[Path, set[str]]()
    for file in sorted(workspace.listing("any").parent.glob("*.jsonl")):
        listing = Listing.load(workspace.home, file)
        folders = found.own_folders(file.stem)
        own = {name for name, content in contents_of(listing) if content in person.contents}
        own |= {
            name for name in listing.files() if file.stem in person.whole_sources or is_under(name, folders)
        }
        theirs |= {file: own} if own else {}
    return theirs


def cache_changes(project: Project, found: Found, any_output: bool) -> Iterator[Change]:
    workspace = project.workspace
    if files := _cached(project, found):
        what = f"delete {counted(len(files), 'file')} of their hands and crops"
        yield Change(shown(workspace, workspace.cache), what, partial(delete, *files))
    for folder in (workspace.cache / name for name in _ANONYMOUS):
        if any_output and folder.exists() and any(one.is_file() for one in folder.rglob("*")):
            yield Change(shown(workspace, folder), "delete, since it may hold them", partial(delete, folder))


def listing_changes(workspace: Workspace, listed: dict[Path, set[str]]) -> Iterator[Change]:
    for file, theirs in listed.items():
        yield Change(
            shown(workspace, file), f"unlist {counted(len(theirs), 'file')}", partial(_unlist, file, theirs)
        )


def output_changes(workspace: Workspace, task: str, person: Person) -> Iterator[Change]:
    if outputs := [path for path in outputs_of(workspace, task) if path.exists()]:
        yield Change(task, "delete its manifests, split, models and reports", partial(delete, *outputs))
    if (file := decisions_file(workspace, task)).exists():
        lines = file.read_bytes().splitlines(keepends=True)
        kept = [
            line for line in lines if person.contents.isdisjoint(line.decode(errors="replace").split('"'))
        ]
        if gone := len(lines) - len(kept):
            what = f"delete {counted(gone, 'decision')}"
            yield rewriting(workspace, file, what, b"".join(kept))
    # Last of all: while it holds them, a second try finds all the rest again.
    if (ledger := samples_in(file := workspace.ledger(task))) is not None and person.is_in(ledger):
        what = f"delete {counted(int(person.among(ledger).sum()), 'row')}; nobody else changes sides"
        yield Change(shown(workspace, file), what, partial(write_manifest, file, person.removed_from(ledger)))


def clean_stat_cache(workspace: Workspace, found: Found) -> None:
    """A file that it no longer knows is only hashed again."""
    if not workspace.stat_cache.exists():
        return
    person = found.person
    with closing(open_stat_cache(workspace.stat_cache)) as database, database:
        for folder, files in database.execute("SELECT path, files FROM folders").fetchall():
            known = json.loads(files)
            kept = {
                name: own
                for name, own in known.items()
                if content_digest(own[1]) not in person.contents
                and not person.is_mentioned_in(f"{folder}/{name}")
            }
            if not kept:
                database.execute("DELETE FROM folders WHERE path = ?", (folder,))
            elif kept != known:
                database.execute("REPLACE INTO folders VALUES (?, ?)", (folder, json.dumps(kept)))
        database.create_function("mentions", 1, person.is_mentioned_in)
        database.execute("DELETE FROM drives WHERE mentions(source) OR mentions(mount)")
    compact(workspace.stat_cache)


def _cached(project: Project, found: Found) -> list[Path]:
    """Under every setting that a source has or had, since an entry's name is a digest of those too."""
    sources = project.params.sources.values()
    rates = {0, *found.rows["fps"], *(one.fps or 0 for one in sources), *(one.fps for one in KINDS.values())}
    videos = (value_digest(content, Span(0, inf, 0, inf)) for content in found.person.contents)
    settings = list(product(range(1, DECODER_VERSION + 1), map(float, rates), (False, True)))
    keys = {
        value_digest(version, digest, fps, mirrored)
        for digest in (*found.person.contents, *videos)
        for version, fps, mirrored in settings
    }
    folders = (project.workspace.cache / start for start in sorted({key[:2] for key in keys}))
    return [
        folder / name
        for folder in folders
        if folder.is_dir()
        for name in os.listdir(folder)
        # A write that a kill cut short has no name to go by.
        if folder.name + name.partition(".")[0] in keys or name.endswith(".partial")
    ]


def _unlist(file: Path, theirs: set[str]) -> None:
    """In place, since the last listing stands for a source that is out of reach."""
    listing, lines = Listing.load(file.parent, file), []
    for folder, held in listing.folders.items():
        names = [name for name in held.names if join(folder, name) not in theirs]
        if names or not held.names:
            lines.append(listing_line(folder, names, b"".join(listing.digests(folder, names)).hex()))
    if lines:
        write_atomically(file, "".join(lines))
    else:
        delete(file.with_suffix(".path"), file)
    delete(file.with_suffix(".partial"))
