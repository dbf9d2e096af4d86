"""Timed videos in a stream: which samples are played as one, and to which of them an event belongs."""

from bisect import bisect_right
from collections.abc import Sequence

import pandas as pd

from gesture_models.dataset.loading.items import TIMED_FORMS
from gesture_models.sources.sample import Span
from gesture_models.sources.timed.spans import video_of

LATEST_SECONDS = 1.0
"""After its labelled end, an event is still a gesture's own for this long."""

Fired = list[tuple[str, float]]
"""Labels, and the seconds from a sample's labelled end to each."""


def is_timed(rows: pd.DataFrame) -> pd.Series:
    return rows["form"].isin(TIMED_FORMS)


def runs_among(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Each unbroken run of one video's samples on one side, in the order of time."""
    if (timed := rows[is_timed(rows)]).empty:
        return []
    runs = []
    for _, own in timed.groupby(["source", timed["path"].map(video_of), "side"]):
        starts = own["span"].str[0].sort_values()
        is_first = starts != own["span"].str[1][starts.index].shift()
        runs += [run for _, run in own.loc[starts.index].groupby(is_first.cumsum())]
    return runs


def shared_out(
    events: Fired, spans: Sequence[Span], labels: Sequence[str], are_poses: bool = False
) -> list[Fired]:
    """A run's events, which are on its video's clock, by sample. A pose's delay counts from its start."""
    fired: list[Fired] = [[] for _ in spans]
    starts = [span.start for span in spans]
    for label, time in events:
        owner = within = max(bisect_right(starts, time) - 1, 0)
        for at in range(within, -1, -1):
            if time > spans[at].labelled_end + LATEST_SECONDS:
                break
            # Of two like gestures in quick succession, the earlier has the first claim, but only once.
            if labels[at] == label and (labels[owner] != label or label not in dict(fired[at])):
                owner = at
        since = spans[owner].labelled_start if are_poses else spans[owner].labelled_end
        fired[owner].append((label, round(time - since, 2)))
    return fired
