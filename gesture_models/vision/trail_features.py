"""Turns trails into the steps by features that `track_net` reads."""

from collections.abc import Sequence

import numpy as np

from gesture_models.vision.blobs import AREA, XX, XY, YY, X, Y
from gesture_models.vision.geometry import FINGERTIPS, palm_size
from gesture_models.vision.track_features import coarse_pose, palm_facing
from gesture_models.vision.trails import STEPS, Trail

_LEAST_SQUARE_PALMS = 0.15


def whole_trail_features(trails: Sequence[Trail]) -> np.ndarray:
    """For motions that are over."""
    return trail_features(Trail.stacked([trail.framed(ongoing=False) for trail in trails]))


def trail_features(trails: Trail) -> np.ndarray:
    """For a batch of framed trails."""
    read = trails.read
    points, is_bridged = _bridged(trails.points, read)
    sizes = palm_size(np.stack([points.real, points.imag], axis=-1))
    is_moving = trails.movement[..., AREA] > _LEAST_SQUARE_PALMS
    centres, has_centre = _bridged(
        trails.movement[..., X, None] + 1j * trails.movement[..., Y, None], is_moving
    )
    centres = centres[..., 0]

    hands = (points - points[..., :1]) / sizes[..., None]
    heel = (2 * points[..., 0] + points[..., 1] + points[..., 17]) / 4
    tips = (points[..., 8] + points[..., 12]) / 2
    middle = (heel + tips) / 2
    blob_area = trails.movement[..., AREA] * is_moving
    origin = np.where(read.any(axis=1, keepdims=True), _mean(middle, read), _mean(centres, blob_area))
    place = _columns(heel - origin, tips - origin, 3 * (np.log(sizes) - _mean(np.log(sizes), read)))

    flat = hands.reshape(-1, 21)
    reach = np.abs(hands[..., FINGERTIPS])
    facing = palm_facing(flat).reshape(read.shape)
    hand = _columns(
        np.ones(read.shape),
        read,
        # arcsinh keeps small movements in proportion, and one wild jump of the tracker from drowning them.
        np.arcsinh(place),
        np.arcsinh(4 * _speeds(_columns(place, reach, facing), is_bridged)),
        np.arcsinh(2 * _speeds(place[..., :4], is_bridged, steps=4)),
        2 * (reach - 1.3),
        2 * (reach[..., 1:3] - reach[..., 3:]),
        np.column_stack(coarse_pose(flat)).reshape(*read.shape, -1),
    )

    spreads = np.sqrt(np.maximum(trails.movement[..., [XX, YY]], 0.01))
    centre = _columns(centres - _mean(centres, blob_area))
    blob = _columns(
        np.ones(read.shape),
        np.log1p(blob_area),
        np.log(spreads) * is_moving[..., None],
        trails.movement[..., XY] / spreads.prod(axis=-1) * is_moving,
        np.arcsinh(centre),
        np.arcsinh(2 * _speeds(centre, has_centre)),
        np.arcsinh(_speeds(centre, has_centre, steps=4)),
        np.arcsinh(_columns(centres - middle)) * is_bridged[..., None],
    )
    # How near the end a step is, since a gesture that may yet go on is not sure.
    recency = np.broadcast_to(np.exp(np.arange(1 - STEPS, 1) / 4), read.shape)
    return _columns(hand * is_bridged[..., None], blob * has_centre[..., None], 2 * recency)


def _bridged(rows: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Batch x steps x N with straight lines across its gaps, and which steps lie between known ones."""
    steps = np.arange(STEPS)
    before = np.maximum.accumulate(np.where(known, steps, -1), axis=1)
    after = np.minimum.accumulate(np.where(known, steps, STEPS)[:, ::-1], axis=1)[:, ::-1]
    is_between = (before >= 0) & (after < STEPS)
    before, after = np.where(is_between, before, steps), np.where(is_between, after, steps)
    share = ((steps - before) / np.maximum(after - before, 1)).astype(np.float32)[..., None]
    batch = np.arange(len(rows))[:, None]
    return rows[batch, before] * (1 - share) + rows[batch, after] * share, is_between


def _speeds(values: np.ndarray, known: np.ndarray, steps: int = 1) -> np.ndarray:
    """The change over so many steps, or since the first known one."""
    earlier = np.maximum(np.arange(STEPS) - steps, known.argmax(axis=1)[:, None])
    return values - values[np.arange(len(values))[:, None], earlier]


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=1, keepdims=True) / np.maximum(
        weights.sum(axis=1, keepdims=True), 1e-6
    )


def _columns(*blocks: np.ndarray) -> np.ndarray:
    """Batch x steps x columns. A complex block gives two."""
    parts = [part for one in blocks for part in ((one.real, one.imag) if np.iscomplexobj(one) else (one,))]
    return np.concatenate([np.atleast_3d(part) for part in parts], axis=2, dtype=np.float32)
