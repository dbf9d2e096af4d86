"""A manifest's rows as things that can be opened."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from gesture_models.errors import MediaError
from gesture_models.files import file_digest, joined_digest, value_digest
from gesture_models.sources.sample import Span
from gesture_models.sources.timed.spans import video_of
from gesture_models.vision.decoding import read_frames, read_media, read_span
from gesture_models.vision.media import Media

if TYPE_CHECKING:
    import pandas as pd

DECODER_VERSION = 2
TIMED_FORMS = ("span", "moment")


@dataclass(frozen=True)
class Item:
    root: Path
    path: str
    form: str
    files: str
    """Names joined by slashes, which no name can hold."""
    digest: str
    fps: float
    mirrored: bool
    box: tuple[float, ...]
    span: Span | None = None
    video: str = ""
    """The digest of the file that the span is in."""

    @property
    def file(self) -> Path:
        return self.root / (video_of(self.path) if self.span else self.path)

    @cached_property
    def key(self) -> str:
        return value_digest(DECODER_VERSION, self.digest, self.fps, self.mirrored)

    def spanning(self, start: float, end: float) -> "Item":
        """Another part of the same video, as a clip."""
        span = Span(start, end, start, end)
        return replace(self, form="span", span=span, digest=value_digest(self.video, span))

    def decode(self) -> Media:
        if self.span:
            middle = (self.span.labelled_start + self.span.labelled_end) / 2
            start, end = (middle, middle) if self.form == "moment" else (self.span.start, self.span.end)
            return read_span(self.file, start, end)
        if self.form == "frames":
            return read_frames(self.file, self.files.split("/"), self.fps)
        return read_media(self.file)

    def verify(self) -> None:
        """The cache is keyed by content, so nothing goes in from a file that no longer has that content."""
        names = self.files.split("/") if self.files else []
        folder = self.file if self.form == "frames" else self.file.parent
        if self.span and not self.video:
            # A trial of a span, for which a long video is not worth hashing.
            return
        try:
            own = [] if self.form == "frames" else [(_video_digest if self.span else file_digest)(self.file)]
            digest = joined_digest(own + [file_digest(f"{folder}/{name}") for name in names])
        except OSError as error:
            raise MediaError(self.file, str(error.strerror)) from error
        if digest != (self.video or self.digest):
            raise MediaError(self.file, "changed since it was listed")


def items_of(rows: "pd.DataFrame", roots: Mapping[str, Path]) -> list[Item]:
    columns = (
        rows[name].tolist() for name in ("source", "path", "form", "files", "digest", "fps", "mirrored")
    )
    items = [
        Item(roots[source], path, form, files, digest, fps, mirrored, tuple(map(float, box)))
        for source, path, form, files, digest, fps, mirrored, box in zip(*columns, rows["box"], strict=True)
    ]
    for at, item in enumerate(items):
        if item.form in TIMED_FORMS:
            items[at] = replace(
                item, span=Span(*map(float, rows["span"].iat[at])), video=rows["video"].iat[at]
            )
    return items


def _video_digest(file: Path) -> bytes:
    """Hashed once for all its spans, and again only if the file changes."""
    stat = file.stat()
    return _stamped_digest(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


@lru_cache(1024)
def _stamped_digest(file: Path, *stamp: int) -> bytes:
    return file_digest(file)
