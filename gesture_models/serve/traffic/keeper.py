"""Which inputs are kept for a label. Nothing is, unless the operator asks."""

import time
from pathlib import Path

import numpy as np

from gesture_models.files import joined_digest
from gesture_models.recording.kept import Doubt, KeptInputs
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.events.readers import USUAL_DOUBT
from gesture_models.serve.traffic.answered import Answered
from gesture_models.vision.media import Media

LONGEST_CLIP_SECONDS = 15
# A pose that is held before a camera would otherwise be kept over and over.
SECONDS_BETWEEN_LIKE_FRAMES = 10
DAY_SECONDS = 24 * 3600


class Keeper:
    def __init__(self, store: KeptInputs, megabytes: float, days: float, labelled: Path | None) -> None:
        """`labelled` is the folder of the sources that inputs join, if that is on this machine."""
        self.store = store
        self._most_bytes = megabytes * (1 << 20)
        self._seconds = days * DAY_SECONDS
        self._labelled = labelled
        self._last_frames: dict[tuple[str, str], float] = {}
        store.folder.mkdir(parents=True, exist_ok=True)
        self.tidy()

    def consider(self, answered: Answered, answer: Answer, challenger: str) -> None:
        """`challenger` is its label, or the answer's own if there is none."""
        doubt, media, task = doubt_of(answered, answer, challenger), answered.footage.media, answered.task
        if doubt is None or (answered.via == "stream" and not self._is_due(task, doubt.suggested)):
            return
        if not answered.model.bundle.spec.input.reads_clips:
            media = Media.of([media.middle])
        name = name_of(media)
        if media.seconds <= LONGEST_CLIP_SECONDS and not self.store.knows(task, name, self._labelled):
            self.store.keep(task, name, media, doubt, self._seconds)
            self.store.trim(self._most_bytes)

    def tidy(self) -> None:
        self.store.trim(self._most_bytes)
        self.store.sweep()

    def _is_due(self, task: str, label: str) -> bool:
        now = time.monotonic()
        if is_due := now - self._last_frames.get((task, label), -np.inf) >= SECONDS_BETWEEN_LIKE_FRAMES:
            self._last_frames[task, label] = now
        return is_due


def name_of(media: Media) -> str:
    """By content, so that an input that comes again is kept once."""
    return joined_digest([media.middle.tobytes(), repr(media.seconds).encode()])


def doubt_of(answered: Answered, answer: Answer, challenger: str) -> Doubt | None:
    """None for an answer that is sure and undisputed."""
    second, first = np.sort([0, *answer.scores])[-2:].tolist()
    is_disputed = challenger != answer.label
    if first > 1 - USUAL_DOUBT and not is_disputed:
        return None
    return Doubt(
        answered.model.bundle.spec.labels[answer.scores.argmax()],
        round(first, 4),
        round(1 - (first - second) + is_disputed, 4),
        challenger if is_disputed else None,
        answered.model.version,
    )
