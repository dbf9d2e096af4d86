"""A long table, with a row for each frame, as clips."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.labels import plain
from gesture_models.sources.landmarks.cells import is_text, number, numbers
from gesture_models.sources.landmarks.header import TIME_UNITS
from gesture_models.sources.landmarks.table import Table
from gesture_models.sources.tables import whole_number
from gesture_models.vision.filenames import last_number

# Frames are from 2 ms to 2 s apart, which tells a clock's unit.
_LONGEST_STEP_SECONDS = 2


@dataclass(frozen=True)
class Clip:
    rows: list[int]
    """In the order of playing."""
    name: str
    ticks: np.ndarray
    """Since its first frame: seconds if `is_timed`, else frames."""
    is_timed: bool
    problem: str


def is_long(fields: Collection[str]) -> bool:
    return ("clip" in fields or "item" in fields) and ("frame" in fields or "time" in fields)


def sequence_names(table: Table) -> list[str]:
    """The clip that the table says each row is of."""
    field = "item" if "clip" not in table.fields and is_long(table.fields) else "clip"
    cells = table.field(field)
    names = {cell: whole_number(cell) for cell in set(cells)}
    # An id that never repeats is the row's own.
    return [""] * len(cells) if len(names) == len(cells) else [names[cell] for cell in cells]


def clips_of(table: Table, labels: list[str]) -> Iterator[Clip]:
    if not {"clip", "frame", "time"} & set(table.fields):
        raise GestureError(
            f"{table.file}: the task takes clips, and nothing here joins rows into one. "
            "Add columns named clip, and frame or time"
        )
    sound = table.is_sound
    if sound.any() and not table.points[sound, 0].any():
        raise GestureError(
            f"{table.file}: every frame is measured from its own wrist, so the hands' travel is lost. "
            "Export the landmarks' places in the picture"
        )
    names, frames = sequence_names(table), _frames(table)
    clock = _clock(table, is_needed=frames is None)
    order = next((one for one in (frames, clock) if one is not None), None)
    spellings = {label: plain(label) for label in set(labels)}
    runs = list(_runs(table, names, [spellings[label] for label in labels], order))
    unit = None if clock is None else _seconds_per_tick(table, clock, runs)
    rates = numbers(table.field("fps"))
    for rows in runs:
        if clock is not None and unit:
            ticks, is_timed = clock[rows] * unit, True
        else:
            ticks = np.arange(len(rows), dtype=float) if order is None else order[rows]
            ticks = ticks / rates[rows[0]] if (is_timed := 0 < rates[rows[0]] < np.inf) else ticks
        problem = _problem(table, rows, sound[rows].sum(), ticks, ticks if order is None else order[rows])
        yield Clip(rows, names[rows[0]], ticks - ticks[0], is_timed, problem)


def _runs(table: Table, names: list[str], labels: list[str], order: np.ndarray | None) -> Iterator[list[int]]:
    """Rows of one clip and one label. Numbers may start again with each label, person or recording."""
    sequences = defaultdict(list)
    for row, key in enumerate(zip(names, *map(table.field, ("person", "recording", "split")), strict=True)):
        sequences[key].append(row)
    for (name, *_), rows in sequences.items():
        if order is None:
            parts = [rows]
        elif not name:
            parts = [part.tolist() for part in np.split(rows, np.flatnonzero(np.diff(order[rows]) < 0) + 1)]
        elif len(set(order[rows])) < len(rows):
            parts = [sorted(rows, key=lambda row: (labels[row], order[row]))]
        else:
            parts = [sorted(rows, key=order.__getitem__)]
        for part in parts:
            yield from (list(run) for _, run in groupby(part, labels.__getitem__))


def _problem(table: Table, rows: list[int], hands: int, ticks: np.ndarray, order: np.ndarray) -> str:
    if len(repeats := np.flatnonzero(np.diff(order) == 0)) > len(rows) / 4:
        first, second = (table.lines[row] for row in rows[repeats[0] :][:2])
        return f"lines {first} and {second} are one frame; keep one hand, and give each clip its own name"
    if len(backwards := np.flatnonzero(np.diff(ticks) < 0)):
        return f"line {table.lines[rows[backwards[0] + 1]]} has an earlier time than the frame before"
    if hands < 2:
        return f"the clip at line {table.lines[rows[0]]} has a hand in fewer than two frames"
    return ""


def _frames(table: Table) -> np.ndarray | None:
    if "frame" not in table.fields:
        return None
    return _complete(table, "frame", np.array([_frame_number(cell) for cell in table.fields["frame"]], float))


def _clock(table: Table, is_needed: bool) -> np.ndarray | None:
    if "time" not in table.fields:
        return None
    values = np.array([_moment(cell) for cell in table.fields["time"]])
    return _complete(table, "time", values) if is_needed or np.isfinite(values).any() else None


def _complete(table: Table, field: str, values: np.ndarray) -> np.ndarray:
    if len(faulty := np.flatnonzero(~np.isfinite(values))):
        raise table.error(faulty[0], f"expected a {field}, got {table.fields[field][faulty[0]]!r}")
    return values


def _frame_number(cell: str) -> float:
    """A frame may go by its file, such as `frame_012.jpg`."""
    in_name = last_number(cell) if is_text(cell) else None
    return number(cell) if in_name is None else in_name


def _moment(cell: str) -> float:
    """A number, an ISO date and time, or a time of day."""
    if np.isfinite(value := number(cell)):
        return value
    hours, _, rest = cell.partition(":")
    try:
        moment = datetime.fromisoformat(cell if "-" in cell else f"2000-01-01 {hours:0>2}:{rest}")
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _seconds_per_tick(table: Table, clock: np.ndarray, runs: list[list[int]]) -> float | None:
    """None for a column that counts frames, or that is too coarse to time them."""
    steps = np.concatenate([np.diff(clock[rows]) for rows in runs])
    if not len(steps) or (step := np.median(steps)) <= 0:
        return None
    if unit := TIME_UNITS.get(table.headings["time"].rpartition("_")[2]):
        return unit
    if step == 1:
        return None
    return next((unit for unit in TIME_UNITS.values() if step * unit < _LONGEST_STEP_SECONDS), None)
