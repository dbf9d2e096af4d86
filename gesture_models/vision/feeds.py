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
from gesture_models.errors import GestureError, MediaError
from gesture_models.vision.decoding import DEFAULT_FPS, open_video

Feed = Generator[tuple[np.ndarray, float], None, None]

_SILENT_CAMERA_SECONDS = 10


def video_feed(path: str | os.PathLike[str]) -> Feed:
    """Every frame of a video or GIF of any length, with the file's own timestamps."""
    try:
        with Path(path).open("rb") as file:
            capture = open_video(file, path)
            try:
                yield from _timed_frames(capture, path)
            finally:
                capture.release()
    except OSError as error:
        raise MediaError(path, error.strerror or str(error)) from error


def _timed_frames(capture: cv2.VideoCapture, name: object) -> Feed:
    fps, stated_frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
    # A browser's recording states no rate, or its clock's 1000.
    has_rate = 0 < fps <= 480
    interval = 1 / (fps if has_rate else DEFAULT_FPS)
    seconds = None
    while (frame := capture.read()[1]) is not None:
        stated = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        seconds = stated if seconds is None or stated > seconds else seconds + interval
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), seconds
    if seconds is None:
        raise MediaError(name, "holds no frames")
    if has_rate and seconds + interval < 0.8 * stated_frames * interval:
        raise MediaError(name, f"truncated: ends at {seconds:.1f} s of {stated_frames * interval:.1f} s")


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
