"""Samples as numbers for the judge of labels: one view of the hand, and one of the picture's thumbnail."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.loading.stored import StoredRows
from gesture_models.dataset.manifest import landmarks_of
from gesture_models.dataset.validation.resemblance import motion_summaries
from gesture_models.features.landmarks import pose_features

_EDGE_ANGLES = np.arange(6, dtype=np.float32) * np.pi / 6


@dataclass(frozen=True)
class View:
    shows: np.ndarray
    """Which of the rows have it."""
    values: np.ndarray
    """A row for each of those."""


def views_of(rows: pd.DataFrame, cache: Cache) -> list[View]:
    """Only a clip's track is read from the cache. The manifest holds the rest."""
    has_hand, has_print = rows["hand_found"].to_numpy(bool), (rows["print"] != b"").to_numpy()
    views = []
    if len(hands := rows[has_hand]):
        if cache.clips:
            views.append(View(has_hand, motion_summaries(StoredRows(hands, cache).tracks())))
        else:
            views.append(View(has_hand, pose_features(landmarks_of(hands))))
    if has_print.any():
        prints = np.frombuffer(b"".join(rows["print"]), np.uint8).astype(np.float32)
        views.append(View(has_print, _movement(prints) if cache.clips else _edges(prints)))
    return views


def judgeable(rows: pd.DataFrame, cache: Cache) -> pd.DataFrame:
    """The rows that have some view. A track that the cache has lost is made again, if its file is at hand."""
    rows = rows[rows["hand_found"] | (rows["print"] != b"")]
    clips = rows[rows["hand_found"] & (rows["form"] != "landmarks") & cache.clips]
    items = items_of(clips, cache.roots)
    _, unopened = cache.fill(items, True, [], "Tracking hands")
    return rows.drop([index for index, item in zip(clips.index, items, strict=True) if item.key in unopened])


def _edges(prints: np.ndarray) -> np.ndarray:
    """For each cell of four by four pixels, the strength of its edges at each angle."""
    down, across = np.array(np.gradient(prints.reshape(-1, 32, 32), axis=(1, 2)))
    strength = np.hypot(down, across) + 1e-6
    # Doubling the angle makes dark on light the same edge as light on dark.
    cosine, sine = (across**2 - down**2) / strength**2, 2 * across * down / strength**2
    cells = [
        _pooled(strength * np.maximum(cosine * np.cos(2 * angle) + sine * np.sin(2 * angle), 0) ** 2, 4)
        for angle in _EDGE_ANGLES
    ]
    return _evened(np.stack(cells, axis=1))


def _movement(prints: np.ndarray) -> np.ndarray:
    """Where each of a clip's four moments differs from the usual."""
    moments = prints.reshape(-1, 4, 16, 16)
    return _evened(_pooled(np.abs(moments - np.median(moments, axis=1, keepdims=True)), 2))


def _pooled(pictures: np.ndarray, edge: int) -> np.ndarray:
    rows = sum(pictures[..., at::edge, :] for at in range(edge))
    return np.asarray(sum(np.asarray(rows)[..., at::edge] for at in range(edge)))


def _evened(cells: np.ndarray) -> np.ndarray:
    roots = np.sqrt(cells.reshape(len(cells), -1))
    return np.asarray(roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 1e-6), np.float32)
