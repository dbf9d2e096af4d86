"""Cameras and video files as iterators of an RGB frame and its time in seconds."""

import math
import os
import re
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.vision.decoding import shots_of
from gesture_models.vision.limits import MAX_EDGE
from gesture_models.vision.media import Shot

Frame = TypeVar("Frame")
Feed = Generator[tuple[np.ndarray, float], None, None]

_SILENT_CAMERA_SECONDS = 10


def video_feed(path: str | os.PathLike[str]) -> Feed:
    """Every frame of a video, animation or folder of frames of any length, with its own timestamps."""
    refuse_address(os.fspath(path), "a video file")
    yield from _decoded(shots_of(Path(path)))


def camera_feed(camera: int | str) -> Feed:
    """A camera's newest frame each time, timed from when it opened. A slow consumer misses the rest.

    `camera` is its number, or an RTSP or HTTP address, which is connected to again whenever it is lost.
    """
    return _local_feed(int(camera)) if _is_number(camera) else _network_feed(str(camera))


def camera_name(camera: int | str) -> str:
    """Safe to show: of an address, only the scheme and the host."""
    if _is_number(camera):
        return str(camera)
    from gesture_models.vision.network_cameras import Address

    return Address.parse(str(camera)).name


def refuse_address(text: str, wanted: str) -> None:
    """Before an error could quote it, password and all."""
    if re.match(r"\s*(rtsps?|https?):[/\\]", text, re.IGNORECASE):
        raise GestureError(f"An address was given for {wanted}. To read it, give it as the camera.")


def _is_number(camera: int | str) -> bool:
    return bool(re.fullmatch("[0-9]{1,4}", str(camera)))


def _decoded(shots: Iterable[Shot]) -> Feed:
    for shot in shots:
        yield shot.decode(MAX_EDGE)[0], shot.seconds


def _network_feed(text: str) -> Feed:
    # FFmpeg takes a while to load.
    from gesture_models.vision.network_cameras import Address, network_shots

    address, stopped = Address.parse(text), threading.Event()
    with closing(newest_frames(network_shots(address, stopped), address.name, math.inf)) as shots:
        try:
            yield from _decoded(shots)
        finally:
            stopped.set()


def _local_feed(index: int) -> Feed:
    with native_noise_hidden():
        capture = cv2.VideoCapture(index)
    if not capture.isOpened():
        raise GestureError(
            f"Cannot open camera {index}. Check that it is plugged in, allowed, and not used by another app."
        )
    yield from newest_frames(_live_frames(capture), f"Camera {index}")
    raise GestureError(f"Camera {index} stopped giving frames. Was it unplugged?")


def _live_frames(capture: cv2.VideoCapture) -> Feed:
    start = time.monotonic()
    try:
        while (frame := capture.read()[1]) is not None:
            yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), time.monotonic() - start
    finally:
        capture.release()


def newest_frames(
    feed: Generator[Frame, None, None], name: str, patience: float = _SILENT_CAMERA_SECONDS
) -> Generator[Frame, None, None]:
    """Drains a feed on a thread, so that frames never queue up behind a slow consumer."""
    newest: deque[Frame] = deque(maxlen=1)
    news, is_over = threading.Condition(), threading.Event()
    failures: list[Exception] = []

    def drain() -> None:
        try:
            for timed_frame in feed:
                with news:
                    newest.append(timed_frame)
                    news.notify()
                if is_over.is_set():
                    break
        except Exception as error:  # Raised again in the consumer's thread.
            failures.append(error)
        finally:
            feed.close()
            with news:
                is_over.set()
                news.notify()

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        while True:
            with news:
                deadline = time.monotonic() + patience
                # A second at a time, since on Windows Ctrl+C does not end a wait.
                while not news.wait_for(lambda: newest or is_over.is_set(), 1):
                    if time.monotonic() > deadline:
                        raise GestureError(f"{name} gave no frame for {patience} s")
                if not newest:
                    break
                timed_frame = newest.pop()
            yield timed_frame
    finally:
        is_over.set()
        thread.join(1)
    if failures:
        raise failures[0]
