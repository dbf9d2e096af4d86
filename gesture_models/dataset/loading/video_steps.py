"""A long video's tracking, kept in parts, so that neither writing nor reading it holds the whole."""

import io
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from gesture_models.errors import MediaError
from gesture_models.files import read_json, write_atomically
from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.stored_steps import packed_steps, unpacked_steps
from gesture_models.vision.media import SLACK_SECONDS

PART_SECONDS = 20


@dataclass(frozen=True)
class VideoSteps:
    path: str
    """Of the file that is written last, and says how far the video could be read."""

    def write(self, steps: Iterable[Step]) -> None:
        ending, reached = {}, 0.0
        try:
            for part, own in groupby(steps, lambda step: int(step.time // PART_SECONDS)):
                write_atomically(Path(self._part(part)), steps_as_bytes(list(own)))
                reached = (part + 1) * PART_SECONDS
        except MediaError as error:
            ending = {"reached": reached, "problem": error.cause}
        write_atomically(Path(self.path), json.dumps(ending))

    def problem_before(self, end: float) -> str:
        ending = read_json(Path(self.path))
        return str(ending["problem"]) if ending and ending["reached"] < end else ""

    def between(self, start: float, end: float) -> Iterator[Step]:
        """Times stay on the video's clock."""
        start, end = start - SLACK_SECONDS, end - SLACK_SECONDS
        for part in range(int(start // PART_SECONDS), math.ceil(end / PART_SECONDS)):
            if os.path.exists(self._part(part)):
                yield from (step for step in _recent_part(self._part(part)) if start <= step.time < end)

    def _part(self, number: int) -> str:
        return f"{self.path}.{number}.npz"


def steps_as_bytes(steps: Sequence[Step]) -> bytes:
    stored = io.BytesIO()
    np.savez(stored, allow_pickle=False, **packed_steps(steps))
    return stored.getvalue()


def read_steps(path: str) -> list[Step]:
    with np.load(path) as arrays:
        return unpacked_steps(arrays)


_recent_part = lru_cache(4)(read_steps)
