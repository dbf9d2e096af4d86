"""Which poses take both hands, going by what their samples show."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gesture_models.dataset.manifest import landmarks_of, partners_of, usable
from gesture_models.hands.pairs import TOUCHING_PALMS, gap, one_idles
from gesture_models.labels import NONE

USUAL_SHARE = 0.5
# Hands that touch are often seen as one, while a hand that idles never touches the other.
TOUCHING_SHARE = 0.1
FEWEST_PAIRS = 3
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class TwoHanded:
    labels: list[str]
    need_both: list[str]
    """Those whose hands keep apart, and are both seen. One hand alone is then not that pose."""


def two_handed_labels(rows: pd.DataFrame, stated: Collection[str] | None = None) -> TwoHanded:
    """`stated` is the task's own list, which leaves only `need_both` to the samples."""
    # A split that an earlier release wrote has no partners.
    if "partner" not in rows:
        return TwoHanded([], [])
    rows = usable(rows[rows["hand_found"] & (rows["label"] != NONE)])
    # A table of one hand, or of a motion, could not have shown another.
    rows = rows[((rows["form"] != "landmarks") | rows["two_handed"]) & (rows["frames"] < 2)]
    found = TwoHanded([], [])
    for label, own in rows.groupby("label"):
        paired = own[own["partner"] != b""]
        hands, partners = landmarks_of(paired), partners_of(paired)
        is_shown = own["two_handed"].mean() >= USUAL_SHARE or shows_both(hands, partners, len(own))
        if is_shown if stated is None else label in stated:
            found.labels.append(str(label))
            if len(paired) >= NEARLY_ALL * len(own) and not touch(hands, partners):
                found.need_both.append(str(label))
    return found


def shows_both(hands: np.ndarray, partners: np.ndarray, count: int) -> bool:
    """Whether a pose takes both hands, given the pairs that were seen in `count` pictures of it."""
    at_work = (~one_idles(hands, partners)).sum()
    touching = (gap(hands, partners) < TOUCHING_PALMS).sum()
    return bool(
        at_work >= max(USUAL_SHARE * count, FEWEST_PAIRS)
        or touching >= max(TOUCHING_SHARE * count, FEWEST_PAIRS)
    )


def touch(hands: np.ndarray, partners: np.ndarray) -> bool:
    return bool(len(hands) and np.median(gap(hands, partners)) < TOUCHING_PALMS)
