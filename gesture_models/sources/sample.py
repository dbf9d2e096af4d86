"""The record that every reader yields, and what a reader is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from gesture_models.sources.listing import Listing

Side = Literal["train", "val", "test"]

_SIDE_NAMES: dict[str, Side] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True, slots=True)
class Sample:
    path: str
    """Unique in its source: a file, a folder of frames, or `table#row`."""
    label: str
    """As the dataset spells it."""
    form: Literal["file", "frames", "landmarks"] = "file"
    files: tuple[str, ...] = ()
    """The frames in order, or the maps beside a file."""
    person: str = ""
    recording: str = ""
    origin: str = ""
    """Names the photo that this shows or was cut from, across sources."""
    official_side: Side | Literal[""] = ""
    box: tuple[float, ...] = ()
    """Where the gesturing hand is: x, y, width and height as fractions."""
    landmarks: tuple[float, ...] = ()
    """21 x (x, y), for a sample with no pixels. A clip has that for each frame."""
    times: tuple[float, ...] = ()
    """The seconds of each frame, where `landmarks` holds a sequence of frames."""
    missing_frames: int = 0
    problem: str = ""
    """Why the sample cannot be used, where the layout alone shows it."""


@dataclass(frozen=True)
class Layout:
    """What a user says of a self-collected source. Public datasets need none of it."""

    clips: bool = False
    pattern: str | None = None
    table: str | None = None
    aspect: float | None = None
    """The pictures' width over height, for landmarks given as fractions of them."""


@dataclass(frozen=True)
class SourceKind:
    read: Callable[[Listing, Layout], Iterator[Sample]]
    expects: str
    """The layout in a line, for the error when nothing is found."""
    clips: bool | None = False
    """None where it can hold either."""
    holds_clips: Callable[[Listing], bool] | None = None
    """Where it can hold either, a guess for a new task."""
    licence: str = "unknown"
    credit: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The dataset's labels in the default tasks' words."""
    fps: float = 12
    trackable: bool = True
    advice: str = ""


def side_named(name: str) -> Side | Literal[""]:
    return _SIDE_NAMES.get(name.strip().lower(), "")


def side_in(path: str) -> Side | Literal[""]:
    """The side that the last such word of a path names: `ann_train_val/` names two, so none."""
    for part in reversed(path.split("/")):
        sides = {side_named(word) for word in re.split(r"[^A-Za-z]+", part)} - {""}
        if sides:
            return sides.pop() if len(sides) == 1 else ""
    return ""


def origin_of(path: str) -> str:
    """A UUID as file name identifies one photo wherever it turns up, as HaGRID's crops do."""
    stem = path.rpartition("/")[2].rsplit(".", 1)[0].lower()
    return stem if _UUID.fullmatch(stem) else ""
