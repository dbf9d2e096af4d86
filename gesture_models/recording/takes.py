"""Cutting a camera's or a video's frames into stills or clips."""

from collections.abc import Iterator

import numpy as np

from gesture_models.vision.decoding import from_arrays
from gesture_models.vision.feeds import Feed
from gesture_models.vision.media import CLIP_PIXELS, SLACK_SECONDS, Media, shrink


def stills(feed: Feed, every: float) -> Iterator[Media]:
    due = -np.inf
    for frame, seconds in feed:
        if seconds >= due - SLACK_SECONDS:
            yield from_arrays(frame)
            due = seconds + every


def clips(feed: Feed, length: float) -> Iterator[Media]:
    """One after another. What is left at the end is a clip too, if it is the only one or half as long."""
    frames: list[np.ndarray] = []
    times: list[float] = []
    shortest = 0.0
    for frame, seconds in feed:
        if len(times) > 1 and seconds - times[0] >= length - SLACK_SECONDS:
            yield Media.of(frames, times)
            frames, times, shortest = [], [], length / 2
        frames.append(shrink(frame, CLIP_PIXELS))
        times.append(seconds)
    if times and times[-1] - times[0] > shortest:
        yield Media.of(frames, times)


def skip(feed: Feed, wait: float) -> None:
    """Reading on is what opens a camera, and lets its exposure settle."""
    start = None
    for _, seconds in feed:
        start = seconds if start is None else start
        if seconds - start >= wait:
            return
