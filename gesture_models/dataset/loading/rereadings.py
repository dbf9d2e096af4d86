"""A photo's hands as the landmark network reads them in a mirror, and framed a little differently.

Appearance cannot be mirrored or varied afterwards, so this is its augmentation.
"""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gesture_models.console import progress
from gesture_models.dataset.loading.cache import FRAMES_WORTH_WORKERS, Cache
from gesture_models.dataset.loading.items import Item
from gesture_models.files import write_atomically
from gesture_models.hands.regions import Region
from gesture_models.hands.types import Hand
from gesture_models.workers import on_all_cores

EACH_WAY = 2

_PRODUCT = "rereadings1.npy"
_SHIFT, _ZOOM, _TURN = 0.05, 0.12, 0.2


def fill_rereadings(cache: Cache, items: Sequence[Item]) -> None:
    pending = [item for item in items if not os.path.exists(cache.of_gesturing_hands(item, _PRODUCT))]
    each = on_all_cores if len(pending) > FRAMES_WORTH_WORKERS else map
    list(progress(each(partial(_reread, cache), pending), "Reading hands again", len(pending)))


def rereadings(cache: Cache, item: Item) -> np.ndarray:
    """(As it is, mirrored) x `EACH_WAY` x hands x (42 coordinates on the photo as it is, appearance)."""
    return np.asarray(np.load(cache.of_gesturing_hands(item, _PRODUCT)))


def as_row(hand: Hand) -> np.ndarray:
    assert hand.appearance is not None
    return np.append(hand.landmarks, hand.appearance)


def _reread(cache: Cache, item: Item) -> None:
    item.verify()
    rgb, hands = cache.untracked(item).media.middle, cache.gesturing_hands(item)
    rng, rows = np.random.default_rng(int(item.key, 16)), []
    for sign, left in ((1, 0), (-1, rgb.shape[1])):
        picture = np.ascontiguousarray(rgb[:, ::sign])
        for hand in hands * EACH_WAY:
            around = Region.around_landmarks(hand.landmarks * (sign, 1) + (left, 0))
            region = Region(
                around.center + around.edge * rng.normal(0, _SHIFT, 2),
                around.edge * np.exp(rng.normal(_ZOOM / 2, _ZOOM)),
                around.angle + rng.normal(0, _TURN),
            )
            again = cache.finder().networks.read(picture, region)
            rows.append(as_row(replace(again, landmarks=again.landmarks * (sign, 1) + (left, 0))))
    content = io.BytesIO()
    np.save(content, np.array(rows, np.float32).reshape(2, EACH_WAY, len(hands), -1))
    write_atomically(Path(cache.of_gesturing_hands(item, _PRODUCT)), content.getvalue())
