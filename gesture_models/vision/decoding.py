"""Opening whatever holds a picture or clip. Formats are told apart by content, never by name."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
from PIL import Image, UnidentifiedImageError

from gesture_models.errors import MediaError
from gesture_models.vision.filenames import by_number, is_picture
from gesture_models.vision.limits import MAX_PIXELS, check_length, checked_memory
from gesture_models.vision.media import DEFAULT_FPS, KEPT_BYTES, SLACK_SECONDS, Media, Shot, Size
from gesture_models.vision.pictures import decode_picture, is_animation, open_picture, picture_memory

if TYPE_CHECKING:
    from gesture_models.vision.videos import Video

Source = Path | IO[bytes]

_DECODE_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, RuntimeError)


def read_media(source: Source | bytes, fps: float = DEFAULT_FPS) -> Media:
    """A picture, video or animation, or a folder of frames shot at `fps`. No pixels are decoded yet."""
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    if isinstance(source, Path) and source.is_dir():
        return read_frames(source, _frame_names(source), fps)
    shots = partial(shots_of, source)
    with _opened(source) as (file, name):
        if image := _still(file):
            return Media(shots, 0, picture_memory(image, name))
        with _open_video(file, name) as video:
            return Media(shots, video.seconds(), video.memory)


def shots_of(source: Source, fps: float = DEFAULT_FPS) -> Iterator[Shot]:
    """Every frame of whatever `read_media` reads, however long."""
    if isinstance(source, Path) and source.is_dir():
        yield from _frames(source, _frame_names(source), fps)
        return
    with _opened(source) as (file, name):
        if not _still(file):
            with _open_video(file, name) as video:
                yield from video.shots()
            return
    yield Shot(0, partial(_picture, partial(_opened, source)))


def video_seconds(path: Path) -> float:
    """How long a video plays. It may be of any length."""
    origin = _origin(path)
    with _opened(path) as (file, name), _open_video(file, name) as video:
        return video.length(origin)


def read_span(path: Path, start: float, end: float) -> Media:
    """The frames from `start` until just before `end`, found by seeking. With no length, one picture."""
    return Media(partial(_span_shots, path, start, end), end - start)


def is_animated_file(path: Path) -> bool:
    """By its header. One that cannot be read is not."""
    try:
        with _opened(path) as (file, _):
            return is_animation(open_picture(file))
    except MediaError:
        return False


def read_frames(folder: Path, names: Sequence[str], fps: float) -> Media:
    check_length(len(names), (1, 1), folder)
    with _frame(folder, names[0]) as (file, _):
        first = open_picture(file)
        check_length(len(names), first.size, folder)
        memory = picture_memory(first, folder) + KEPT_BYTES
    return Media(partial(_frames, folder, names, fps), (len(names) - 1) / fps, memory)


def from_arrays(pixels: np.ndarray | Sequence[np.ndarray], fps: float = DEFAULT_FPS) -> Media:
    """One RGB (or grey) array, or several as a clip."""
    name = "the given pixels"
    is_one_picture = isinstance(pixels, np.ndarray) and pixels.ndim < 4
    frames = [np.asarray(frame) for frame in ([pixels] if is_one_picture else pixels)]
    check_length(len(frames), (1, 1), name)
    for frame in frames:
        if frame.dtype != np.uint8 or frame.ndim < 2 or frame.shape[2:] not in ((), (3,)) or not frame.size:
            raise MediaError(name, f"expected uint8 of height x width x 3, got {frame.dtype} {frame.shape}")
        checked_memory((frame.shape[1], frame.shape[0]), 1, name)
    return Media.of(frames, [index / fps for index in range(len(frames))])


def _origin(path: Path) -> int:
    with _opened(path) as (file, name), _open_video(file, name) as video:
        return video.origin()


def _span_shots(path: Path, start: float, end: float) -> Iterator[Shot]:
    """A span in which no frame starts has the one that is on the screen."""
    origin, first, shown = _origin(path), None, None
    with _opened(path) as (file, name), _open_video(file, name) as video:
        for shot in video.shots(start, origin):
            if shown and shot.seconds >= end - SLACK_SECONDS:
                break
            shown = shot
            if shot.seconds >= start - SLACK_SECONDS:
                first = shot.seconds if first is None else first
                yield shot._replace(seconds=shot.seconds - first)
        if shown and first is None:
            yield shown._replace(seconds=0)


def _still(file: IO[bytes]) -> Image.Image | None:
    try:
        image = open_picture(file)
    except UnidentifiedImageError:
        return None
    return None if is_animation(image) else image


def _open_video(file: IO[bytes], name: object) -> "AbstractContextManager[Video]":
    # FFmpeg takes a while to load, and most files are stills.
    from gesture_models.vision.videos import open_video

    return open_video(file, name)


def _picture(
    opened: Callable[[], AbstractContextManager[tuple[IO[bytes], object]]], edge: int
) -> tuple[np.ndarray, Size]:
    with opened() as (file, name):
        image = open_picture(file)
        picture_memory(image, name)
        return decode_picture(image, edge)


def _frame_names(folder: Path) -> list[str]:
    if names := sorted((path.name for path in folder.iterdir() if is_picture(path.name)), key=by_number):
        return names
    raise MediaError(folder, "holds no frames")


def _frames(folder: Path, names: Sequence[str], fps: float) -> Iterator[Shot]:
    for index, name in enumerate(names):
        yield Shot(index / fps, partial(_picture, partial(_frame, folder, name)))


@contextmanager
def _frame(folder: Path, name: str) -> Iterator[tuple[IO[bytes], object]]:
    with _explained(folder, f"frame {name}: "), open(f"{folder}/{name}", "rb") as file:
        yield file, folder


@contextmanager
def _opened(source: Source) -> Iterator[tuple[IO[bytes], object]]:
    name = source if isinstance(source, Path) else "the given bytes"
    with _explained(name), source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        yield file, name


@contextmanager
def _explained(name: object, part: str = "") -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise MediaError(name, f"{part}not a picture that can be read") from error
    except Image.DecompressionBombError as error:
        raise MediaError(name, f"{part}over the limit of {MAX_PIXELS / 1e6:.0f} megapixels") from error
    except _DECODE_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"damaged or truncated ({error})"
        raise MediaError(name, part + cause) from error
