"""Samples as pictures, for reports."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.items import items_of
from gesture_models.errors import MediaError
from gesture_models.features.augment.settings import Augmentation
from gesture_models.vision.crops import Crop
from gesture_models.vision.drawing import INK, contact_sheet, draw_hand, save_picture
from gesture_models.vision.media import Media

TILE_PIXELS = 160
PREVIEW_VARIANTS = 6


def save_samples(path: Path, rows: pd.DataFrame, captions: Sequence[str], roots: Mapping[str, Path]) -> None:
    pictures = [_media(rows.iloc[[index]], roots).middle for index in range(len(rows))]
    save_picture(path, contact_sheet(list(zip(pictures, captions, strict=True)), columns=6, edge=TILE_PIXELS))


def save_preview(
    path: Path,
    rows: pd.DataFrame,
    settings: Augmentation,
    mirrored_labels: Mapping[str, str | None],
    roots: Mapping[str, Path],
) -> None:
    """A row for each sample: as it is, then as training may see it."""
    from gesture_models.features.augment.frames import vary_frames

    rng = np.random.default_rng(settings.seed)
    tiles = []
    for index, label in enumerate(rows["label"]):
        frames = Crop("frame", (0, 0, 1, 1), TILE_PIXELS, 1, False).cut(_media(rows.iloc[[index]], roots))
        tiles.append((frames[0], f"{label} (original)"))
        for variant in range(PREVIEW_VARIANTS):
            opposite = mirrored_labels[label] if settings.mirror and variant % 2 else None
            tiles.append((vary_frames(frames, bool(opposite), settings, rng)[0], opposite or label))
    save_picture(path, contact_sheet(tiles, PREVIEW_VARIANTS + 1, TILE_PIXELS))


def _media(row: pd.DataFrame, roots: Mapping[str, Path]) -> Media:
    picture = np.full((TILE_PIXELS, TILE_PIXELS, 3), INK, np.uint8)
    if row["form"].item() != "landmarks":
        (item,) = items_of(row, roots)
        try:
            media = item.decode()
            return Media.of([(media.flipped() if item.mirrored else media).middle])
        except MediaError:
            pass
    elif stored := row["landmarks"].item():
        # Of a motion, this is the first step.
        points = np.frombuffer(stored, np.float32, 42).reshape(21, 2)
        points = points - (points.min(axis=0) + points.max(axis=0)) / 2
        draw_hand(picture, (points / np.abs(points).max() * 0.35 + 0.5) * TILE_PIXELS)
    return Media.of([picture])
