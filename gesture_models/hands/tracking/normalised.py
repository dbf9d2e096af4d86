"""A track at twelve steps a second, in palms, so that frame rate and distance drop out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesture_models.hands.geometry import as_complex, palm_size
from gesture_models.hands.tracking.blobs import AREA, XY, X
from gesture_models.hands.types import Track

STEP_SECONDS = 1 / 12
STEPS = 40
CLOSING_STEPS = 4
"""A clip that is over ends in this many empty steps, as a stream does once the hand has gone."""

_LEAST_SQUARE_PALMS = 0.2
PACKED_COLUMNS = 50


@dataclass(frozen=True)
class NormalisedTrack:
    """One track, or with a further first axis on each field, a batch."""

    points: np.ndarray
    """Steps x 21 complex landmarks, which mean nothing at a step that is not `read`."""
    read: np.ndarray
    movement: np.ndarray
    """A blob for each step."""
    company: np.ndarray
    """How far the same person's other hand moves in each step."""

    @classmethod
    def of(cls, track: Track) -> "NormalisedTrack":
        """The track must have seen a hand."""
        known = track.read if track.read.any() else track.seen
        size = float(np.median(palm_size(track.landmarks[known])))
        grid = np.arange(track.times[-1], track.times[0] - STEP_SECONDS / 2, -STEP_SECONDS)[::-1]
        places = np.interp(grid, track.times[known], np.arange(known.sum()))
        points = _between(as_complex(track.landmarks[known]), places) / size
        nearest = track.times[known][places.round().astype(int)]
        read = (np.abs(grid - nearest) <= 0.62 * STEP_SECONDS) & track.read.any()
        movement = track.movement / size ** np.array([2, 1, 1, 2, 2, 2])
        places = np.interp(grid, track.times, np.arange(len(track.times)))
        company = (
            0 * grid if track.company is None else np.interp(grid, track.times, track.company) * STEP_SECONDS
        )
        blobs = _blobs_between(movement, places).astype(np.float32)
        return cls(points.astype(np.complex64), read, blobs, company.astype(np.float32))

    @classmethod
    def stacked(cls, tracks: Sequence["NormalisedTrack"]) -> "NormalisedTrack":
        return cls(*(np.stack(field) for field in zip(*(vars(one).values() for one in tracks), strict=True)))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "NormalisedTrack":
        steps = np.frombuffer(stored, np.float32).reshape(-1, PACKED_COLUMNS)
        return cls(
            steps[:, :42].copy().view(np.complex64), steps[:, 42] > 0, steps[:, 43:49].copy(), steps[:, 49]
        )

    def packed(self) -> np.ndarray:
        """For each step: 21 x (x, y), whether they were read, the blob, and the company."""
        points = np.ascontiguousarray(self.points, np.complex64).view(np.float32)
        return np.concatenate(
            [points, self.read[..., None], self.movement, self.company[..., None]], axis=-1, dtype=np.float32
        )

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last step at which anything is read or moves."""
        steps = np.flatnonzero(self.read | (self.movement[:, AREA] > _LEAST_SQUARE_PALMS))
        return (int(steps[0]), int(steps[-1])) if len(steps) else (0, len(self.read) - 1)

    def framed(self, ongoing: bool) -> "NormalisedTrack":
        """`STEPS` long, with the end at the end. A longer track is played faster."""
        first, last = self.span
        end, closing = (len(self.read) - 1, 0) if ongoing else (last, CLOSING_STEPS)
        pace = max((end - first) / (STEPS - closing - 1), 1)
        places = end + pace * np.arange(closing + 1 - STEPS, closing + 1)
        return self.at(places, (places > first - 0.5) & (places < end + 0.5))

    def at(self, places: np.ndarray, shown: np.ndarray) -> "NormalisedTrack":
        """At fractional steps. Beyond either end the hand stands still, and a step not `shown` is empty."""
        inside = places.clip(0, len(self.read) - 1)
        movement = _blobs_between(self.movement, inside)
        is_empty, nearest = ~shown | (np.abs(places - inside) > 0.5), inside.round().astype(int)
        movement[is_empty] = 0
        return NormalisedTrack(
            _between(self.points, inside),
            self.read[nearest] & shown,
            movement,
            self.company[nearest] * ~is_empty,
        )

    def flipped(self) -> "NormalisedTrack":
        movement = self.movement.copy()
        movement[..., [X, XY]] *= -1
        return NormalisedTrack(-self.points.conj(), self.read, movement, self.company)


def _between(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    before, after = rows[places.astype(int)], rows[np.ceil(places).astype(int)]
    return before + (places % 1).astype(np.float32)[:, None] * (after - before)


def _blobs_between(blobs: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Weighted by area, because a step at which nothing moves has no place."""
    weighted = blobs * blobs[:, :1]
    weighted[:, AREA] = blobs[:, AREA]
    mixed = _between(weighted, places)
    mixed[:, X:] /= np.maximum(mixed[:, :1], 1e-9)
    return mixed
