"""Cross-validation: holding out each part of the data in turn, as the test side."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from gesture_models.dataset.manifest import ENOUGH_REAL, real_if_any, usable
from gesture_models.errors import GestureError
from gesture_models.files import value_digest
from gesture_models.sources import traffic
from gesture_models.vision.filenames import by_number

VALIDATION_SHARE = 0.15
FEWEST_TO_FOLD = 5
# With fewer test samples, what a model gains on a user's own source could not show.
ENOUGH_OF_A_SOURCE = 20


def folds(rows: pd.DataFrame, count: int | None) -> Iterator[tuple[str, pd.DataFrame]]:
    """A name and the rows with new sides for each fold. With no `count`, one fold per person."""
    rows = usable(rows)
    scored = real_if_any(rows)
    if count is None:
        fold_of = scored["person"][scored["person"] != ""]
        if fold_of.nunique() < 2:
            raise GestureError("leaving one person out needs at least two named people; use --folds instead")
    else:
        groups = sorted(scored["group"].unique(), key=value_digest)
        fold_of = scored["group"].map({group: f"fold {at % count + 1}" for at, group in enumerate(groups)})
    for name, members in fold_of.groupby(fold_of):
        test = rows.loc[members.index]
        rest = _apart_from(rows.drop(members.index), test)
        rest = rest[rest["pin"] != "test"]
        groups = sorted(real_if_any(rest)["group"].unique(), key=value_digest)
        held = groups[: max(round(len(groups) * VALIDATION_SHARE), 1)] if len(groups) > 1 else []
        val = rest[rest["group"].isin(held)]
        train = _apart_from(rest.drop(val.index), val)
        yield (
            str(name),
            pd.concat([train.assign(side="train"), val.assign(side="val"), test.assign(side="test")]),
        )


def scarce_folds(rows: pd.DataFrame, count: int) -> Iterator[pd.DataFrame]:
    """The rows with new sides, so that each real sample of a scarce label or source is tested once.

    The test side's own samples need no fold. They train in place of those held out.
    """
    rows = usable(rows)
    real = rows[~rows["synthetic"] & ~_is_unfair(rows)]
    is_scarce = _is_scarce(real, "label", ENOUGH_REAL) | (
        _is_scarce(real, "source", ENOUGH_OF_A_SOURCE) & (real["pin"] == "")
    )
    scarce = real[is_scarce & (real["side"] != "test")]
    if scarce.empty or not count:
        return
    spare = real.index[is_scarce & (real["pin"] == "")]
    pool = rows[(rows["side"] != "test") | rows.index.isin(spare)].replace({"side": {"test": "train"}})
    for _, test in _dealt(scarce, pool, count).groupby("fold"):
        whole = test["group"][~test["is_divided"]]
        rest = _apart_from(pool[~pool["group"].isin(whole) & ~pool.index.isin(test.index)], test)
        # A label whose only training group is held out is learned from its validation group.
        rest.loc[~rest["label"].isin(rest["label"][rest["side"] == "train"]), "side"] = "train"
        if len(test := test[test["label"].isin(rest["label"])]):
            yield pd.concat([rest, test[rows.columns].assign(side="test")])


def _is_unfair(rows: pd.DataFrame) -> pd.Series:
    """Inputs that were kept for being hard test only a label that nothing else shows."""
    is_kept = rows["source"].str.startswith(traffic.PREFIX) & (rows["pin"] == "train")
    return is_kept & rows["label"].isin(rows["label"][~is_kept])


def _is_scarce(real: pd.DataFrame, column: str, enough: int) -> pd.Series:
    is_tested = (real["side"] == "test").groupby(real[column])
    return (is_tested.transform("sum") < enough) & (is_tested.transform("size") >= FEWEST_TO_FOLD)


def _dealt(scarce: pd.DataFrame, pool: pd.DataFrame, count: int) -> pd.DataFrame:
    """Adds `fold`: by whole groups, but by runs of files for a label that one group alone shows."""
    groups_showing = pool[~pool["synthetic"]].groupby("label")["group"].nunique()
    scarce = scarce.assign(is_divided=scarce["label"].map(groups_showing) == 1, fold=0)
    fold_of: dict[str, int] = {}
    for label in sorted(set(scarce["label"]), key=lambda label: (groups_showing[label], label)):
        members = scarce[scarce["label"] == label]
        if groups_showing[label] == 1:
            in_order = members["path"].map(by_number).sort_values().index
            scarce.loc[in_order, "fold"] = np.arange(len(members)) * count // len(members)
            scarce.loc[in_order, "basis"] = "block"
            continue
        for group in sorted(set(members["group"]) - set(fold_of), key=value_digest):
            sizes = Counter(members["group"].map(fold_of))
            fold_of[group] = min(range(count), key=sizes.__getitem__)
        scarce.loc[members.index, "fold"] = members["group"].map(fold_of)
    return scarce


def _apart_from(rows: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    digests = {*held_out["digest"], *" ".join(held_out["near"]).split()}
    return rows[~(rows["digest"].isin(digests) | rows["origin"].isin(set(held_out["origin"]) - {""}))]
