"""The looks for a second hand, kept in the cache. Only photos that are likely to show one pay for them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from gesture_models.dataset.loading.cache import Cache, make_missing, packed_hands, unpacked_hands
from gesture_models.dataset.loading.items import Item
from gesture_models.errors import MediaError
from gesture_models.files import write_atomically
from gesture_models.hands.partners import find_partners, is_clasp
from gesture_models.hands.types import Hand


def look_for_partners(cache: Cache, items: Sequence[Item]) -> None:
    alone = [item for item in items if len(cache.gesturing_hands(item)) == 1]
    make_missing(alone, partial(_path, cache), partial(_look, cache), "Looking for second hands")


def both_hands(cache: Cache, item: Item) -> list[Hand]:
    """The gesturing hand, and its partner if that look or the first has found one."""
    path = Path(_path(cache, item))
    return cache.gesturing_hands(item, unpacked_hands(json.loads(path.read_bytes())) if path.exists() else [])


def clasps(cache: Cache, items: Sequence[Item]) -> list[bool]:
    """For each photo, whether its hand is two that were read as one."""
    make_missing(items, partial(_clasp_path, cache), partial(_try_mirror, cache), "Looking for clasped hands")
    paths = (Path(_clasp_path(cache, item)) for item in items)
    return [path.exists() and json.loads(path.read_bytes()) for path in paths]


def _try_mirror(cache: Cache, item: Item) -> None:
    with suppress(MediaError):
        item.verify()
        found = is_clasp(cache.finder(), cache.untracked(item).media.middle, cache.gesturing_hands(item)[0])
        write_atomically(Path(_clasp_path(cache, item)), json.dumps(found))


def _clasp_path(cache: Cache, item: Item) -> str:
    return cache.of_gesturing_hands(item, "clasp1.json")


def _look(cache: Cache, item: Item) -> None:
    # A photo that is out of reach keeps the hand that it has.
    with suppress(MediaError):
        item.verify()
        footage = cache.footage(item)
        found = packed_hands(find_partners(cache.finder(), footage.media.middle, footage.hands))
        write_atomically(Path(_path(cache, item)), json.dumps(found))


def _path(cache: Cache, item: Item) -> str:
    return cache.of_gesturing_hands(item, "partners1.json")
