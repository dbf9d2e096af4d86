"""Flagging what is odd in a task's samples, and quarantining what cannot be trained on."""

import numpy as np
import pandas as pd

from gesture_models.dataset.validation.copies import near_copies
from gesture_models.labels import NONE

FEWEST_PIXELS = 16
MOST_FRAMES_MISSING = 0.25
ODD_SCALE = 4
UNIFORM_SHARE = 0.95


def screen(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds a column for each flag and `near`, and gives a `problem` to each row that it quarantines."""
    rows = rows.reset_index(drop=True)
    rows["unreadable"], rows["absent"] = rows["fault"] == "unreadable", rows["fault"] == "absent"
    rows["lacks_frames"] = (rows["missing_frames"] > 0) & ~rows["absent"]
    present = rows["files"].str.count("/") + 1
    too_few = rows["missing_frames"] > MOST_FRAMES_MISSING * (present + rows["missing_frames"])
    quarantine(rows, too_few, rows["missing_frames"].astype(str) + " frames are missing")

    # An empty frame is a fair example of no gesture.
    rows["blank"] = rows["blank_share"] > 0.5
    quarantine(rows, (rows["blank_share"] == 1) & (rows["label"] != NONE), "is blank")

    decoded = rows["width"] > 0
    tiny = decoded & (rows[["width", "height"]].min(axis=1) < FEWEST_PIXELS)
    rows["odd_size"] = tiny
    for _, sizes in rows.loc[decoded, ["source", "width", "height"]].groupby("source"):
        rows.loc[sizes.index, "odd_size"] |= _unlike_the_rest(sizes)
    quarantine(rows, tiny, f"is under {FEWEST_PIXELS} pixels a side")

    _flag_copies(rows)
    looked_at = rows["tracked"] & (rows["problem"] == "") & (rows["label"] != NONE)
    rows["no_hand"] = looked_at & ~rows["hand_found"]
    rows["crossing"] = False
    return rows.drop(columns=["print", "fault"])


def quarantine(rows: pd.DataFrame, which: pd.Series, reason: str | pd.Series) -> None:
    """The first reason that a row is given stands."""
    rows["problem"] = rows["problem"].mask(which & (rows["problem"] == ""), reason)


def _unlike_the_rest(sizes: pd.DataFrame) -> pd.Series:
    scale = np.sqrt(sizes["width"] * sizes["height"].astype(float))
    odd = np.abs(np.log(scale / scale.median())) > np.log(ODD_SCALE)
    share = sizes.groupby(["width", "height"])["source"].transform("size") / len(sizes)
    return odd | ((share < UNIFORM_SHARE) & (share.max() >= UNIFORM_SHARE))


def _flag_copies(rows: pd.DataFrame) -> None:
    kept = rows["problem"] == ""
    near = near_copies(rows[kept])
    digests, labels = rows["digest"].tolist(), rows["label"].tolist()
    rows["near"] = [" ".join(near.get(digest, ())) for digest in digests]
    rows["exact_copy"] = rows["digest"].duplicated(keep=False) & (rows["fault"] == "")
    rows["near_copy"] = rows["near"] != ""

    shown_as: dict[str, dict[str, int]] = {}
    for index in np.flatnonzero(kept & (rows["exact_copy"] | rows["near_copy"])).tolist():
        shown_as.setdefault(digests[index], {}).setdefault(labels[index], index)
    reasons = [""] * len(rows)
    for index in np.flatnonzero(kept).tolist():
        for digest in (digests[index], *near.get(digests[index], ())):
            for label, twin in shown_as.get(digest, {}).items():
                if label != labels[index]:
                    reasons[index] = (
                        f"is also labelled {label}, as {rows.at[twin, 'source']}/{rows.at[twin, 'path']}"
                    )
    rows["two_labels"] = [bool(reason) for reason in reasons]
    quarantine(rows, rows["two_labels"], pd.Series(reasons))
