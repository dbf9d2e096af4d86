"""Cross-validation: each person in turn, or each of a few folds of groups, as the test side."""

from collections.abc import Iterator

import pandas as pd

from gesture_models.dataset.manifest import real_if_any, usable
from gesture_models.errors import GestureError
from gesture_models.files import value_digest

VALIDATION_SHARE = 0.15


def folds(
    rows: pd.DataFrame, count: int | None, never_trained: set[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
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
        rest = rest[~rest["source"].isin(never_trained)]
        groups = sorted(real_if_any(rest)["group"].unique(), key=value_digest)
        held = groups[: max(round(len(groups) * VALIDATION_SHARE), 1)] if len(groups) > 1 else []
        val = rest[rest["group"].isin(held)]
        train = _apart_from(rest.drop(val.index), val)
        yield (
            str(name),
            pd.concat([train.assign(side="train"), val.assign(side="val"), test.assign(side="test")]),
        )


def _apart_from(rows: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    digests = {*held_out["digest"], *" ".join(held_out["near"]).split()}
    return rows[~(rows["digest"].isin(digests) | rows["origin"].isin(set(held_out["origin"]) - {""}))]
