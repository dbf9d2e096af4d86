"""The hardest inputs that a service met, waiting for a label: `<task>/<id>.json` beside each one's file."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import read_record, write_json
from gesture_models.paths import Workspace
from gesture_models.sources.traffic import source_name
from gesture_models.vision.encoding import suffix_for, write_media
from gesture_models.vision.media import Media

TRAFFIC_FOLDER = "data/traffic"

_OWN_FILE = re.compile(r"\.?[0-9a-f]{32}\.(jpg|mp4|partial)")
_WRITING_SECONDS = 600


@dataclass(frozen=True)
class Doubt:
    """Why an input is worth a label."""

    suggested: str
    """The label with the highest score, even if that was too low to be the answer."""
    score: float
    hardness: float
    """From 0 for a sure answer to 1 for a toss-up, and 1 more if the challenger disagreed."""
    challenger: str | None = None
    """Its label, if that was another."""
    version: str | None = None


@dataclass(frozen=True)
class _Note:
    doubt: Doubt
    suffix: str
    size: int
    expires: float


@dataclass(frozen=True)
class KeptInput:
    task: str
    path: Path
    """Unmirrored, and without the upload's metadata."""
    doubt: Doubt
    size: int
    expires: float
    """In seconds since 1970. Each input carries its own, so that it holds after the service has stopped."""

    @property
    def id(self) -> str:
        return self.path.stem


class KeptInputs:
    """Safe between processes: a note is written after its file, is deleted before it, and never changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[Path, KeptInput] = {}

    @classmethod
    def of(cls, workspace: Workspace) -> "KeptInputs":
        return cls(workspace.home / TRAFFIC_FOLDER)

    def waiting(self, task: str | None = None) -> list[KeptInput]:
        """Of one task or of all. Whatever has expired is deleted.

        The suggested labels take turns, each with its hardest first, so that no one pose crowds out the rest.
        """
        found = {}
        for note in self.folder.glob("*/*.json"):
            with suppress(FileNotFoundError):
                found[note] = self._read.get(note) or _kept_at(note)
        self._read, now = found, time.time()
        self.discard(kept for kept in found.values() if kept.expires <= now)
        alive = (kept for kept in found.values() if kept.expires > now and task in (None, kept.task))
        turns: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
        hardest = sorted(alive, key=lambda kept: (-kept.doubt.hardness, -kept.expires))
        return sorted(hardest, key=lambda kept: next(turns[kept.task, kept.doubt.suggested]))

    def find(self, task: str, name: str) -> KeptInput | None:
        """By its id or its path."""
        return next((kept for kept in self.waiting(task) if kept.id == Path(name).stem), None)

    def knows(self, task: str, name: str, sources: Path | None) -> bool:
        """Whether it waits already, or has been labelled and lies in the folder of `sources`."""
        labelled = (sources / source_name(task)).glob(f"*/{name}.*") if sources else ()
        return (self.folder / task / f"{name}.json").exists() or any(labelled)

    def keep(self, task: str, name: str, media: Media, doubt: Doubt, seconds: float) -> KeptInput:
        file = self.folder / task / f"{name}{suffix_for(media)}"
        write_media(file, media)
        write_json(
            note := _note_of(file), _Note(doubt, file.suffix, file.stat().st_size, time.time() + seconds)
        )
        return _kept_at(note)

    def discard(self, inputs: Iterable[KeptInput]) -> None:
        for kept in inputs:
            _note_of(kept.path).unlink(missing_ok=True)
            kept.path.unlink(missing_ok=True)

    def trim(self, most_bytes: float) -> None:
        """Keeps those that fit, from the head of the queue."""
        for kept in self.waiting():
            if kept.size <= most_bytes:
                most_bytes -= kept.size
            else:
                self.discard([kept])

    def sweep(self) -> None:
        """Deletes the files that a kill left without a note, and that would so never expire."""
        for file in self.folder.glob("*/*"):
            with suppress(FileNotFoundError):
                is_left = _OWN_FILE.fullmatch(file.name) and not _note_of(file).exists()
                if is_left and file.stat().st_mtime < time.time() - _WRITING_SECONDS:
                    file.unlink()


def _note_of(file: Path) -> Path:
    return file.with_suffix(".json")


def _kept_at(file: Path) -> KeptInput:
    try:
        note = read_record(file, _Note)
    except ValueError as error:
        raise GestureError(f"{file}: not the note of a kept input; delete it") from error
    return KeptInput(file.parent.name, file.with_suffix(note.suffix), note.doubt, note.size, note.expires)
