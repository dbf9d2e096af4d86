"""The order in which a picture is searched: cheap and likely views first, and others only while in doubt.

Each function adds to the findings, and pauses after every look, so that a stream can spread them out.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

import cv2
import numpy as np

from gesture_models.hands.geometry import middle, palm_size
from gesture_models.hands.networks.protocol import Face
from gesture_models.hands.regions import Region, View, tiles, whole_picture
from gesture_models.hands.searching import views
from gesture_models.hands.searching.findings import Findings
from gesture_models.hands.searching.reading import read_fully

Looks = Iterator[None]

# A picture this small is most often a crop.
_CROP_PIXELS = 160
# In a smaller picture, a hand that the larger tiles miss has too few pixels to read.
_ROOM_PIXELS = 400
# Six of these cover a 4:3 or 16:9 picture.
_SMALL_TILE = 0.42
# Whoever asks for more is after a crowd, and not just a gesture.
_ONE_PERSONS_HANDS = 2
_SURE_FACE_SCORE = 0.55
_SURE_PRESENCE = 0.95
_SHADOW_LEVEL = 90
_PLAIN_LEVELS = 12


def for_everyone(found: Findings) -> Looks:
    rgb, is_anyone_shown = found.rgb, lambda: bool(found.shown(found.hands))
    if max(rgb.shape) <= _CROP_PIXELS:
        yield from _until(is_anyone_shown, _at_crop(found))
        return
    faces, whole = found.add_faces(views.for_faces(rgb)), views.whole(rgb)
    # These go without a pause, so that a stream has a plain hand in its first frame.
    deque(at(found, map(views.beside, faces)), 0)
    if found.spec.second_look:
        deque(_at_people(found, faces, _beside), 0)
    if found.spec.max_hands > _ONE_PERSONS_HANDS or not _is_as_expected(found):
        found.look(whole)
    yield
    if not found.spec.second_look:
        return
    yield from _at_people(found, faces, _within_reach)
    for region in views.unwatched(rgb, faces) if faces else ():
        yield from _for_someone_else(found, region)
    yield from _until(is_anyone_shown, _everywhere(found))
    sizes = [palm_size(hand.landmarks) * whole.scale for hand in found.hands]
    if not _has_sure_face(found) and min(sizes, default=math.inf) < views.CLEAR_PALM_PIXELS:
        # Others of its size may have been missed.
        yield from _until(partial(_is_full, found), at(found, map(views.fine, tiles(rgb))))


def past_idle_hands(found: Findings) -> Looks:
    rgb, idle = found.rgb, found.shown(found.idle)
    is_roomy = max(rgb.shape) >= _ROOM_PIXELS and not any(map(found.is_filled_by, found.idle))
    # Had none of them seemed to be shown, the first search would have gone on to its end.
    if not (found.spec.second_look and is_roomy and idle):
        return
    found.add_faces(views.for_faces(rgb))
    for owner in {id(one): one for one in (found.owner(middle(hand.landmarks)) for hand in idle)}.values():
        near = _at_person(found, owner) if owner else at(found, map(views.fine, tiles(rgb)))
        yield from _until(partial(found.is_shown, owner), near)
    yield from _until(lambda: bool(found.hands), at(found, [views.whole(rgb)]))


def at(found: Findings, each: Iterable[View], brighter: bool = False) -> Looks:
    for view in each:
        found.look(view, brighter)
        yield


def in_shadow(found: Findings, view: View) -> Looks:
    if view.region.cut(found.rgb, 8, cv2.BORDER_REPLICATE).mean() <= _SHADOW_LEVEL:
        yield from at(found, [view], brighter=True)


def _until(is_done: Callable[[], bool], looks: Looks) -> Looks:
    if not is_done():
        for _ in looks:
            yield
            if is_done():
                return


def _has_sure_face(found: Findings) -> bool:
    return any(face.score >= _SURE_FACE_SCORE for face in found.faces)


def _is_full(found: Findings) -> bool:
    return len(found.shown(found.hands)) >= found.spec.max_hands


def _is_as_expected(found: Findings) -> bool:
    """Whether people show hands of their own size beside their faces. Any other hand may be anywhere."""
    shown = [(hand, found.owner(middle(hand.landmarks))) for hand in found.shown(found.hands)]
    return bool(shown) and all(
        face and face.score >= _SURE_FACE_SCORE and palm_size(hand.landmarks) < face.size
        for hand, face in shown
    )


def _at_people(found: Findings, faces: list[Face], looks: Callable[[Findings, Face], Looks]) -> Looks:
    """At each who shows no hand yet."""
    for face in faces:
        shown = sum(map(found.is_shown, found.faces))
        if shown < found.spec.max_hands and (face.score >= _SURE_FACE_SCORE or not shown):
            yield from _until(partial(found.is_shown, face), looks(found, face))


def _at_person(found: Findings, face: Face) -> Looks:
    return chain(_beside(found, face), _within_reach(found, face))


def _beside(found: Findings, face: Face) -> Looks:
    return at(found, views.either_side(face))


def _within_reach(found: Findings, face: Face) -> Looks:
    reach = views.within_reach(face)
    yield from at(found, [reach])
    yield from at(found, map(views.close_up, found.take_hints(reach)))
    yield from in_shadow(found, reach)
    if not found.shown(found.hands):
        yield from at(found, [views.fine(reach.region)])


def _for_someone_else(found: Findings, region: Region) -> Looks:
    """Whose face may be small, hidden or out of the picture."""
    if faces := found.add_faces(views.fine(region)):
        yield from at(found, map(views.beside, faces))
        yield from _at_people(found, faces, _at_person)
    elif not _is_full(found):
        yield from at(found, [views.medium(region)])


def _everywhere(found: Findings) -> Looks:
    rgb = found.rgb
    if _is_plain(rgb):
        return
    if not found.hands and not found.faces:
        yield from at(found, [views.fine(views.padded(rgb))])
    for tile in () if _has_sure_face(found) else tiles(rgb):
        faces = found.add_faces(views.fine(tile)) if max(rgb.shape) >= _ROOM_PIXELS else []
        yield from at(found, [*map(views.beside, faces), views.fine(tile)])
        yield from _at_people(found, faces, _at_person)
    yield from at(found, map(views.close_up, found.take_hints(views.whole(rgb))))
    if max(rgb.shape) >= _ROOM_PIXELS and not _has_sure_face(found):
        # What is left is far away or in shadow, and most often both.
        regions = views.around(found.hands[0], rgb) if found.hands else tiles(rgb, _SMALL_TILE)
        yield from at(found, map(views.fine, regions), brighter=True)


def _at_crop(found: Findings) -> Looks:
    rgb = found.rgb
    if found.spec.second_look:
        yield from at(found, [views.medium(views.padded(rgb))])
    yield from at(found, [views.whole(rgb)])
    if not found.spec.second_look or _is_plain(rgb):
        return
    yield from at(found, [views.fine(views.padded(rgb))])
    yield from at(found, map(views.close_up, found.take_hints(views.whole(rgb))))
    # Without the detector, which needs some wrist and background that a crop may lack.
    view = whole_picture(rgb, 1.5)
    for angle in () if found.hands else (0, math.pi / 2, -math.pi / 2, math.pi):
        hand = read_fully(found.networks, rgb, Region(view.center, view.edge, angle))
        if hand.presence >= _SURE_PRESENCE and found.is_filled_by(hand):
            found.hands.append(hand)
        yield


def _is_plain(rgb: np.ndarray) -> bool:
    """As from a covered lens."""
    return bool(np.ptp(rgb[::4, ::4].reshape(-1, 3), axis=0).max() < _PLAIN_LEVELS)
