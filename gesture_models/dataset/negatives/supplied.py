"""Examples of `none`: what else a hand may do, so that a model learns to pass it over and is tested on it."""

import numpy as np
import pandas as pd

from gesture_models.dataset.columns import COLUMNS
from gesture_models.dataset.manifest import SUPPLIED, taken, usable
from gesture_models.dataset.validation.screening import quarantine
from gesture_models.files import value_digest
from gesture_models.labels import NONE, plain
from gesture_models.synthetic.catalogue import MOTIONS, POSES, motion_skeletons, pose_skeletons

SIDES_PER_NAME = ["train"] * 20 + ["val"] * 2 + ["test"] * 2
CLEAR_SHARE = 0.6
MOST_STRAYS = 2


def without_contradictions(rows: pd.DataFrame) -> pd.DataFrame:
    """Quarantines each rendered `none` that shows a gesture which the renders knew nothing of."""
    rows, rendered = rows.copy(), rows["synthetic"]
    taught = taken(usable(rows[~rows["label"].isin(rows["label"][rendered])]))
    contradicts = rendered & (rows["label"] == NONE) & rows["resembles"].isin(taught)
    quarantine(rows, contradicts, "is a rendered `none` that resembles one of the task's gestures")
    rows.loc[contradicts, "side"] = ""
    return rows


def with_supplied(rows: pd.DataFrame, clips: bool) -> pd.DataFrame:
    """Adds skeletons of all that the task's gestures do not resemble, unless it has the starter's `none`.

    A user's own `none` does not spare them: it is mostly empty rooms and idle hands, not other gestures.
    """
    hands = usable(rows[rows["hand_found"]])
    if hands.empty or (hands["synthetic"] & (hands["label"] == NONE)).any():
        return rows
    gestures = taken(hands) | set(map(plain, hands["label"].unique()))
    names = [name for name in (MOTIONS if clips else POSES) if name not in gestures]
    count = len(SIDES_PER_NAME)
    stored = [one for name in names for one in _skeletons(name, count, clips)]
    paths = [f"{name}#{number}" for name in names for number in range(count)]
    supplied = pd.DataFrame([COLUMNS] * len(paths))[rows.columns].assign(
        source=SUPPLIED,
        path=paths,
        label=NONE,
        source_label=np.repeat(names, count),
        form="landmarks",
        landmarks=stored,
        digest=[value_digest(SUPPLIED, path) for path in paths],
        group=[f"{SUPPLIED}/{path}" for path in paths],
        side=SIDES_PER_NAME * len(names),
        **dict.fromkeys(("synthetic", "tracked", "hand_found"), True),
    )
    return pd.concat([rows, supplied], ignore_index=True)


def without_strays(rows: pd.DataFrame) -> pd.DataFrame:
    """Leaves out of training the odd hand of a gesture that shows one of the supplied poses instead.

    Among twenty, one with a misread finger would claim that whole pose for its label.
    """
    supplied = rows["source_label"][rows["source"] == SUPPLIED]
    named = rows[(rows["resembles"] != "") & (rows["label"] != NONE)]
    alike = named.groupby(["label", "resembles"])["label"].transform("size")
    by_label = alike.groupby(named["label"])
    is_clear = by_label.transform("max") >= CLEAR_SHARE * by_label.transform("size")
    is_stray = is_clear & (alike <= MOST_STRAYS) & named["resembles"].isin(supplied)
    return rows.drop(named.index[is_stray])


def _skeletons(name: str, count: int, clips: bool) -> list[bytes]:
    if clips:
        return [track.packed().tobytes() for track in motion_skeletons(name, count, SUPPLIED)]
    return [hand.tobytes() for hand in pose_skeletons(name, count, SUPPLIED)]
