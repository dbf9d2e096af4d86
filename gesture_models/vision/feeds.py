"""Cameras and video files as iterators of an RGB frame and its time in seconds."""

import os
import threading
import time
from collections import deque
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from gesture_models.console import native_noise_hidden
from gesture_models.errors import GestureError
from gesture_models.vision.decoding import shots_of
from gesture_models.vision.limits import MAX_EDGE

Feed = Generator[tuple[np.ndarray, float], None, None]

_SILENT_CAMERA_SECONDS = 10


def video_feed(path: str | os.PathLike[str]) -> Feed:
    """Every frame of a video, animation or folder of frames of any length, with its own timestamps."""
    for shot in shots_of(Path(path)):
        yield shot.decode(MAX_EDGE)[0], shot.seconds


def camera_feed(index: int) -> Feed:
    """A camera's newest frame each time, timed from when it opened. A slow consumer misses the rest."""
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


def newest_frames(feed: Feed, name: str) -> Feed:
    """Drains a feed on a thread, so that frames never queue up behind a slow consumer."""
    newest: deque[tuple[np.ndarray, float]] = deque(maxlen=1)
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
                if not news.wait_for(lambda: newest or is_over.is_set(), _SILENT_CAMERA_SECONDS):
                    raise GestureError(f"{name} gave no frame for {_SILENT_CAMERA_SECONDS} s")
                if not newest:
                    break
                timed_frame = newest.pop()
            yield timed_frame
    finally:
        is_over.set()
        thread.join(1)
    if failures:
        raise failures[0]
