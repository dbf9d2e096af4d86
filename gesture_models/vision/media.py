"""A picture or clip whose frames are decoded only when they are asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

PICTURE_PIXELS = 1280
CLIP_PIXELS = 640
KEPT_FPS = 20
DEFAULT_FPS = 12.0
# A clip this small is decoded once, however many readers it has. A larger one is decoded for each.
KEPT_BYTES = 48 << 20
# Containers round their times, and a frame that is due must not be passed over for that.
SLACK_SECONDS = 1.5e-3

Size = tuple[int, int]


class Shot(NamedTuple):
    """A frame that has not been turned into pixels yet."""

    seconds: float
    decode: Callable[[int], tuple[np.ndarray, Size]]
    """Upright 8-bit RGB of at most this edge, and the size at which a player shows it."""


class Media:
    """A clip, or a picture as a clip of one frame. Large frames are shrunk and fast clips thinned."""

    def __init__(
        self, shots: Callable[[], Iterable[Shot]], seconds: float, memory: int = 0, mirrored: bool = False
    ) -> None:
        self.shots = shots
        """Every frame, from the start."""
        self.seconds = seconds
        """From the first frame to the last."""
        self.memory = memory
        """The bytes that decoding it takes."""
        self._mirrored = mirrored
        self._sizes: tuple[Size, Size] | None = None
        self._kept: list[tuple[np.ndarray, float]] | None = None
        self._middle: np.ndarray | None = None

    @classmethod
    def of(cls, frames: Sequence[np.ndarray], times: Sequence[float] = (0,)) -> "Media":
        shots = [
            Shot(seconds - times[0], partial(_in_memory, frame))
            for frame, seconds in zip(frames, times, strict=True)
        ]
        return cls(lambda: shots, shots[-1].seconds)

    @property
    def is_clip(self) -> bool:
        return self.seconds > 0

    @property
    def original_size(self) -> Size:
        return self._measured()[0]

    @property
    def size(self) -> Size:
        """The width and height of the frames that it gives."""
        return self._measured()[1]

    @property
    def middle(self) -> np.ndarray:
        if self._middle is None:
            self._middle = next(self.at([self.seconds / 2]))
        return self._middle

    def flipped(self) -> "Media":
        return Media(self.shots, self.seconds, self.memory, not self._mirrored)

    def __iter__(self) -> Iterator[tuple[np.ndarray, float]]:
        """Each frame and its time."""
        return iter(self._kept) if self._kept is not None else self._played(sharp=False)

    def as_a_stream(self) -> Iterator[tuple[np.ndarray, float]]:
        """The frames as large as a stream takes them, which is what the tracker must see."""
        is_at_hand = self._kept is not None and max(self.original_size) <= CLIP_PIXELS
        return iter(self) if is_at_hand else self._played(sharp=True)

    def at(self, moments: Iterable[float]) -> Iterator[np.ndarray]:
        """The nearest frame to each of some rising times."""
        frames = self._frames()
        (seconds, pixels), following, frame = next(frames), next(frames, None), None
        for moment in moments:
            while following and following[0] - moment <= moment - seconds + SLACK_SECONDS:
                (seconds, pixels), following, frame = following, next(frames, None), None
            frame = pixels() if frame is None else frame
            yield frame

    def _played(self, sharp: bool) -> Iterator[tuple[np.ndarray, float]]:
        kept: list[tuple[np.ndarray, float]] | None = None if self._kept else []
        is_large = False
        for shot in thinned(self.shots(), KEPT_FPS):
            if kept is not None or not is_large:
                frame = self._pixels(shot)
                is_large = sharp and max(self.original_size) > CLIP_PIXELS
            if kept is not None:
                kept.append((frame, shot.seconds))
                kept = kept if len(kept) * frame.nbytes <= KEPT_BYTES else None
            if is_large:
                large, _ = shot.decode(PICTURE_PIXELS)
                frame = cv2.flip(large, 1) if self._mirrored else large
            yield frame, shot.seconds
        self._kept = self._kept or kept

    def _frames(self) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
        if self._kept is not None:
            yield from ((seconds, partial(np.asarray, frame)) for frame, seconds in self._kept)
            return
        for shot in thinned(self.shots(), KEPT_FPS):
            if self._sizes is None:
                # The first frame sets the size of all.
                first = self._pixels(shot)
                self._kept = None if self.is_clip else [(first, 0.0)]
                yield shot.seconds, partial(np.asarray, first)
            else:
                yield shot.seconds, partial(self._pixels, shot)

    def _pixels(self, shot: Shot) -> np.ndarray:
        frame, original_size = shot.decode(CLIP_PIXELS if self.is_clip else PICTURE_PIXELS)
        self._sizes = self._sizes or (original_size, (frame.shape[1], frame.shape[0]))
        if frame.shape[1::-1] != self._sizes[1]:
            frame = cv2.resize(frame, self._sizes[1], interpolation=cv2.INTER_AREA)
        return cv2.flip(frame, 1) if self._mirrored else frame

    def _measured(self) -> tuple[Size, Size]:
        if self._sizes is None:
            next(self._frames())
        assert self._sizes
        return self._sizes


def thinned(shots: Iterable[Shot], most_a_second: float) -> Iterator[Shot]:
    due = -np.inf
    for shot in shots:
        if shot.seconds >= due - SLACK_SECONDS:
            due = shot.seconds + 1 / most_a_second
            yield shot


def fitted(size: Size, edge: int) -> Size:
    scale = min(edge / max(size), 1)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrink(frame: np.ndarray, edge: int) -> np.ndarray:
    longest = max(frame.shape[:2])
    if longest <= edge:
        return np.ascontiguousarray(frame)
    # Area averaging is several times slower at odd ratios, and only needed from a half downwards.
    way = cv2.INTER_AREA if longest >= 2 * edge else cv2.INTER_LINEAR
    return cv2.resize(frame, fitted((frame.shape[1], frame.shape[0]), edge), interpolation=way)


class Turn(NamedTuple):
    """How stored pixels are put upright, in this order."""

    transposed: bool = False
    left_to_right: bool = False
    top_to_bottom: bool = False

    def upright(self, frame: np.ndarray, size: Size) -> tuple[np.ndarray, Size]:
        if self.transposed:
            frame, size = cv2.transpose(frame), (size[1], size[0])
        if self.left_to_right or self.top_to_bottom:
            frame = cv2.flip(
                frame, -1 if self.left_to_right and self.top_to_bottom else int(self.left_to_right)
            )
        return np.ascontiguousarray(frame), size


def _in_memory(frame: np.ndarray, edge: int) -> tuple[np.ndarray, Size]:
    small = shrink(frame, edge)
    return cv2.cvtColor(small, cv2.COLOR_GRAY2RGB) if small.ndim == 2 else small, frame.shape[1::-1]
