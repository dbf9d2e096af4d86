"""Looking again at the photos of a label of which some show a second hand."""

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.loading.partners import both_hands, clasps, look_for_partners
from gesture_models.dataset.manifest import landmarks_of, partners_of
from gesture_models.hands.pairs import one_idles
from gesture_models.labels import NONE

TRIED_FOR_CLASPS = 24
# Less than this is a second hand that strays into a picture now and then, or a misreading.
TELLING_SHARE = 0.08


def with_second_hands(rows: pd.DataFrame, cache: Cache) -> pd.DataFrame:
    """Fills in `clasp`, and each `partner` that the first look missed."""
    rows = rows.copy()
    photos = rows[rows["hand_found"] & (rows["form"] != "landmarks") & ~rows["synthetic"]]
    for _, own in photos[photos["label"] != NONE].groupby("label"):
        is_alone = own["partner"] == b""
        at_work = ~is_alone & ~one_idles(landmarks_of(own), partners_of(own))
        items = items_of(alone := own[is_alone].sort_values("digest"), cache.roots)
        is_likely = own["two_handed"].any() or at_work.mean() >= TELLING_SHARE
        if is_likely or sum(tried := clasps(cache, items[:TRIED_FOR_CLASPS])) > TELLING_SHARE * len(tried):
            look_for_partners(cache, items)
            partners = (both_hands(cache, item)[1:] for item in items)
            rows.loc[alone.index, "partner"] = [
                b"".join(hand.landmarks.astype(np.float32).tobytes() for hand in one) for one in partners
            ]
            rows.loc[alone.index, "clasp"] = np.array(clasps(cache, items), bool)
    return rows
