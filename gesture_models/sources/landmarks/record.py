"""A sample from a landmark table, and writing such samples back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gesture_models.files import write_csv
from gesture_models.sources.sample import Sample


@dataclass(frozen=True, slots=True)
class TableSample(Sample):
    """Its landmarks are as the table has them, since the split knows a sample by those numbers."""

    aspect: float = 1
    """What to multiply x by, to give it the unit of y."""
    is_timed: bool = False
    """If not, `times` counts frames, which play at the source's rate."""
    doubt: str = ""
    """Why its table, as a whole, may hold no hands."""


def write_table(path: Path, samples: list[TableSample]) -> None:
    """A table that reads as these samples again, whatever rows stood beside them."""
    header = ["label", "person", "recording", "split", "aspect"]
    if samples[0].times:
        header += ["clip", "frame", "time_s"] if samples[0].is_timed else ["clip", "frame"]
    header += [f"{axis}{point}" for point in range(21) for axis in "xy"]
    write_csv(path, [header, *(row for clip, one in enumerate(samples) for row in _rows(clip, one))])


def _rows(clip: int, sample: TableSample) -> Iterator[Iterable[object]]:
    fields = [sample.label, sample.person, sample.recording, sample.official_side, sample.aspect]
    if not sample.times:
        yield [*fields, *sample.landmarks]
    for frame, tick in enumerate(sample.times):
        when = (frame, tick) if sample.is_timed else (tick,)
        yield [*fields, clip, *when, *sample.landmarks[42 * frame : 42 * (frame + 1)]]
