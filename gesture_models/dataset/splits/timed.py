"""Groups for the samples of timed videos: whole videos, or where those are too few, long stretches."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from gesture_models.labels import NONE

SHORTEST_STRETCH = 2
"""In samples of one label."""
WAY_BACK_SECONDS = 3


def timed_groups(
    name: str, new: pd.DataFrame, everything: pd.DataFrame, fewest: float, stretches: int
) -> dict[int, tuple[str, str]]:
    """A recording is held out whole if each of its gestures is in at least `fewest` recordings."""
    # By content, so that a video's copy is in its group.
    takes = (everything["person"] + "/" + everything["recording"]).where(
        everything["recording"] != "", everything["video"]
    )
    takes = f"{name}/" + everything["official_side"] + "/" + takes
    showing = takes.groupby([everything["official_side"], everything["label"]]).transform("nunique")
    # What a dataset holds out itself need not be divided.
    is_enough = (showing >= fewest) | everything["official_side"].isin(("val", "test"))
    is_whole = is_enough.groupby(takes).transform("all")
    found = {index: (takes[index], "recording") for index in new.index if is_whole[index]}
    divided = new[~new.index.isin(found)]
    counts = divided["label"].value_counts()
    most = {label: max(math.ceil(count / stretches), SHORTEST_STRETCH) for label, count in counts.items()}
    for video, own in divided.groupby("video"):
        for index, start in _stretch_starts(own, most):
            found[index] = f"{name}/{own['official_side'][index]}/{video} from {start:g} s", "block"
    return found


def _stretch_starts(rows: pd.DataFrame, most: dict[str, int]) -> Iterator[tuple[int, float]]:
    """A stretch ends before it has more than its share of any label, but not on a gesture's way back."""
    at_time = defaultdict(list)
    for index, span, label in rows[["span", "label"]].itertuples():
        at_time[float(span[0])].append((index, label, float(span[1])))
    start, at_rest, counts = min(at_time), 0.0, Counter[str]()
    for time in sorted(at_time):
        _, label, end = at_time[time][0]
        if counts[label] >= most[label] and (label != NONE or time >= at_rest):
            start, counts = time, Counter()
        counts[label] += 1
        at_rest = at_rest if label == NONE else end + WAY_BACK_SECONDS
        yield from ((index, start) for index, *_ in at_time[time])
