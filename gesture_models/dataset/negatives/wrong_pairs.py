"""Two-handed poses gone wrong, as `none`: without them, any second hand anywhere would complete a pose."""

import pandas as pd

from gesture_models.labels import NONE


def with_pairs(rows: pd.DataFrame, pairs: pd.DataFrame, and_wrong_ones: bool) -> pd.DataFrame:
    """Adds the samples of two-handed labels, and each again as `none`, for `PairVariations` to spoil."""
    pairs = pairs.assign(two_handed=True)
    wrong = [pairs.assign(label=NONE)] if and_wrong_ones else []
    return pd.concat([rows.assign(two_handed=False), pairs, *wrong], ignore_index=True)
