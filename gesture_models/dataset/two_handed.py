"""Which poses take both hands, going by what their samples show."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gesture_models.dataset.manifest import landmarks_of, partners_of, usable
from gesture_models.hands.pairs import TOUCHING_PALMS, gap, one_idles
from gesture_models.hands.partners import Showing
from gesture_models.labels import NONE

AT_WORK_SHARE = 0.3
# Hands that touch are mostly seen as one, while a hand that idles never touches the other.
TOUCHING_SHARE = 0.15
FEWEST_PAIRS = 3
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Tally:
    """Of the pictures of one pose that show a hand."""

    pictures: int
    paired: int
    at_work: int
    touching: int

    @classmethod
    def of(cls, hands: np.ndarray, partners: np.ndarray, clasps: int) -> "Tally":
        """`partners` are zeros where there is none, and `clasps` are among those."""
        is_paired = partners.any(axis=(1, 2))
        pairs = hands[is_paired], partners[is_paired]
        at_work, touching = (~one_idles(*pairs)).sum(), (gap(*pairs) < TOUCHING_PALMS).sum()
        return cls(len(hands), int(is_paired.sum()), int(at_work), int(touching) + clasps)

    @classmethod
    def of_showings(cls, showings: Sequence[Showing]) -> "Tally":
        seen = [one for one in showings if one.hands]
        pairs = np.zeros((len(seen), 2, 21, 2))
        for pair, one in zip(pairs, seen, strict=True):
            pair[: len(one.hands)] = [hand.landmarks for hand in one.hands]
        return cls.of(pairs[:, 0], pairs[:, 1], sum(one.is_clasp for one in seen))

    @property
    def touches(self) -> bool:
        return self.touching >= max(TOUCHING_SHARE * self.pictures, FEWEST_PAIRS)

    @property
    def is_two_handed(self) -> bool:
        return self.touches or self.at_work >= max(AT_WORK_SHARE * self.pictures, FEWEST_PAIRS)

    @property
    def needs_both(self) -> bool:
        """The hands keep apart, and are both seen. One hand alone is then not that pose."""
        return not self.touches and self.paired >= NEARLY_ALL * self.pictures


@dataclass(frozen=True)
class TwoHanded:
    labels: list[str]
    need_both: list[str]


def two_handed_labels(rows: pd.DataFrame, stated: Collection[str] | None = None) -> TwoHanded:
    """`stated` is the task's own list, which leaves only `need_both` to the samples."""
    found = TwoHanded([], [])
    # A split that an earlier release wrote says nothing of second hands.
    if "clasp" not in rows:
        return found
    rows = usable(rows[rows["hand_found"] & (rows["label"] != NONE)])
    # A table of one hand, or a motion, could not have shown another.
    rows = rows[((rows["form"] != "landmarks") | rows["two_handed"]) & (rows["landmarks"] != b"")]
    for label, own in rows.groupby("label"):
        clasps = own["clasp"] & (own["partner"] == b"")
        tally = Tally.of(landmarks_of(own), partners_of(own), int(clasps.sum()))
        is_shown = tally.is_two_handed or own["two_handed"].mean() >= AT_WORK_SHARE
        if is_shown if stated is None else label in stated:
            found.labels.append(str(label))
            found.need_both.extend([str(label)] * tally.needs_both)
    return found
