"""Their pictures, videos and rows, where those are in the workspace."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gesture_models.dataset.forgetting.files import is_under
from gesture_models.dataset.forgetting.tables import is_table, without_rows
from gesture_models.forgetting.change import Change, counted, delete, is_inside, rewriting, shown
from gesture_models.forgetting.holdings import Holding, contents_of
from gesture_models.forgetting.search import Found
from gesture_models.forgotten import evened
from gesture_models.paths import Workspace

FOLDERS_SHOWN = 3


@dataclass(frozen=True)
class RawFiles:
    changes: list[Change]
    outside: list[str]
    """In words, what is theirs and is not the workspace's to change."""
    touched: list[Path]
    """The sources' folders that lose a file."""
    folders: list[Path]
    """Those that go whole."""


def raw_files(workspace: Workspace, found: Found, held: list[Holding]) -> RawFiles:
    person, raw = found.person, RawFiles([], [], [], [])
    # Two sources may read one folder.
    of_others = {str(one.listing.root / file) for one in held for file in one.files(~person.among(one.rows))}
    done: set[Path] = set()
    for holding in held:
        root, folders = holding.listing.root, _folders(workspace, found, holding, of_others)
        files = set(_files(found, holding, of_others, folders)) - done
        tables = dict(_tables(found, holding, files | done))
        done |= files | set(tables)
        ours = sorted(file for file in files if is_inside(workspace, file))
        ours += [file for file, rest in tables.items() if not rest and _is_ours(workspace, file)]
        own = [Path(one) for one in sorted(folders) if is_inside(workspace, Path(one))]
        if ours or own:
            what = "delete " + " and ".join(_in_words(workspace, ours, own))
            raw.changes.append(
                Change(shown(workspace, root), what, partial(_delete, workspace, ours, own, of_others))
            )
            raw.touched.append(root)
            raw.folders.extend(own)
        for file, rest in tables.items():
            if rest and _is_ours(workspace, file):
                raw.changes.append(rewriting(workspace, file, "delete their rows", rest))
        beyond = [file for file in files if not _is_ours(workspace, file)]
        if beyond:
            raw.outside.append(f"{counted(len(beyond), 'file')} of theirs in {_real_place(beyond)}")
        raw.outside.extend(f"Their rows in {one.resolve()}" for one in tables if not _is_ours(workspace, one))
    return raw


def _folders(workspace: Workspace, found: Found, holding: Holding, of_others: set[str]) -> set[str]:
    person, root, source = found.person, holding.listing.root, holding.source
    if holding.listing.path.is_file():
        return set()
    below = {str(root / one) for one in found.own_folders(holding.name)}
    is_theirs = (
        person.is_named((source and source.person) or "", holding.name) or evened(root.name) == person.name
    )
    if is_theirs and holding.name in set(found.rows["source"]) and not workspace.cache.is_relative_to(root):
        below.add(str(root))
    occupied = {folder for folder in below if any(file.startswith(f"{folder}/") for file in of_others)}
    return {folder for folder in below - occupied if Path(folder).is_dir()}


def _files(found: Found, holding: Holding, of_others: set[str], folders: set[str]) -> Iterator[Path]:
    person, listing = found.person, holding.listing
    theirs = holding.files(person.among(holding.rows))
    theirs |= {file for file, content in contents_of(listing) if content in person.contents}
    for file in listing.files():
        path = f"{listing.root}/{file}"
        if (file in theirs or is_under(path, folders)) and path not in of_others:
            yield Path(path)


def _tables(found: Found, holding: Holding, handled: set[Path]) -> Iterator[tuple[Path, bytes]]:
    for file in (holding.listing.root / one for one in holding.listing.files() if is_table(one)):
        if (
            file not in handled
            and (rest := without_rows(file, file.name, found.person, holding.name)) is not None
        ):
            yield file, rest


def _is_ours(workspace: Workspace, file: Path) -> bool:
    return is_inside(workspace, file.resolve())


def _real_place(files: list[Path]) -> str:
    return os.path.commonpath([file.resolve().parent for file in files])


def _in_words(workspace: Workspace, files: list[Path], folders: list[Path]) -> Iterator[str]:
    yield from [counted(len(files), "file")] * bool(files)
    if folders:
        more = ", ..." * (len(folders) > FOLDERS_SHOWN)
        yield ", ".join(f"{shown(workspace, one)}/" for one in folders[:FOLDERS_SHOWN]) + more


def _delete(workspace: Workspace, files: list[Path], folders: list[Path], of_others: set[str]) -> None:
    # What a link into DVC's cache leads to may be someone else's too, and is for that cache's own cleaning.
    behind_links = (file.resolve() for file in files if file.is_symlink() and _is_ours(workspace, file))
    delete(*(one for one in behind_links if str(one) not in of_others and ".dvc" not in one.parts))
    delete(*files, *folders)
    for emptied in {path.parent for path in (*files, *folders)}:
        with suppress(OSError):
            for folder in (emptied, *emptied.parents):
                if folder in (workspace.raw, workspace.trash) or workspace.cache.is_relative_to(folder):
                    break
                with suppress(FileNotFoundError):
                    folder.rmdir()
