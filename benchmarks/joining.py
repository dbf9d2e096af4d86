"""Long streams joined from labelled clips and idle stretches, and the scoring of their events."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from gesture_models.labels import NONE
from gesture_models.runtime.events.stream import Event, Stream
from gesture_models.vision.media import Media

GRACE_SECONDS = 1


@dataclass(frozen=True)
class Joining:
    idle: str
    """`frozen` holds each clip's first and last frame. `blank` cuts to a grey picture between clips."""
    idle_seconds: tuple[float, float]
    fps: float
    size: tuple[int, int] | None = None
    """Clips are letterboxed to this, or else to the first one's size."""
    grain: float = 0


@dataclass
class Tally:
    gestures: list[tuple[str, float, float]] = field(default_factory=list)
    """Each clip's label, start and end."""
    events: list[Event] = field(default_factory=list)
    seconds: float = 0

    def matches(self) -> dict[int, Event]:
        """For each gesture that fired, its first right event."""
        found: dict[int, Event] = {}
        for event in self.events:
            for index, (label, start, end) in enumerate(self.gestures):
                if index not in found and label == event.label and start <= event.time <= end + GRACE_SECONDS:
                    found[index] = event
                    break
        return found

    def figures(self) -> dict[str, float]:
        found = self.matches()
        wanted, false = sum(label != NONE for label, _, _ in self.gestures), len(self.events) - len(found)
        delays = [event.time - self.gestures[index][2] for index, event in found.items()]
        return {
            "gestures": wanted,
            "right": len(found),
            "false": false,
            "f1": 2 * len(found) / max(wanted + len(self.events), 1),
            "false_a_minute": 60 * false / self.seconds,
            "delay": float(np.median(delays)) if delays else np.nan,
        }


def play(stream: Stream, clips: Iterable[tuple[str, Media]], joining: Joining) -> Tally:
    tally, rng, count = Tally(), np.random.default_rng(0), 0
    for label, clip in clips:
        if not count:
            joining = replace(joining, size=joining.size or clip.middle.shape[1::-1])
            grains = np.random.default_rng(1).normal(0, joining.grain, (7, *joining.size[::-1], 3))
            grains = grains.round().astype(np.int16)
        idle = round(rng.uniform(*joining.idle_seconds) * joining.fps / 2)
        frames = list(_at_rate(clip, joining))
        blank = np.full_like(frames[0], 110)
        before, after = (frames[0], frames[-1]) if joining.idle == "frozen" else (blank, blank)
        start = (count + idle) / joining.fps
        tally.gestures.append((label, start, start + len(frames) / joining.fps))
        for frame in [before] * idle + frames + [after] * idle:
            noisy = cv2.add(frame, grains[count % 7], dtype=cv2.CV_8U) if joining.grain else frame
            tally.events += stream.push(noisy, count / joining.fps).events
            count += 1
    tally.events += stream.finish()
    tally.seconds = count / joining.fps
    return tally


def _at_rate(clip: Media, joining: Joining) -> Iterator[np.ndarray]:
    for frame in clip.at(np.arange(0, clip.seconds + 1 / joining.fps, 1 / joining.fps)):
        yield letterboxed(frame, joining.size)


def letterboxed(frame: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    scale = min(size[0] / frame.shape[1], size[1] / frame.shape[0])
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    rows, columns = size[1] - small.shape[0], size[0] - small.shape[1]
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    return cv2.copyMakeBorder(small, *margins, cv2.BORDER_CONSTANT)
