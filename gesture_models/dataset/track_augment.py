"""Varies a track as another performer, camera or tracker run would."""

from dataclasses import replace

import numpy as np

from gesture_models.dataset.landmark_augment import reshape_hands
from gesture_models.vision.geometry import as_complex, palm_size
from gesture_models.vision.hands import Track


def vary_track(track: Track, rng: np.random.Generator) -> Track:
    """The same gesture at another pace, reach and tilt, by another hand, with other frames lost."""
    seen = track.seen
    if not seen.any():
        return track
    landmarks = track.landmarks[seen]
    size = palm_size(landmarks).mean()
    points = as_complex(landmarks)
    blurred = _blurred(points, rng)

    path = points[:, :1] - points[:, 0].mean()
    path = path.real * np.exp(rng.normal(0, 0.22)) + 1j * path.imag * np.exp(rng.normal(0, 0.22))
    path += 0.025 * size * _noise(rng, path.shape).cumsum(axis=0)
    hands = reshape_hands(points, rng, alike=True) * np.exp(1j * rng.normal(0, 0.13))
    if rng.random() < 0.3:
        # Through blur the tracker carries its last reading along, from either end.
        hands[blurred] = hands[blurred][rng.choice([0, -1])]
    # The tracker misjudges a hand's size and lean from frame to frame, and now and then its fingers.
    hands *= np.exp(rng.uniform(0, 0.05) * _noise(rng, path.shape))
    shakiness = rng.uniform(0, 0.04) + 0.15 * (rng.random(path.shape) < 0.05)
    hands += shakiness * size * _noise(rng, hands.shape)
    varied = (path + hands) * np.exp(1j * rng.normal(0, 0.1)) + points[:, 0].mean()

    result = np.full_like(track.landmarks, np.nan)
    kept = _kept(len(varied), rng)
    if rng.random() < 0.25 and kept[: blurred.start].any() and kept[blurred.stop :].any():
        kept[blurred] = False
    result[np.flatnonzero(seen)[kept]] = np.stack([varied.real, varied.imag], axis=-1)[kept]
    return replace(track, times=_repaced(track.times, rng), landmarks=result)


def _blurred(points: np.ndarray, rng: np.random.Generator) -> slice:
    """A few steps around one of the fastest."""
    speeds = np.abs(points[:, 12] - np.concatenate([points[:1, 12], points[:-1, 12]]))
    fastest = int(np.argmax(speeds * rng.random(len(speeds))))
    before, after = rng.integers(1, 4, 2)
    return slice(max(fastest - before, 0), fastest + after)


def _kept(steps: int, rng: np.random.Generator) -> np.ndarray:
    """Which sightings survive: some go at random, and the entry or the exit may be missed."""
    kept = rng.random(steps) > rng.uniform(0, 0.25)
    first, last = (rng.uniform(0, 0.22, 2) * (rng.random(2) < 0.5) * steps).astype(int)
    kept[:first] = kept[steps - last :] = False
    return kept if kept.any() else ~kept


def _repaced(times: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pace = rng.normal(0, 0.2) + np.interp(np.linspace(0, 4, len(times)), range(5), rng.normal(0, 0.25, 5))
    return times[0] + (np.diff(times, prepend=times[0]) * np.exp(pace)).cumsum()


def _noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)
