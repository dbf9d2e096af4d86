"""Which of a task's samples are likely to be mislabelled."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.review.decisions import Decisions, decided, is_settled
from gesture_models.dataset.review.judge import judge
from gesture_models.dataset.review.views import judgeable, views_of
from gesture_models.dataset.splits.grouping import FEWEST_GROUPS
from gesture_models.dataset.validation.screening import screen

SUSPECT_FROM = 0.1
FOLDS = 10
# A larger task is judged in parts, which bounds the memory, and a run's time too.
STILLS_A_PART, CLIPS_A_PART = 20_000, 4_000


def screened(manifests: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    """The task's samples as the decisions leave them, with `print` still there for the judge."""
    rows = decided(manifests.reset_index(drop=True), decisions)
    return screen(rows).assign(print=rows["print"])


def suspicions(
    rows: pd.DataFrame,
    cache: Cache,
    decisions: Decisions,
    trusted: Collection[str] = (),
    most_parts: int | None = None,
) -> pd.DataFrame:
    """`suggested` and `doubt` for each of the screened rows that can be judged, the most doubted first.

    Of a picture under two labels, both are judged. A label that a person has settled, or that a `trusted`
    source gave, only teaches the judge.
    """
    pool = rows[(rows["problem"] == "") | rows["two_labels"]]
    pool = pool.assign(unit=_units(pool)).sort_values(["label", "digest"])
    # Dealt out label by label, so that each part and each fold has its share of a scarce one.
    turns = pd.Series(pd.factorize(pool["unit"])[0], pool.index)
    count = max(math.ceil(len(pool) / (CLIPS_A_PART if cache.clips else STILLS_A_PART)), 1)
    pool = pool.assign(fold=turns // count % FOLDS)
    parts = [part for _, part in pool.groupby(turns % count)][:most_parts]
    found = pd.concat([_NOTHING, *(_judged(part, cache) for part in parts)])
    is_open = ~(is_settled(rows, decisions) | rows["source"].isin(trusted))
    found = found[is_open[found.index]]
    return found.sort_values("doubt", ascending=False, kind="stable")


_NOTHING = pd.DataFrame({"suggested": pd.Series(dtype="str"), "doubt": pd.Series(dtype=float)})


def _judged(rows: pd.DataFrame, cache: Cache) -> pd.DataFrame:
    rows = judgeable(rows, cache)
    # With nothing else to learn it from, a label could only be doubted.
    rows = rows[rows.groupby("label")["fold"].transform("nunique") >= FEWEST_GROUPS]
    labels, names = pd.factorize(rows["label"])
    if len(names) < 2:
        return _NOTHING
    others, doubts = judge(
        views_of(rows, cache), labels, rows["fold"].to_numpy(), pd.factorize(rows["source"])[0]
    )
    return pd.DataFrame({"suggested": np.asarray(names)[others], "doubt": doubts}, rows.index)


def _units(rows: pd.DataFrame) -> pd.Series:
    """What is held out as one, or its like would vouch for a whole take under the wrong label.

    That is a person, else a recording, where the source has several of them for the label; else a picture
    with its copies.
    """
    copies = [min([own, *near.split()]) for own, near in zip(rows["digest"], rows["near"], strict=True)]
    units = rows["origin"].where(rows["origin"] != "", pd.Series(copies, rows.index, dtype="str"))
    takes = (rows["source"] + "/" + rows["person"] + "/" + rows["recording"]).where(rows["recording"] != "")
    for larger in (takes, rows["person"].where(rows["person"] != "")):
        has_several = larger.groupby([rows["source"], rows["label"]]).transform("nunique") >= FEWEST_GROUPS
        units = larger.where(has_several).fillna(units)
    return units
