"""How far a source has moved from the data that the champion learned from."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

MEASURES = ("brightness", "contrast", "hand_size", "width")
QUANTILES = np.linspace(0, 1, 51)
FEWEST_SAMPLES = 10
PROFILE_FILE = "data_profile.json"

Profile = dict[str, dict[str, list[float]]]
"""Source to measure to quantiles."""


def profile(rows: "pd.DataFrame") -> Profile:
    return {
        str(source): {
            measure: np.quantile(values, QUANTILES, method="nearest").tolist()
            for measure in MEASURES
            if len(values := members[measure][members["width"] > 0].dropna()) >= FEWEST_SAMPLES
        }
        for source, members in rows.groupby("source")
    }


def drift(now: Profile, before: Profile) -> dict[str, dict[str, float]]:
    """For what both profiles hold, the largest gap between the two distributions: 0 alike, 1 disjoint."""
    return {
        source: {
            name: _gap(values, before[source][name])
            for name, values in measures.items()
            if name in before[source]
        }
        for source, measures in now.items()
        if source in before
    }


def _gap(first: list[float], second: list[float]) -> float:
    values = [*first, *second]
    below = [
        np.searchsorted(quantiles, values, side="right") / len(quantiles) for quantiles in (first, second)
    ]
    return round(float(np.abs(below[0] - below[1]).max()), 3)
