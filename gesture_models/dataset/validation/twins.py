"""Finding one gesture under two labels, in two sources.

A model can learn such labels only by telling the sources apart, such as real hands from rendered ones. It
then passes every test, and answers by the camera.
"""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from gesture_models.dataset.manifest import ENOUGH_REAL, UNLIKE_ANY, usable
from gesture_models.dataset.two_handed import two_handed_labels

FEWEST_HANDS = 5
# The share of two sets of samples that resemble the same things.
SAME = 0.5
RELATED = 0.25


@dataclass(frozen=True)
class Shown:
    """How one source shows one of its labels."""

    source: str
    source_label: str
    label: str
    synthetic: bool
    hands: int
    shares: dict[str, float]

    def likeness(self, other: "Shown") -> float:
        return sum(min(share, other.shares.get(name, 0)) for name, share in self.shares.items())


@dataclass(frozen=True)
class Twin:
    suspect: Shown
    known: Shown


def twins(rows: pd.DataFrame, distinct: Collection[tuple[str, str]]) -> list[Twin]:
    """Of each pair, the suspect is the real one, or else that of the smaller source."""
    rows = usable(rows)
    everything, sizes = _shown(rows), rows["source"].value_counts()

    def standing(one: Shown) -> tuple[bool, int, str]:
        return one.synthetic, sizes[one.source], one.source

    # Two thumbs up differ from one, however alike the hands are.
    apart = two_handed_labels(rows).need_both
    found = []
    for suspect in everything:
        alike = [
            known
            for known in everything
            if known.source != suspect.source
            and known.label != suspect.label
            and (suspect.label in apart) == (known.label in apart)
            and standing(suspect) < standing(known)
            and suspect.likeness(known) >= SAME
            and {(suspect.label, known.label), (known.label, suspect.label)}.isdisjoint(distinct)
            and not _sources_showing(suspect, everything) & _sources_showing(known, everything)
        ]
        if alike:
            found.append(Twin(suspect, max(alike, key=suspect.likeness)))
    return found


def _sources_showing(one: Shown, everything: list[Shown]) -> set[str]:
    """A source that shows both labels of a pair puts their difference to the gate's test."""
    return {
        other.source
        for other in everything
        if other.label == one.label
        and (other is one or (other.hands >= ENOUGH_REAL and other.likeness(one) >= RELATED))
    }


def _shown(rows: pd.DataFrame) -> list[Shown]:
    found = []
    for (source, as_given, label), own in rows[rows["resembles"] != ""].groupby(
        ["source", "source_label", "label"]
    ):
        shares = own["resembles"].value_counts(normalize=True).drop(UNLIKE_ANY, errors="ignore").to_dict()
        if len(own) >= FEWEST_HANDS:
            found.append(Shown(source, as_given, label, own["synthetic"].all(), len(own), shares))
    return found
