"""Encoding RGB frames as pictures and clips."""

import io
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.vision.media import Media, shrink

SAMPLE_QUALITY = 95


def jpeg(pixels: np.ndarray, quality: int) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=quality)
    return content.getvalue()


def write_video(path: Path, frames: Iterable[np.ndarray], rate: float) -> None:
    rest = iter(frames)
    first = next(rest)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, first.shape[1::-1])
    if not writer.isOpened():
        raise GestureError(f"{path}: cannot write an MPEG-4 video here")
    for frame in chain([first], rest):
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()


def suffix_for(media: Media) -> str:
    return ".mp4" if media.is_clip else ".jpg"


def write_media(file: Path, media: Media) -> None:
    """As a sample to train on: its frames alone, without any metadata."""
    if not media.is_clip:
        write_atomically(file, jpeg(media.middle, SAMPLE_QUALITY))
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    # Hidden from `scan` until it is whole.
    partial = file.with_name(f".{file.name}")
    try:
        # At an even rate, so a frame that came late is shown for longer.
        moments = np.linspace(0, media.seconds, sum(1 for _ in media))
        write_video(partial, media.at(moments), round(1 / moments[1], 2))
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def webp_preview(media: Media, edge: int) -> bytes:
    """Small, and animated for a clip. Browsers cannot play the MPEG-4 that OpenCV writes."""
    first, *rest = (Image.fromarray(shrink(frame, edge)) for frame, _ in media)
    content = io.BytesIO()
    milliseconds = round(1000 * media.seconds / max(len(rest), 1))
    first.save(content, "WEBP", save_all=bool(rest), append_images=rest, duration=milliseconds, method=0)
    return content.getvalue()
