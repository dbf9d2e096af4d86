"""Where the detectors look in a picture, and how closely. They miss a palm of under ten of their pixels."""

import numpy as np

from gesture_models.hands.networks.protocol import Face, Palm
from gesture_models.hands.regions import Region, View, tiles, whole_picture
from gesture_models.hands.types import Hand

FINE_PIXELS = 192
MEDIUM_PIXELS = 128
COARSE_PIXELS = 96
CLEAR_PALM_PIXELS = 10

# For 16:9, 4:3 and square pictures. Each further shape would cost an interpreter's memory.
_SHORT_EDGES = (112, 144, FINE_PIXELS)
# People stand upright, so a picture's height says how large their faces are, and its width how many fit.
_FACE_VIEW_HEIGHT = 160
_FACE_VIEW_WIDTHS = (128, 160, 224, 288, 448)
_CLOSE_UP_PALMS = 4.5
# The detector misses a palm that fills its view.
_PADDING = 2.4
_REACH_HANDS = 4
# Of the picture's height: a strip as wide as that may hold someone.
_ROOM_FOR_ANOTHER = 0.55


def fine(region: Region) -> View:
    return View.of(region, FINE_PIXELS, FINE_PIXELS)


def medium(region: Region) -> View:
    return View.of(region, MEDIUM_PIXELS, MEDIUM_PIXELS)


def coarse(region: Region) -> View:
    return View.of(region, COARSE_PIXELS, COARSE_PIXELS)


def whole(rgb: np.ndarray) -> View:
    """Without spending up to 40% of the time on black bars."""
    region = whole_picture(rgb)
    lengths = (length * FINE_PIXELS / region.edge for length in rgb.shape[1::-1])
    return View.of(region, *(next(edge for edge in _SHORT_EDGES if edge + 1 > length) for length in lengths))


def padded(rgb: np.ndarray) -> Region:
    return whole_picture(rgb, _PADDING)


def for_faces(rgb: np.ndarray) -> View:
    height, width = rgb.shape[:2]
    wanted = 0.9 * _FACE_VIEW_HEIGHT * width / height
    across = next((one for one in _FACE_VIEW_WIDTHS if one >= wanted), _FACE_VIEW_WIDTHS[-1])
    return _fitted(rgb, across, _FACE_VIEW_HEIGHT)


def beside(face: Face) -> View:
    """Where nearly all gestures are shown: within two and a half faces, from the brow to the chest."""
    return View.of(Region(_from(face, 0, 0.45), 6.2 * face.size), 128, 80)


def either_side(face: Face) -> list[View]:
    """The same, more closely."""
    return [coarse(Region(_from(face, way * 1.25, 0.4), 3.3 * face.size)) for way in (-1, 1)]


def within_reach(face: Face) -> View:
    return medium(Region(_from(face, 0, 0.8), 7 * face.size))


def unwatched(rgb: np.ndarray, faces: list[Face]) -> list[Region]:
    """The widest strip that is beside nobody, if someone could be there."""
    height, width = rgb.shape[:2]
    spans = sorted(tuple(face.center[0] + np.array([-2, 2]) * face.size) for face in faces)
    gaps = zip([0, *(right for _, right in spans)], [*(left for left, _ in spans), width], strict=True)
    left, right = max(gaps, key=lambda gap: gap[1] - gap[0])
    strip = Region(np.array([left + right, height]) / 2, max(right - left, height))
    return [strip] if right - left > _ROOM_FOR_ANOTHER * height else []


def around(idle: Hand, rgb: np.ndarray) -> list[Region]:
    """Where the same person's other hand would be, unless the larger tiles have shown that as closely."""
    hand = Region.around_landmarks(idle.landmarks)
    edge = _REACH_HANDS * hand.edge
    return [Region(hand.center - (0, 0.3 * edge), edge)] if edge < tiles(rgb)[0].edge else []


def close_up(palm: Palm) -> View:
    return coarse(Region(palm.center, _CLOSE_UP_PALMS * palm.size))


def _from(face: Face, right: float, down: float) -> np.ndarray:
    return face.center + np.array([right, down]) * face.size


def _fitted(rgb: np.ndarray, width: int, height: int) -> View:
    return View(whole_picture(rgb).center, min(width / rgb.shape[1], height / rgb.shape[0]), width, height)
