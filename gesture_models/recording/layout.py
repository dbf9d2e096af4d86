"""The folder that the page and `gestures record` fill: `<person>/<label>/<id>`, which `folder` reads."""

import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from gesture_models.errors import GestureError
from gesture_models.labels import composed

PATTERN = "{person}/{label}/*"
ID_PATTERN = r"[0-9]{8}-[0-9]{6}-[0-9]{6}-[0-9a-f]{4}"
MOST_CHARACTERS = 100
_MOST_FOLDER_BYTES = 255


class NotRecordedError(GestureError):
    """There is no such task or recording."""


class NoHandError(GestureError):
    """The still would teach a model nothing."""


@dataclass(frozen=True)
class Recording:
    id: str
    label: str
    person: str
    mirrored: bool


@dataclass(frozen=True)
class Advice:
    text: str
    blocks_retraining: bool


@dataclass(frozen=True)
class RecordedTask:
    name: str
    input: str
    labels: list[str]
    models: list[str]
    recordings: list[Recording]
    advice: list[Advice]


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"


def source_name(task: str, mirrored: bool) -> str:
    return f"{'mirrored' if mirrored else 'recorded'}_{task}"


def recorded_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("*/*/*") if re.fullmatch(ID_PATTERN, file.stem)]


def recording_at(file: Path, mirrored: bool) -> Recording:
    # A label stays in the form that was encoded, which is the task's. Only the file system's is undone.
    label, person = unquote(composed(file.parent.name)), composed(unquote(file.parent.parent.name))
    return Recording(file.stem, label, person, mirrored)


def checked_text(text: str, what: str) -> str:
    text = " ".join(composed(text).split())
    if not text:
        raise GestureError(f"The {what} is empty")
    # Persian words and some emoji need these two joiners.
    if not re.sub("[\u200c\u200d]", "", text).isprintable():
        raise GestureError(f"The {what} {text!r} holds a character that cannot be shown")
    if len(text) > MOST_CHARACTERS or len(folder_name(text).encode()) > _MOST_FOLDER_BYTES:
        raise GestureError(f"The {what} {text[:30]!r}... is too long")
    return text


def folder_name(text: str) -> str:
    """Any text as the name of one visible folder. Percent-encoding, so that the text can be read back."""
    return re.sub(r"^[\W_]|[^\w -]", lambda found: "%" + found[0].encode().hex("%").upper(), text)
