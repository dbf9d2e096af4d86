"""Cutting a video into samples that follow one another with no gap, and naming them."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gesture_models.labels import NONE
from gesture_models.sources.sample import Span

LEAD_IN_SECONDS, LEAD_OUT_SECONDS = 0.5, 0.25
# `none` is cut by the video's clock, so that a new row changes only the samples beside it.
PIECE_SECONDS = 6
SHORTEST_NONE_SECONDS = 0.5

_NAMED = re.compile(r"(.*)#t=([0-9]+(?:\.[0-9]+)?),([0-9]+(?:\.[0-9]+)?)", re.DOTALL)

Gesture = tuple[float, float, str]


def tiled(gestures: Sequence[Gesture], length: float) -> Iterator[tuple[Span, str]]:
    """The gestures are in order and apart. A gap too short to be a sample goes to its neighbours."""
    edges = [0.0, *(time for start, end, _ in gestures for time in (start, end)), length]
    gaps = [
        _without_margins(start, end, LEAD_OUT_SECONDS * (at > 0), LEAD_IN_SECONDS * (at < len(gestures)))
        for at, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True))
    ]
    yield from _pieces(*gaps[0])
    for (start, end, label), (before, after) in zip(gestures, pairwise(gaps), strict=True):
        yield Span(before[1], after[0], start, end), label
        yield from _pieces(*after)


def span_path(video: str, span: Span) -> str:
    """A media fragment, as browsers take it."""
    start, end = (f"{time:.3f}".rstrip("0").rstrip(".") for time in (span.start, span.end))
    return f"{video}#t={start},{end}"


def named_span(path: str) -> tuple[str, float, float] | None:
    """The video, start and end that a sample's path names."""
    match = _NAMED.fullmatch(path)
    return (match[1], float(match[2]), float(match[3])) if match else None


def video_of(path: str) -> str:
    return named[0] if (named := named_span(path)) else path


def _without_margins(start: float, end: float, first: float, last: float) -> tuple[float, float]:
    if first + last and end - start < first + last + SHORTEST_NONE_SECONDS:
        border = round(start + (end - start) * first / (first + last), 3)
        return border, border
    return round(start + first, 3), round(end - last, 3)


def _pieces(start: float, end: float) -> Iterator[tuple[Span, str]]:
    ticks = range(0, math.ceil(end), PIECE_SECONDS)[int(start // PIECE_SECONDS) :]
    cuts = [float(tick) for tick in ticks if min(tick - start, end - tick) >= SHORTEST_NONE_SECONDS]
    for first, last in pairwise([start, *cuts, end]):
        if last > first:
            yield Span(first, last, first, last), NONE
