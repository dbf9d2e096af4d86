"""The hardest inputs that a service met, waiting for a label: `<task>/<id>.json` beside each one's file."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.files import read_record, write_json
from gesture_models.paths import Workspace
from gesture_models.vision.encoding import suffix_for, write_media
from gesture_models.vision.media import Media

TRAFFIC_FOLDER = "data/traffic"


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
        """Of one task or of all, the hardest first. Whatever has expired is deleted."""
        found = {}
        for note in self.folder.glob("*/*.json"):
            with suppress(FileNotFoundError):
                found[note] = self._read.get(note) or _kept_at(note)
        self._read, now = found, time.time()
        self.discard(kept for kept in found.values() if kept.expires <= now)
        alive = (kept for kept in found.values() if kept.expires > now and task in (None, kept.task))
        return sorted(alive, key=lambda kept: (-kept.doubt.hardness, -kept.expires))

    def find(self, task: str, name: str) -> KeptInput | None:
        """By its id or its path."""
        return next((kept for kept in self.waiting(task) if kept.id == Path(name).stem), None)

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


def source_name(task: str) -> str:
    """Of the source that labelled inputs join, and of its folder in data/raw."""
    return f"traffic_{task}"


def _note_of(file: Path) -> Path:
    return file.with_suffix(".json")


def _kept_at(file: Path) -> KeptInput:
    try:
        note = read_record(file, _Note)
    except ValueError as error:
        raise GestureError(f"{file}: not the note of a kept input; delete it") from error
    return KeptInput(file.parent.name, file.with_suffix(note.suffix), note.doubt, note.size, note.expires)
