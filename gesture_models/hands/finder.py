"""Finds the hands in one picture."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np

from gesture_models.hands.networks.mediapipe import MediaPipeNetworks
from gesture_models.hands.networks.protocol import HandNetworks, Palm
from gesture_models.hands.regions import Region, tiles, whole_picture
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.types import Hand

FINDER_VERSION = 8
"""Raise it with any change to what `find` returns: cached results are keyed on it."""

# The detector is let off lightly, because the landmark network is the better judge of what is a hand.
_LEAST_PALM_SCORE = 0.3
_SURE_PALM_SCORE = 0.6
LEAST_PRESENCE = 0.85
_LEAST_PRESENCE_ON_SECOND_LOOK = 0.9
_LEAST_QUICK_PRESENCE = 0.3
_SURE_PRESENCE = 0.95
_SETTLED_PRESENCE = 0.98
_SETTLED_PRESENCE_ON_REREADING = 0.993
_REREADS = ((0.1, 1, 0), (0.5, 1.1, -0.25))
"""For each: the presence below which it is not worth it, and its zoom and turn."""

# The detector misses a palm that fills its view, and a picture this small is most often a crop.
_CROP_PIXELS = 160
_CROP_ZOOM_OUT = 2.4

# A palm too faint to believe still says where a close-up is worth taking.
_LEAST_HINT_SCORE = 0.1
_CLOSE_UPS = 2
_CLOSE_UP_PALMS = 5

# In a smaller picture, a hand that the larger tiles miss has too few pixels to read.
_ROOM_PIXELS = 400
# Six of these cover a 4:3 or 16:9 picture.
_SMALL_TILE = 0.42
_REACH_HANDS = 4
_BRIGHTER = (255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)
_SHADOW_LEVEL = 90
_PLAIN_LEVELS = 12

_HANGING_ANGLE = math.radians(115)


class HandFinder:
    """Not thread-safe: make one for each thread."""

    def __init__(self, networks: HandNetworks, spec: TrackerSpec) -> None:
        self.networks = networks
        self.spec = spec

    @classmethod
    def of(cls, folder: Path, spec: TrackerSpec) -> "HandFinder":
        return cls(MediaPipeNetworks(folder), spec)

    def find(self, rgb: np.ndarray) -> list[Hand]:
        """The hands in a height x width x 3 array of bytes, most prominent first."""
        rgb = np.ascontiguousarray(rgb)
        hands: list[Hand] = []
        deque(self._first_hands(rgb, hands), 0)
        return _by_prominence(hands, rgb)[: self.spec.max_hands]

    def find_beside(self, rgb: np.ndarray, idle: list[Hand]) -> list[Hand]:
        """Further hands, where `find` stopped at one that shows nothing, such as one holding a phone."""
        rgb, hands = np.ascontiguousarray(rgb), list(idle)
        deque(self._further_hands(rgb, hands), 0)
        return _by_prominence(hands[len(idle) :], rgb)

    def search(self, rgb: np.ndarray, known: list[Hand]) -> Iterator[list[Hand]]:
        """Both of those, a view at a time. Yields the hands that each view adds."""
        hands, count = list(known), len(known)
        looks = chain(self._first_hands(rgb, hands), self._further_hands(rgb, hands))
        # The detector sees every pixel of so small a frame, whole or padded, and closer views add little.
        for _ in islice(looks, 2 if max(rgb.shape) <= self.networks.detector_pixels else None):
            yield hands[count:]
            if (count := len(hands)) >= self.spec.max_hands:
                return

    def search_within(self, rgb: np.ndarray, known: list[Hand], views: list[Region]) -> Iterator[list[Hand]]:
        """Likewise in these views alone, and in the first once more if it is in shadow."""
        hands = list(known)
        for picture, view in (*((rgb, view) for view in views), (None, views[0])):
            if picture is None and view.cut(rgb, 8, cv2.BORDER_REPLICATE).mean() > _SHADOW_LEVEL:
                return
            picture = cv2.LUT(rgb, _BRIGHTER) if picture is None else picture
            self._add_hands(hands, picture, self.networks.detect(picture, view, _LEAST_PALM_SCORE), True)
            yield hands[len(known) :]
            if len(hands) > len(known):
                return

    def _first_hands(self, rgb: np.ndarray, hands: list[Hand]) -> Iterator[None]:
        """Adds to `hands`, and pauses after each view."""
        for look, (picture, palms) in enumerate(self._looks(rgb, hands)):
            self._add_hands(hands, picture, palms, is_second_look=look > 0)
            yield
            if _ends_search(hands, rgb):
                return
        if not hands and self.spec.second_look and max(rgb.shape) <= _CROP_PIXELS:
            hands += self._read_as_crop(rgb)
            yield

    def _further_hands(self, rgb: np.ndarray, hands: list[Hand]) -> Iterator[None]:
        is_worth_it = self.spec.second_look and max(rgb.shape) >= _ROOM_PIXELS and _ends_search(hands, rgb)
        idle = len(hands)
        for view in tiles(rgb) if is_worth_it and not any(_fills(hand, rgb) for hand in hands) else ():
            self._add_hands(hands, rgb, self.networks.detect(rgb, view, _LEAST_PALM_SCORE), True)
            yield
            if _ends_search(hands[idle:], rgb):
                return

    def _looks(self, rgb: np.ndarray, found: list[Hand]) -> Iterator[tuple[np.ndarray, list[Palm]]]:
        """The palms in one view after another, likeliest view first, for as long as the caller asks."""
        hints: list[Palm] = []

        def believed(palms: list[Palm]) -> list[Palm]:
            hints.extend(palm for palm in palms if palm.score < _LEAST_PALM_SCORE)
            return [palm for palm in palms if palm.score >= _LEAST_PALM_SCORE]

        def within(picture: np.ndarray, views: list[Region]) -> Iterator[tuple[np.ndarray, list[Palm]]]:
            for view in views:
                yield picture, believed(self.networks.detect(picture, view, _LEAST_HINT_SCORE))

        padded = whole_picture(rgb, _CROP_ZOOM_OUT)
        is_crop = max(rgb.shape) <= _CROP_PIXELS
        if is_crop and self.spec.second_look:
            yield from within(rgb, [padded])
        yield rgb, believed(self.networks.detect(rgb, None, _LEAST_HINT_SCORE))
        if not self.spec.second_look or _is_plain(rgb):
            return
        if not is_crop:
            yield from within(rgb, tiles(rgb) if found else [padded, *tiles(rgb)])
        likeliest = _likeliest(hints, found)
        yield from within(
            rgb, [Region(h.center, _CLOSE_UP_PALMS * h.size, h.region.angle) for h in likeliest]
        )
        if max(rgb.shape) >= _ROOM_PIXELS:
            # What is left is far away or in shadow, and most often both.
            views = _within_reach(found[0], rgb) if found else tiles(rgb, _SMALL_TILE)
            yield from within(cv2.LUT(rgb, _BRIGHTER), views)
            yield rgb, _likeliest(hints, found)

    def _add_hands(self, hands: list[Hand], rgb: np.ndarray, palms: list[Palm], is_second_look: bool) -> None:
        earlier = len(hands)
        for palm in palms[: self.spec.max_hands + 1]:
            is_sure = palm.score >= _SURE_PALM_SCORE
            if any(_covers(hand, palm.center) for hand in hands):
                continue
            if not is_sure and _ends_search(hands[earlier:], rgb):
                return
            is_doubtful = is_second_look and not is_sure
            # Most such palms are furniture, which the quick network rules out in a quarter of the time.
            if (
                is_doubtful
                and self.networks.read(rgb, palm.region, quick=True).presence < _LEAST_QUICK_PRESENCE
            ):
                continue
            hand = self._read(rgb, palm.region)
            is_there = hand.presence >= (_LEAST_PRESENCE_ON_SECOND_LOOK if is_doubtful else LEAST_PRESENCE)
            if is_there and not any(_is_same(hand, other) for other in hands):
                hands.append(hand)

    def _read(self, rgb: np.ndarray, region: Region) -> Hand:
        """The surest of up to three readings. One that drops a finger is seldom the surest."""
        hand = self.networks.read(rgb, region)
        if hand.presence >= _SETTLED_PRESENCE and _framed_well(hand, region):
            return hand
        for hopeless, zoom, turn in _REREADS:
            if hand.presence < hopeless:
                break
            around = Region.around_landmarks(hand.landmarks)
            again = self.networks.read(rgb, Region(around.center, zoom * around.edge, around.angle + turn))
            if again.presence >= _SETTLED_PRESENCE_ON_REREADING:
                return again
            hand = max(hand, again, key=lambda reading: reading.presence)
        return hand

    def _read_as_crop(self, rgb: np.ndarray) -> list[Hand]:
        """Does without the detector, which needs some wrist and background that a crop may lack."""
        view = whole_picture(rgb, 1.5)
        for angle in (0, math.pi / 2, -math.pi / 2, math.pi):
            hand = self._read(rgb, Region(view.center, view.edge, angle))
            if hand.presence >= _SURE_PRESENCE and _fills(hand, rgb):
                return [hand]
        return []


def _ends_search(hands: list[Hand], rgb: np.ndarray) -> bool:
    """A hand that hangs down is most likely the idle one, and a doubtful one may be a head."""
    is_clear = (hand.presence >= _LEAST_PRESENCE_ON_SECOND_LOOK and not _hangs(hand) for hand in hands)
    return any(is_clear) or any(_fills(hand, rgb) for hand in hands)


def _likeliest(hints: list[Palm], found: list[Hand]) -> list[Palm]:
    unexplained = (hint for hint in hints if not any(_covers(hand, hint.center) for hand in found))
    return sorted(unexplained, key=lambda palm: -palm.score)[:_CLOSE_UPS]


def _within_reach(idle: Hand, rgb: np.ndarray) -> list[Region]:
    """Where the same person's other hand would be, unless the larger tiles have shown that as closely."""
    around = Region.around_landmarks(idle.landmarks)
    edge = _REACH_HANDS * around.edge
    return [Region(around.center - (0, 0.3 * edge), edge)] if edge < tiles(rgb)[0].edge else []


def _framed_well(hand: Hand, region: Region) -> bool:
    """A region that is too tight cuts off a finger, while one a little off centre does no harm."""
    return Region.around_landmarks(hand.landmarks).is_close_to(region, most_shift=0.16, least_zoom=0.82)


def _is_plain(rgb: np.ndarray) -> bool:
    """As from a covered lens."""
    return bool(np.ptp(rgb[::4, ::4].reshape(-1, 3), axis=0).max() < _PLAIN_LEVELS)


def _hangs(hand: Hand) -> bool:
    return abs(Region.around_landmarks(hand.landmarks).angle) > _HANGING_ANGLE


def _fills(hand: Hand, rgb: np.ndarray) -> bool:
    return _length(hand) > 0.5 * max(rgb.shape[:2])


def _length(hand: Hand) -> float:
    return float(np.ptp(hand.landmarks, axis=0).max())


def _covers(hand: Hand, point: np.ndarray) -> bool:
    region = Region.around_landmarks(hand.landmarks)
    palm = hand.landmarks[[0, 5, 9, 17]].mean(axis=0)
    return bool(np.linalg.norm(palm - point) < 0.15 * region.edge)


def _is_same(first: Hand, second: Hand) -> bool:
    distance = np.linalg.norm(first.landmarks.mean(axis=0) - second.landmarks.mean(axis=0))
    return bool(distance < 0.3 * max(_length(first), _length(second)))


def _by_prominence(hands: list[Hand], rgb: np.ndarray) -> list[Hand]:
    return sorted(hands, key=lambda hand: -_prominence(hand, rgb))


def _prominence(hand: Hand, rgb: np.ndarray) -> float:
    """A gesturing hand is raised, and held towards the camera."""
    lowness = np.clip(hand.landmarks[:, 1].mean() / rgb.shape[0], 0, 1)
    size = Region.around_landmarks(hand.landmarks).edge
    return float(size * (1.4 - lowness) * hand.presence * (0.6 if _hangs(hand) else 1))
