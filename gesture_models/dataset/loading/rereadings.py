"""A photo's hands as the landmark network reads them in a mirror, and framed a little differently.

Appearance cannot be mirrored or varied afterwards, so this is its augmentation.
"""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gesture_models.dataset.loading.cache import Cache, make_missing
from gesture_models.dataset.loading.items import Item
from gesture_models.dataset.loading.partners import both_hands
from gesture_models.files import write_atomically
from gesture_models.hands.regions import Region
from gesture_models.hands.types import Hand

EACH_WAY = 2

_SHIFT, _ZOOM, _TURN = 0.05, 0.12, 0.2


def fill_rereadings(cache: Cache, items: Sequence[Item]) -> None:
    make_missing(items, partial(_path, cache), partial(_reread, cache), "Reading hands again")


def rereadings(cache: Cache, item: Item) -> np.ndarray:
    """(As it is, mirrored) x `EACH_WAY` x hands x (42 coordinates on the photo as it is, appearance)."""
    return np.asarray(np.load(_path(cache, item)))


def as_row(hand: Hand) -> np.ndarray:
    assert hand.appearance is not None
    return np.append(hand.landmarks, hand.appearance)


def _reread(cache: Cache, item: Item) -> None:
    item.verify()
    rgb, hands = cache.untracked(item).media.middle, both_hands(cache, item)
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
    write_atomically(Path(_path(cache, item)), content.getvalue())


def _path(cache: Cache, item: Item) -> str:
    return cache.of_gesturing_hands(item, f"rereadings1of{len(both_hands(cache, item))}.npy")
