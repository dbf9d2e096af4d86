"""A manifest's rows as things that can be opened."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gesture_models.errors import MediaError
from gesture_models.files import file_digest, joined_digest, value_digest
from gesture_models.vision.decoding import read_frames, read_media
from gesture_models.vision.media import Media

if TYPE_CHECKING:
    import pandas as pd

DECODER_VERSION = 2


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

    @property
    def file(self) -> Path:
        return self.root / self.path

    @cached_property
    def key(self) -> str:
        return value_digest(DECODER_VERSION, self.digest, self.fps, self.mirrored)

    def decode(self) -> Media:
        if self.form == "frames":
            return read_frames(self.file, self.files.split("/"), self.fps)
        return read_media(self.file)

    def verify(self) -> None:
        """The cache is keyed by content, so nothing goes in from a file that no longer has that content."""
        names = self.files.split("/") if self.files else []
        folder = self.file if self.form == "frames" else self.file.parent
        try:
            own = [] if self.form == "frames" else [file_digest(self.file)]
            digest = joined_digest(own + [file_digest(f"{folder}/{name}") for name in names])
        except OSError as error:
            raise MediaError(self.file, str(error.strerror)) from error
        if digest != self.digest:
            raise MediaError(self.file, "changed since it was listed")


def items_of(rows: "pd.DataFrame", roots: Mapping[str, Path]) -> list[Item]:
    columns = (
        rows[name].tolist() for name in ("source", "path", "form", "files", "digest", "fps", "mirrored")
    )
    return [
        Item(roots[source], path, form, files, digest, fps, mirrored, tuple(map(float, box)))
        for source, path, form, files, digest, fps, mirrored, box in zip(*columns, rows["box"], strict=True)
    ]
