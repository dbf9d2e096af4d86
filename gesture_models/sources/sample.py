"""The record that every reader yields, and what a reader is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gesture_models.labels import plain
from gesture_models.sources.listing import Listing

Side = Literal["train", "val", "test"]

_SIDE_NAMES: dict[str, Side] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Roboflow names each copy of `a.jpg` as `a_jpg.rf.<hash>.jpg`, and adds to that when it exports one again.
_ROBOFLOW_COPY = re.compile(r"(?:_([a-z]{3,4}))?(?:\.rf\.[0-9a-z]+|[-_]rf[-_][0-9a-f]{32})[-_.][^/]*$", re.I)


class Span(NamedTuple):
    """A sample's part of a video, and within that what its label is about, in seconds."""

    start: float
    end: float
    labelled_start: float
    labelled_end: float


@dataclass(frozen=True, slots=True)
class Sample:
    path: str
    """Unique in its source: a file, a folder of frames, `table#row` or `video#t=start,end`."""
    label: str
    """As the dataset spells it."""
    form: Literal["file", "frames", "landmarks", "span", "moment"] = "file"
    """A moment is a span as a task of stills takes it: the frame in the middle of its labelled part."""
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
    two_handed: bool = False
    """The dataset says that the gesture takes both hands. `box` is then around both."""
    partner: tuple[float, ...] = ()
    """The other hand's `landmarks`."""
    times: tuple[float, ...] = ()
    """The seconds of each frame, where `landmarks` holds a sequence of frames."""
    span: Span | None = None
    missing_frames: int = 0
    problem: str = ""
    """Why the sample cannot be used, where the layout alone shows it."""


@dataclass(frozen=True, slots=True)
class Annotation:
    """A file that a reader read, although it is no sample."""

    path: str


@dataclass(frozen=True, slots=True)
class PassedOver:
    """A file, a folder of frames or a record that a reader leaves out for a cause of its own."""

    path: str
    cause: str


ReaderOutput = Sample | Annotation | PassedOver


@dataclass(frozen=True)
class Layout:
    """What a user says of a self-collected source. Public datasets need none of it."""

    clips: bool = False
    pattern: str | None = None
    table: str | None = None
    aspect: float | None = None
    """The pictures' width over height, for landmarks given as fractions of them."""
    label: str | None = None
    """Of every sample, where neither paths nor a table give one."""


@dataclass(frozen=True)
class SourceKind:
    read: Callable[[Listing, Layout], Iterator[ReaderOutput]]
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
    why_unused: str = "outside this kind's layout"
    """For a picture or video of which the reader says nothing."""


def side_named(name: str) -> Side | Literal[""]:
    return _SIDE_NAMES.get(name.strip().lower(), "")


def side_in(path: str) -> Side | Literal[""]:
    """The side that the last such word of a path names: `ann_train_val/` names two, so none."""
    for part in reversed(path.split("/")):
        sides = {side_named(word) for word in re.split(r"[^A-Za-z]+", part)} - {""}
        if sides:
            return sides.pop() if len(sides) == 1 else ""
    return ""


def original_path(path: str) -> str:
    """The path without what Roboflow adds to it, and so the same for each augmented copy of a photo."""
    if "rf" in path and (match := _ROBOFLOW_COPY.search(path)):
        return f"{path[: match.start()]}.{match[1] or 'jpg'}"
    return path


def is_id(origin: str) -> bool:
    """Whether an origin is a photo's id, whose digits number nothing, and not its label and name."""
    return bool(origin) and "/" not in origin


def origin_of(path: str, label: str = "", person: str = "") -> str:
    """A UUID as file name identifies one photo wherever it turns up, as HaGRID's crops do.

    So does the name that Roboflow's copies share, but only with their label: each may have had a `1.jpg`.
    """
    original = original_path(path)
    name = original.rpartition("/")[2]
    if _UUID.fullmatch(stem := name.rsplit(".", 1)[0].lower()):
        return stem
    return "" if original == path else "/".join(map(plain, (person, label, name)))
