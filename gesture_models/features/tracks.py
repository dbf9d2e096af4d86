"""The gesturing hand through a clip, and the movement around it: 40 steps of a `NormalisedTrack`."""

from collections.abc import Sequence

import numpy as np

from gesture_models.features.base import ModelInput, Samples, Stored
from gesture_models.hands.footage import Footage
from gesture_models.hands.geometry import FINGERTIPS, KNUCKLES, length, palm_size
from gesture_models.hands.tracking.blobs import AREA, XX, XY, YY, X, Y
from gesture_models.hands.tracking.normalised import PACKED_COLUMNS, STEPS, NormalisedTrack

_LEAST_SQUARE_PALMS = 0.15
_STEP = np.arange(STEPS, dtype=np.float32)


class Tracks(ModelInput):
    shape = (STEPS, PACKED_COLUMNS)

    def read(self, footage: Footage) -> np.ndarray:
        return framed([NormalisedTrack.of(footage.track)], footage.track.ongoing)

    def samples(self, stored: Stored) -> Samples:
        # It brings the renderer with it, which an app need not load.
        from gesture_models.features.augment.stream_windows import StreamWindows

        windows = StreamWindows(stored)
        return Samples(
            lambda picks: framed([windows.tracks[pick] for pick in picks]), windows.varied, windows.review
        )

    def features(self, inputs: np.ndarray) -> np.ndarray:
        return track_features(inputs)


class TracksInCompany(Tracks):
    """Also knows how the person's other hand moves, which tells most signing and mime from commands."""

    def features(self, inputs: np.ndarray) -> np.ndarray:
        return _columns(track_features(inputs), np.arcsinh(8 * inputs[..., 49:]))


def framed(tracks: Sequence[NormalisedTrack], ongoing: bool = False) -> np.ndarray:
    return NormalisedTrack.stacked([track.framed(ongoing) for track in tracks]).packed()


def track_features(inputs: np.ndarray) -> np.ndarray:
    """Batch x steps x columns."""
    read, movement = inputs[..., 42:43], inputs[..., 43:49]
    flat, is_bridged = _bridged(inputs[..., :42], read)
    points = flat.reshape(-1, STEPS, 21, 2)
    is_moving = (movement[..., AREA, None] > _LEAST_SQUARE_PALMS) * np.float32(1)
    centres, has_centre = _bridged(movement[..., [X, Y]], is_moving)
    area = movement[..., AREA, None] * is_moving

    sizes = palm_size(points)[..., None]
    hands = (points - points[:, :, :1]) / sizes[..., None]
    heel = (2 * points[:, :, 0] + points[:, :, 1] + points[:, :, 17]) / 4
    tips = (points[:, :, 8] + points[:, :, 12]) / 2
    middle, was_read = (heel + tips) / 2, np.max(read, axis=1)[:, None]
    origin = was_read * _mean(middle, read) + (1 - was_read) * _mean(centres, area)
    place = _columns(heel - origin, tips - origin, 3 * (np.log(sizes) - _mean(np.log(sizes), read)))
    reach = length(hands[:, :, FINGERTIPS])
    # The palm's area in the picture: zero edge-on, and of opposite sign once the hand has turned over.
    facing = hands[:, :, 5, :1] * hands[:, :, 17, 1:] - hands[:, :, 5, 1:] * hands[:, :, 17, :1]
    hand = _columns(
        is_bridged,
        read,
        # arcsinh keeps small movements in proportion, and one wild jump of the tracker from drowning them.
        np.arcsinh(place),
        np.arcsinh(4 * _speeds(_columns(place, reach, facing), is_bridged)),
        np.arcsinh(2 * _speeds(place[..., :4], is_bridged, steps=4)),
        2 * (reach - 1.3),
        2 * (reach[..., 1:3] - reach[..., 3:]),
        _coarse_pose(hands, facing),
    )

    spreads = np.sqrt(np.maximum(movement[..., [XX, YY]], 0.01))
    centre = centres - _mean(centres, area)
    blob = _columns(
        has_centre,
        np.log(1 + area),
        np.log(spreads) * is_moving,
        movement[..., XY, None] / (spreads[..., :1] * spreads[..., 1:]) * is_moving,
        np.arcsinh(centre),
        np.arcsinh(2 * _speeds(centre, has_centre)),
        np.arcsinh(_speeds(centre, has_centre, steps=4)),
        np.arcsinh(centres - middle) * is_bridged,
    )
    # How near the end a step is, since a gesture that may yet go on is not sure.
    recency = 0 * read + 2 * np.exp((_STEP[:, None] + 1 - STEPS) / 4)
    return _columns(hand * is_bridged, blob * has_centre, recency)


def _coarse_pose(hands: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """Shape and direction: a small, blurred hand does not support a finer account."""

    def between(ends: list[int], starts: list[int]) -> np.ndarray:
        return hands[:, :, ends] - hands[:, :, starts]

    directions = 1.5 * between([9, 5, *FINGERTIPS], [0, 17, 2, *KNUCKLES])
    gaps = length(between([*FINGERTIPS[1:], 4], [*FINGERTIPS[:-1], 10]))
    index = length(between([6, 8, 8], [5, 6, 5]))
    bend = index[..., :1] + index[..., 1:2] - index[..., 2:]
    thumb_out = length(between([4], [17]))
    shape = (2 * gaps - 1, 2 * facing, 3 * np.abs(facing) - 1, 2 * (thumb_out - 1), 4 * bend)
    return _columns(directions[..., 0], directions[..., 1], *shape)


def _bridged(rows: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Batch x steps x N with straight lines across its gaps, and which steps lie between known ones."""
    others, own = known[:, None, :, 0], _STEP[:, None]
    before = np.max(others * (own >= _STEP) * (_STEP + 1), axis=2)[..., None] - 1
    after = STEPS - np.max(others * (own <= _STEP) * (STEPS - _STEP), axis=2)[..., None]
    is_between = (before >= 0) * (after < STEPS) * np.float32(1)
    before, after = (own + is_between * (end - own) for end in (before, after))
    share = (own - before) / np.maximum(after - before, 1)
    return ((before == _STEP) * (1 - share) + (after == _STEP) * share) @ rows, is_between


def _speeds(values: np.ndarray, known: np.ndarray, steps: int = 1) -> np.ndarray:
    """The change over so many steps, or since the first known one."""
    earlier = np.maximum(_STEP[:, None] - steps, np.argmax(known, axis=1)[:, None])
    return values - ((earlier == _STEP) * np.float32(1)) @ values


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (np.sum(values * weights, axis=1) / np.maximum(np.sum(weights, axis=1), 1e-6))[:, None]


def _columns(*blocks: np.ndarray) -> np.ndarray:
    return np.concatenate(blocks, axis=2)
