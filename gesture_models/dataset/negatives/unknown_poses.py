"""Makes up poses that a task does not know, by giving one hand another's fingers.

A classifier that has seen only its own gestures and idle hands takes any new pose for the nearest gesture.
"""

import numpy as np
import pandas as pd

from gesture_models.dataset.manifest import landmarks_of
from gesture_models.hands.geometry import KNUCKLES, as_complex
from gesture_models.labels import NONE

_FINGERS = np.array(KNUCKLES)[:, None] + np.arange(1, 4)
# A fingertip's distance from the wrist, over that of the finger's middle joint.
_CURLED, _HALF_BENT, _STRETCHED = 0.9, 1.05, 1.2
_SHARE_OF_GESTURES = 0.15
_MOST_POSES = 20_000
_TRIES_PER_POSE = 20
_USUAL_SHARE = 0.1
_EDGE_ON_SHARE = 0.15
_EDGE_ON_WIDTH = 0.25


def with_unknown_poses(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The rows, and made-up ones labelled `none` as a landmark table of their own."""
    gestures = rows[rows["hand_found"] & (rows["label"] != NONE)]
    count = min(round(_SHARE_OF_GESTURES * len(gestures)), _MOST_POSES)
    made = unknown_poses(
        landmarks_of(gestures), gestures["label"].to_numpy(), count, np.random.default_rng(seed)
    )
    fields = {"source": "made-up poses", "label": NONE, "form": "landmarks", "weight": 1.0, "partner": b""}
    added = gestures.head(len(made)).assign(
        **fields, handedness=0, landmarks=[hand.tobytes() for hand in made]
    )
    return pd.concat([rows, added], ignore_index=True)


def unknown_poses(
    landmarks: np.ndarray, labels: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Up to `count` x 21 x 2 hands, turned or with fingers up and down in a way that no label shows."""
    if not count:
        return landmarks[:0]
    points = as_complex(landmarks)
    up = points[:, KNUCKLES].mean(axis=1, keepdims=True) - points[:, :1]
    hands = (points - points[:, :1]) / np.where(up == 0, 1, up)
    is_flipped = (hands[:, 5] - hands[:, 17]).imag < 0
    hands = np.where(is_flipped[:, None], hands.conj(), hands)
    reach = np.abs(hands[:, _FINGERS[:, 2]]) / np.maximum(np.abs(hands[:, _FINGERS[:, 0]]), 1e-6)
    states = (reach > _STRETCHED).astype(int) - (reach < _CURLED)

    hosts, donors = rng.integers(len(hands), size=(2, _TRIES_PER_POSE * count))
    is_given = rng.random((len(hosts), 4)) < 0.4
    mixed = np.where(is_given, states[donors], states[hosts])
    kept = np.flatnonzero(mixed.all(axis=1) & ~_is_known(mixed > 0, reach > _HALF_BENT, labels))[:count]
    hosts, donors, is_given = hosts[kept], donors[kept], is_given[kept]

    made = hands[hosts]
    given = hands[donors][:, _FINGERS] + (made - hands[donors])[:, KNUCKLES, None]
    made[:, _FINGERS] = np.where(is_given[..., None], given, made[:, _FINGERS])
    if len(flat := _flat_hands(hands, reach, labels)):
        # A flat hand seen edge-on, as in prayer or at the lips, has the same fingers up as a raised palm.
        turned = rng.choice(flat, round(_EDGE_ON_SHARE * len(made)))
        hosts[: len(turned)] = turned
        made[: len(turned)] = hands[turned].real + 1j * hands[turned].imag * rng.uniform(
            0, 0.3, (len(turned), 1)
        )
    made = np.where(is_flipped[hosts, None], made.conj(), made) * up[hosts]
    return np.stack([made.real, made.imag], axis=-1).astype(np.float32)


def _flat_hands(hands: np.ndarray, reach: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Those with all fingers up, unless some label is shown that way edge-on."""
    is_flat = (reach > _STRETCHED).all(axis=1)
    is_edge_on = is_flat & (np.abs((hands[:, 5] - hands[:, 17]).imag) < _EDGE_ON_WIDTH)
    is_taken = pd.Series(is_edge_on).groupby(labels).mean().max() >= _USUAL_SHARE
    return np.flatnonzero(is_flat & (not is_taken))


def _is_known(mixed: np.ndarray, is_up: np.ndarray, labels: np.ndarray) -> np.ndarray:
    bits = 2 ** np.arange(4)
    shares = [
        np.bincount(is_up[labels == label] @ bits, minlength=16) / (labels == label).sum()
        for label in np.unique(labels)
    ]
    return np.max(shares, axis=0)[mixed @ bits] >= _USUAL_SHARE
