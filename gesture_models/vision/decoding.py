"""Decoding pictures and clips to upright 8-bit RGB."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from gesture_models.errors import MediaError
from gesture_models.vision.filenames import by_number, is_picture

MAX_PIXELS = 120_000_000
MAX_FRAMES = 3_600
PICTURE_PIXELS = 1280
CLIP_PIXELS = 640
KEPT_FPS = 20
DEFAULT_FPS = 12.0

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF")
# FFmpeg also takes playlists, by which a few uploaded lines of text would have it read other files.
_CONTAINER = re.compile(
    rb"....(ftyp|styp|moov|moof|mdat|wide|free|skip|pnot)"  # MP4, MOV
    rb"|\x1aE\xdf\xa3|RIFF|FLV\x01|OggS|0&\xb2u|DKIF|YUV4MPEG2"  # Matroska, AVI, Flash, Ogg, WMV, IVF, Y4M
    rb"|\0\0\0?\x01|\x06\x0e\+4|(.{4})?G(.{187}|.{191})G",  # MPEG and raw H.26x, MXF, transport streams
    re.DOTALL,
)
_NOT_MEDIA = "not a picture or video that can be read"
_QUARTER_TURN_TAGS = (5, 6, 7, 8)
_ORIENTATION = 0x0112


@dataclass(frozen=True)
class Media:
    """A clip, or a picture as a clip of one frame. Large frames are shrunk and fast clips thinned."""

    frames: list[np.ndarray]
    times: np.ndarray
    original_size: tuple[int, int]

    @property
    def middle(self) -> np.ndarray:
        return self.frames[len(self.frames) // 2]

    def flipped(self) -> "Media":
        return replace(self, frames=[cv2.flip(frame, 1) for frame in self.frames])


def read_media(source: Path | bytes, fps: float = DEFAULT_FPS) -> Media:
    """A picture, video or GIF, told apart by content, or a folder of frames shot at `fps`."""
    if isinstance(source, Path) and source.is_dir():
        names = sorted((path.name for path in source.iterdir() if is_picture(path.name)), key=by_number)
        return read_frames(source, names, fps)
    name = source if isinstance(source, Path) else "the given bytes"
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            try:
                image = Image.open(file, formats=_FORMATS)
            except UnidentifiedImageError:
                return _read_video(file, name)
            # A phone's JPEG can hold a second picture, and is still a still.
            if image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False):
                return _clip(_animation_frames(image, name), image.size, name)
            picture, size = _decode(image, PICTURE_PIXELS, name)
            return Media([picture], np.zeros(1), size)
    except _DECODE_ERRORS as error:
        raise MediaError(name, _cause(error)) from error


def read_frames(folder: Path, names: Sequence[str], fps: float) -> Media:
    _check_length(len(names), folder)
    decoded = []
    kept = range(0, len(names), _stride(fps))
    for index in kept:
        try:
            with Image.open(f"{folder}/{names[index]}", formats=_FORMATS) as image:
                decoded.append(_decode(image, CLIP_PIXELS, folder))
        except _DECODE_ERRORS as error:
            raise MediaError(folder, f"frame {names[index]}: {_cause(error)}") from error
    timed = ((index / fps, frame) for index, (frame, _) in zip(kept, decoded, strict=True))
    return _clip(timed, decoded[0][1], folder)


def from_arrays(pixels: np.ndarray | Sequence[np.ndarray], fps: float = DEFAULT_FPS) -> Media:
    """One RGB (or grey) array, or several as a clip."""
    name = "the given pixels"
    is_one_picture = isinstance(pixels, np.ndarray) and pixels.ndim < 4
    frames = [np.asarray(frame) for frame in ([pixels] if is_one_picture else pixels)]
    _check_length(len(frames), name)
    for frame in frames:
        if frame.dtype != np.uint8 or frame.ndim < 2 or frame.shape[2:] not in ((), (3,)) or not frame.size:
            raise MediaError(name, f"expected uint8 of height x width x 3, got {frame.dtype} {frame.shape}")
        _check_size(frame.shape[1], frame.shape[0], name)
    frames = [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) if frame.ndim == 2 else frame for frame in frames]
    size = (frames[0].shape[1], frames[0].shape[0])
    if len(frames) == 1:
        return Media([shrink(frames[0], PICTURE_PIXELS)], np.zeros(1), size)
    kept = range(0, len(frames), _stride(fps))
    return _clip(((index / fps, frames[index]) for index in kept), size, name)


def video_frames(capture: cv2.VideoCapture, stride: int = 1) -> Iterator[tuple[float, np.ndarray]]:
    """Seconds and RGB of every `stride`th frame."""
    index = 0
    while capture.grab():
        if index % stride == 0:
            decoded, frame = capture.retrieve()
            if decoded:
                seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield seconds, cv2.cvtColor(shrink(frame, CLIP_PIXELS), cv2.COLOR_BGR2RGB)
        index += 1


def open_video(file: IO[bytes], name: object) -> cv2.VideoCapture:
    # A stream, never a path: FFmpeg reads some file names as addresses or patterns.
    file.seek(0)
    if not _CONTAINER.match(file.read(600)):
        raise MediaError(name, _NOT_MEDIA)
    file.seek(0)
    capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
    if not capture.isOpened():
        raise MediaError(name, _NOT_MEDIA)
    _check_size(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT), name)
    return capture


def shrink(frame: np.ndarray, edge: int) -> np.ndarray:
    height, width = frame.shape[:2]
    scale = edge / max(height, width)
    if scale >= 1:
        return np.ascontiguousarray(frame)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    # Area averaging is several times slower at odd ratios, and only needed from a half downwards.
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR)


_DECODE_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, Image.DecompressionBombError)


def _cause(error: Exception) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "not a picture that can be read"
    if isinstance(error, Image.DecompressionBombError):
        return f"over the limit of {MAX_PIXELS:,} pixels"
    return getattr(error, "strerror", None) or f"damaged or truncated ({error})"


def _decode(image: Image.Image, edge: int, name: object) -> tuple[np.ndarray, tuple[int, int]]:
    width, height = image.size
    _check_size(width, height, name)
    if max(width, height) >= 2 * edge:
        scale = edge / max(width, height)
        image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    image.load()
    if image.getexif().get(_ORIENTATION) in _QUARTER_TURN_TAGS:
        width, height = height, width
    ImageOps.exif_transpose(image, in_place=True)
    return shrink(_rgb(image), edge), (width, height)


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _animation_frames(image: Image.Image, name: object) -> Iterator[tuple[float, np.ndarray]]:
    _check_size(*image.size, name)
    _check_length(getattr(image, "n_frames", 1), name)
    seconds = due = 0.0
    for frame in ImageSequence.Iterator(image):
        frame.load()
        if seconds >= due - 1e-6:
            yield seconds, _rgb(frame)
            due = seconds + 1 / KEPT_FPS
        seconds += (frame.info.get("duration") or 100) / 1000


def _read_video(file: IO[bytes], name: object) -> Media:
    capture = open_video(file, name)
    try:
        stated_frames = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        _check_length(max(int(stated_frames), 1), name)
        fps = capture.get(cv2.CAP_PROP_FPS)
        size = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        # A browser's recording states no rate, or its clock's 1000.
        has_rate = 0 < fps <= 480
        media = _clip(video_frames(capture, _stride(fps) if has_rate else 1), size, name)
    finally:
        capture.release()
    if has_rate and media.times[-1] + _stride(fps) / fps < 0.8 * stated_frames / fps:
        raise MediaError(name, f"truncated: ends at {media.times[-1]:.1f} s of {stated_frames / fps:.1f} s")
    return media


def _clip(timed_frames: Iterable[tuple[float, np.ndarray]], size: tuple[int, int], name: object) -> Media:
    times: list[float] = []
    frames: list[np.ndarray] = []
    for seconds, frame in timed_frames:
        frame = shrink(frame, CLIP_PIXELS)
        if frames and frame.shape != frames[0].shape:
            frame = cv2.resize(frame, frames[0].shape[1::-1], interpolation=cv2.INTER_AREA)
        times.append(seconds if not times or seconds > times[-1] else times[-1] + 1 / DEFAULT_FPS)
        frames.append(frame)
        _check_length(len(frames), name)
    _check_length(len(frames), name)
    return Media(frames, np.array(times) - times[0], size)


def _stride(fps: float) -> int:
    return math.ceil(fps / KEPT_FPS)


def _check_size(width: float, height: float, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise MediaError(name, f"{width:.0f}x{height:.0f} is over the limit of {MAX_PIXELS:,} pixels")


def _check_length(frames: int, name: object) -> None:
    if not frames:
        raise MediaError(name, "holds no frames")
    if frames > MAX_FRAMES:
        raise MediaError(name, f"over the limit of {MAX_FRAMES:,} frames; cut it into one clip per gesture")
