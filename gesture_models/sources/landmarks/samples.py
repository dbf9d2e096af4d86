"""A landmark table's samples: a still for each row, or a clip for each sequence of rows."""

import math
from collections.abc import Iterator

import numpy as np

from gesture_models.sources.landmarks.aspect import aspects
from gesture_models.sources.landmarks.cells import number
from gesture_models.sources.landmarks.clips import clips_of, sequence_names
from gesture_models.sources.landmarks.record import TableSample
from gesture_models.sources.landmarks.table import Table
from gesture_models.sources.sample import Layout, side_named
from gesture_models.sources.tables import whole_number


def samples_of(name: str, table: Table, label_names: list[str], layout: Layout) -> Iterator[TableSample]:
    labels, stretches = _labels(table, label_names), aspects(table, layout.aspect).tolist()
    people, sides = table.field("person"), list(map(side_named, table.field("split")))
    recordings = [
        recording or (sequence and f"{name}#{sequence}")
        for recording, sequence in zip(table.field("recording"), sequence_names(table), strict=True)
    ]

    def sample(
        row: int, points: np.ndarray, problem: str, ticks: tuple[float, ...] = (), is_timed: bool = False
    ) -> TableSample:
        return TableSample(
            f"{name}#{table.numbers[row]}",
            labels[row],
            "landmarks",
            person=people[row],
            recording=recordings[row],
            official_side=sides[row],
            landmarks=() if problem else tuple(points.ravel().tolist()),
            times=ticks,
            problem=problem,
            aspect=stretches[row],
            is_timed=is_timed,
            doubt=table.doubt,
        )

    if not layout.clips:
        yield from map(sample, range(len(labels)), table.points, table.problems)
        return
    sound = table.is_sound
    points = np.where(sound[:, None, None], table.points, np.nan)
    for clip in clips_of(table, labels):
        first_hand = clip.rows[sound[clip.rows].argmax()]
        yield sample(first_hand, points[clip.rows], clip.problem, tuple(clip.ticks.tolist()), clip.is_timed)


def _labels(table: Table, names: list[str]) -> list[str]:
    cells, meant = table.field("label"), {}
    for cell in dict.fromkeys(cells):
        label = whole_number(cell)
        if not label or (not label.isdecimal() and not math.isnan(number(label))):
            raise table.error(cells.index(cell), f"expected a label, got {label!r}")
        if names and label.isdecimal():
            if int(label) >= len(names):
                cause = f"label {label} has no name: the label file lists only {len(names)}"
                raise table.error(cells.index(cell), cause)
            label = names[int(label)]
        meant[cell] = label
    return [meant[cell] for cell in cells]
