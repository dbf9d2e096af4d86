"""Varies tracks as another performer, camera or tracker run would."""

from dataclasses import replace

import numpy as np

from gesture_models.features.augment.landmarks import reshape_hands
from gesture_models.hands.tracking.blobs import AREA, XX, XY, YY, X, Y, merged
from gesture_models.hands.tracking.normalised import STEPS, NormalisedTrack


def window(
    track: NormalisedTrack, start: float, end: float, closing: int, rng: np.random.Generator
) -> NormalisedTrack:
    """The steps from `start` to `end` at another pace, framed, and followed by `closing` empty ones."""
    least_pace = (end - start) / (STEPS - closing - 1)
    pace = np.exp(rng.normal(0, 0.18) + np.interp(np.arange(STEPS), (0, 13, 26, 39), rng.normal(0, 0.15, 4)))
    places = (pace * max(min(least_pace, 1.3) / pace.mean(), 1)).cumsum()
    places += end - places[-1 - closing]
    return track.at(places, (places > start - 0.5) & (places < end + 0.01))


def after(earlier: NormalisedTrack, track: NormalisedTrack, gap: int) -> NormalisedTrack:
    """A framed track, with the end of another in the empty steps before it."""
    count = track.span[0] - gap
    if count <= 0:
        return track
    end = STEPS - max(earlier.span[1] + 1, count)
    fields = zip(vars(earlier).values(), vars(track).values(), strict=True)
    return NormalisedTrack(
        *(np.concatenate([old[STEPS - end - count : STEPS - end], new[count:]]) for old, new in fields)
    )


def with_both_hands(track: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """A framed track, while the person's other hand makes its mirror image."""
    other = track.flipped()
    blobs = other.movement.copy()
    blobs[:, X] += merged(track.movement)[X] - merged(blobs)[X] + rng.choice((-1, 1)) * rng.uniform(1.5, 5)
    blobs[:, Y] += merged(track.movement)[Y] - merged(blobs)[Y] + rng.normal(0, 0.5)
    speeds = np.abs(np.diff(other.points, axis=0, prepend=other.points[:1])).mean(axis=1)
    # The second hand is often found late.
    is_read = other.read & (np.arange(STEPS) >= other.span[0] + rng.uniform(-4, 6))
    return replace(
        track, movement=merged(np.stack([track.movement, blobs], axis=1)), company=speeds * is_read
    )


def vary_tracks(tracks: NormalisedTrack, rng: np.random.Generator) -> NormalisedTrack:
    """A batch of the same gestures at another reach and tilt, by other hands, with other frames lost."""
    count = len(tracks.read)
    stretch = np.exp(rng.normal(0, 0.17, (2, count, 1)))
    tilt = np.exp(1j * rng.normal(0, 0.11, (count, 1)))

    def moved(places: np.ndarray) -> np.ndarray:
        return (places.real * stretch[0] + 1j * places.imag * stretch[1]) * tilt

    middles = tracks.points[..., 9]
    speeds = np.abs(np.diff(tracks.points[..., [0, 12]], axis=1, prepend=tracks.points[:, :1, [0, 12]])).max(
        axis=2
    )
    speeds[:, 1:] = (speeds[:, 1:] + np.roll(speeds, -1, axis=1)[:, 1:]) / 2
    hands = reshape_hands(tracks.points, rng).astype(np.complex64)
    hands -= hands[..., 9:10]
    # The tracker misjudges a hand's size and lean from frame to frame, and its fingers most when it is fast.
    wobble = rng.uniform(0, 0.05, (count, 1)) * _noise(rng, middles.shape) + 1j * rng.normal(
        0, 0.1, (count, 1)
    )
    hands *= (np.exp(wobble) * tilt).astype(np.complex64)[..., None]
    is_wild = rng.random(middles.shape) < rng.uniform(0, 0.08, (count, 1))
    shakiness = rng.uniform(0, 0.04, (count, 1)) * (1 + 2 * np.minimum(speeds, 1)) + 0.15 * is_wild
    shakiness *= rng.random((count, 1)) < 0.85
    hands += shakiness.astype(np.float32)[..., None] * _noise(rng, hands.shape)
    drift = rng.uniform(0, 0.025, (count, 1)) * _noise(rng, middles.shape).cumsum(axis=1)
    points = hands + (moved(middles) + drift).astype(np.complex64)[..., None]

    blobs = tracks.movement.copy()
    centres = moved(blobs[..., X] + 1j * blobs[..., Y])
    centres += rng.uniform(0, 0.25, (count, 1)) * _noise(rng, middles.shape) + 0.25 * _noise(rng, (count, 1))
    blobs[..., X], blobs[..., Y] = centres.real, centres.imag
    # The other hand of someone who gestures may shift a little, and the tracker's readings of it tremble.
    company = tracks.company * np.exp(rng.normal(0, 0.3, (count, 1)))
    company += rng.uniform(-0.2, 0.08, (count, 1)).clip(0) * rng.exponential(1, company.shape) * tracks.read
    return NormalisedTrack(points, _still_read(tracks.read, speeds, rng), _disturbed(blobs, rng), company)


def _still_read(read: np.ndarray, speeds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Blur loses a fast hand, and the detector takes some steps to find it again."""
    count = len(read)
    blurring_speed = np.exp(rng.uniform(np.log(0.25), np.log(4), (count, 1)))
    is_lost = speeds * np.exp(rng.normal(0, 0.3, read.shape)) > blurring_speed
    is_lost |= (rng.random(read.shape) < rng.uniform(-0.06, 0.08, (count, 1))) | ~read
    stays_lost = rng.random(read.shape) < rng.uniform(0, 0.65, (count, 1))
    for step in range(1, STEPS):
        is_lost[:, step] |= is_lost[:, step - 1] & stays_lost[:, step]
    # With next to no readings left, most labels could not be told.
    is_spoilt = (~is_lost).sum(axis=1) < np.minimum(read.sum(axis=1), 3)
    return np.where(is_spoilt[:, None], read, ~is_lost)


def _disturbed(blobs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other contrast, repeated frames, and shadows or a second limb moving nearby."""
    count = len(blobs)
    blobs[..., AREA] *= np.exp(rng.normal(0, 0.35, (count, 1)) + rng.normal(0, 0.2, (count, STEPS)))
    spread = np.exp(rng.normal(0.05, 0.25, (count, 1, 2)) + rng.normal(0, 0.15, (count, STEPS, 2)))
    blobs[..., [XX, YY]] *= spread
    blobs[..., XY] *= np.sqrt(spread.prod(axis=2))

    stray = np.zeros_like(blobs)
    usual = merged(blobs)[:, None]
    share = rng.uniform(-0.3, 0.25, (count, 1)).clip(0) * blobs[..., AREA]
    is_constant = rng.random((count, 1)) < 0.12
    stray[..., AREA] = (share + is_constant * rng.uniform(0, 1.5, (count, 1))) * rng.exponential(
        1, (count, STEPS)
    )
    stray[..., X:XX] = (
        usual[..., X:XX] + rng.normal(0, 2, (count, 1, 2)) + rng.normal(0, 0.7, (count, STEPS, 2))
    )
    stray[..., XX:XY] = rng.uniform(0.1, 1.5, (count, 1, 2))
    blobs = merged(np.stack([blobs, stray], axis=2))
    blobs[rng.random((count, STEPS)) < rng.uniform(-0.1, 0.12, (count, 1))] = 0
    return blobs


def _noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0]
