"""A sample that is only landmarks, as the manifest stores it."""

from dataclasses import replace
from typing import Any

import numpy as np

from gesture_models.hands.geometry import KNUCKLES
from gesture_models.hands.tracking.blobs import XX, XY, blob_of
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.hands.types import Track
from gesture_models.sources.landmarks.record import TableSample
from gesture_models.sources.sample import Sample

LONGEST_SECONDS = 600

# The hand's joints, then five places along the forearm, in palms from the wrist.
_FOREARM = np.linspace(0.3, 2.3, 5)[:, None]
_PART_SIZES = [21, len(_FOREARM)]
_SQUARE_PALMS = np.repeat([0.13, 0.5], _PART_SIZES)
# How far a part must move in a step for all of its pixels to change.
_WIDTHS = np.repeat([0.2, 0.5], _PART_SIZES)


def measured_landmarks(sample: Sample, digest: str, mirrored: bool, fps: float) -> dict[str, Any]:
    from_table = sample if isinstance(sample, TableSample) else None
    stretch = (from_table.aspect if from_table else 1) * (-1 if mirrored else 1)
    points = np.reshape(sample.landmarks, (-1, 21, 2)) * (stretch, 1)
    if not sample.times:
        partner = np.reshape(sample.partner, (-1, 2)) * (stretch, 1)
        hands = {"landmarks": points, "partner": partner}
        return {"hand_found": True} | {name: one.astype(np.float32).tobytes() for name, one in hands.items()}
    times = np.array(sample.times) / (fps if from_table and not from_table.is_timed else 1)
    if times[-1] > LONGEST_SECONDS:
        return {
            "problem": f"lasts {times[-1]:,.0f} s, over the limit of {LONGEST_SECONDS}",
            "fault": "unreadable",
        }
    track = NormalisedTrack.of(Track(times, points, ~np.isnan(points[:, 0, 0]), np.zeros((len(times), 6))))
    movement = _likely_movement(track, np.random.default_rng(int(digest, 16)))
    packed = replace(track, movement=movement).packed()
    return {"hand_found": True, "frames": len(times), "landmarks": packed.tobytes()}


def _likely_movement(track: NormalisedTrack, rng: np.random.Generator) -> np.ndarray:
    """The blobs that this hand and its forearm would have made on film.

    Left empty, they would tell a model which clips came from a table, and so which labels to expect.
    """
    hand = np.stack([track.points.real, track.points.imag], axis=-1)
    wrist = hand[:, :1]
    # An elbow is somewhere between straight behind the hand and below it, and moves less than it does.
    heading = wrist - hand[:, KNUCKLES].mean(axis=1, keepdims=True) + (0, rng.uniform(0, 1))
    heading /= np.maximum(np.linalg.norm(heading, axis=-1, keepdims=True), 1)
    forearm = wrist + _FOREARM * heading
    forearm += rng.uniform(0.1, 0.4) * _FOREARM * (forearm.mean(axis=0) - forearm)
    now = np.concatenate([hand, forearm], axis=1)
    before = np.concatenate([now[:1], now[:-1]])
    contrast = np.repeat(rng.uniform((0.5, 0.15), 1.2), _PART_SIZES)
    areas = _SQUARE_PALMS * contrast * np.clip(np.linalg.norm(now - before, axis=-1) / _WIDTHS - 0.12, 0, 1)
    # Pixels change both where a part was, and where it is.
    both = np.concatenate([now, before], axis=1)
    blobs = blob_of(both[..., 0], both[..., 1], np.hstack([areas, areas]))
    blobs[:, XX:XY] += 0.06
    return blobs.astype(np.float32)
