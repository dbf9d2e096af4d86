"""A source's files and their content hashes. Readers see the listing, never the folder itself.

It is kept by folder, so that five million frames take a few hundred megabytes.
"""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import DIGEST_BYTES
from gesture_models.vision.filenames import by_number, is_picture, is_video

SYNTHETIC_MARKER = "SYNTHETIC"
# The bins, snapshots and thumbnails of Synology, QNAP, NetApp, Windows, macOS and Linux.
_HOUSEKEEPING = re.compile(
    r"[#@$~](recycle(\.bin)?|(recently-)?snapshots?|eadir|tmp|sharebin|syno\w+|__thumb|__qini|transcode)"
    r"|(?-i:RECYCLE[RD]|FOUND\.\d+)|system volume information|network trash folder|temporary items"
    r"|lost\+found|__macosx|__pycache__",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Folder:
    names: tuple[str, ...]
    digests: bytes = b""

    def pictures(self) -> tuple[str, ...]:
        return tuple(sorted(filter(is_picture, self.names), key=by_number))


class Listing:
    def __init__(self, path: Path, folders: dict[str, Folder]) -> None:
        self.path = path
        self.root = root_of(path)
        self.folders = folders
        self._indexed: tuple[str | None, dict[str, int]] = (None, {})

    @classmethod
    def glance(cls, path: Path) -> "Listing":
        """The names alone, with nothing hashed."""
        folders = {name: _folder(entry.name for entry in entries) for name, entries in walk(path)}
        return cls(path, folders)

    @classmethod
    def load(cls, path: Path, listing_file: Path) -> "Listing":
        with listing_file.open(encoding="utf-8") as lines:
            rows = map(json.loads, lines)
            return cls(path, {name: _folder(names, bytes.fromhex(digests)) for name, names, digests in rows})

    def files(self, suffixes: tuple[str, ...] = ("",)) -> Iterator[str]:
        for folder, content in self.folders.items():
            yield from (join(folder, name) for name in content.names if name.lower().endswith(suffixes))

    def __contains__(self, file: str) -> bool:
        folder, _, name = file.rpartition("/")
        return folder in self.folders and name in self._positions(folder)

    def digests(self, folder: str, names: Iterable[str]) -> list[bytes]:
        packed, positions = self.folders[folder].digests, self._positions(folder)
        starts = (positions[name] * DIGEST_BYTES for name in names)
        return [packed[start : start + DIGEST_BYTES] for start in starts]

    def _positions(self, folder: str) -> dict[str, int]:
        # Readers go folder by folder, so one index at a time is enough.
        if self._indexed[0] != folder:
            self._indexed = folder, {name: index for index, name in enumerate(self.folders[folder].names)}
        return self._indexed[1]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def root_of(path: Path) -> Path:
    """A source is a folder, or one table in a folder."""
    return path.parent if path.is_file() else path


def is_synthetic(path: Path) -> bool:
    return any((folder / SYNTHETIC_MARKER).is_file() for folder in (path, *path.parents))


def walk(path: Path) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder that holds files, in a fixed order. Links are followed once; hidden files are not.

    A housekeeping folder is not entered, and comes with no files.
    """
    if path.is_file():
        entries = _entries(path.parent)
        beside = (entry.name for entry in entries if entry.name.startswith(path.stem))
        names = {
            name for name in beside if "label" in name.lower() and not (is_picture(name) or is_video(name))
        }
        yield "", [entry for entry in entries if entry.name == path.name or entry.name in names]
        return
    pending: list[tuple[str, tuple[str, ...]]] = [("", (os.path.realpath(path),))]
    while pending:
        folder, ancestors = pending.pop()
        if _HOUSEKEEPING.fullmatch(folder.rpartition("/")[2]):
            yield folder, []
            continue
        entries = _entries(path / folder)
        folders = (entry for entry in entries if entry.is_dir())
        for entry in sorted(folders, key=lambda one: by_number(one.name), reverse=True):
            real = os.path.realpath(entry) if entry.is_symlink() else f"{ancestors[-1]}/{entry.name}"
            if real not in ancestors:
                pending.append((join(folder, entry.name), (*ancestors, real)))
        if files := [entry for entry in entries if entry.is_file() or not Path(entry).exists()]:
            yield folder, files


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = sorted((entry for entry in entries if entry.name[0] != "."), key=lambda e: e.name)
        "".join(entry.name for entry in visible).encode()
    except OSError as error:
        raise GestureError(f"{folder}: {error.strerror}") from error
    except UnicodeEncodeError as error:
        raise GestureError(f"{folder}: a file's name is not valid UTF-8; rename it") from error
    return visible


def _folder(names: Iterable[str], digests: bytes = b"") -> Folder:
    return Folder(tuple(map(sys.intern, names)), digests)
