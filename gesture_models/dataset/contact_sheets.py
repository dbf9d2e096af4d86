"""Samples as pictures, for reports."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.manifest import landmarks_of
from gesture_models.errors import MediaError
from gesture_models.features.augment.settings import Augmentation
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.vision.crops import Crop
from gesture_models.vision.drawing import INK, contact_sheet, draw_hand, save_picture
from gesture_models.vision.media import Media

TILE_PIXELS = 160
PREVIEW_VARIANTS = 6
MOMENTS = 6
_SMALL_HAND = 0.3


def save_samples(path: Path, rows: pd.DataFrame, captions: Sequence[str], roots: Mapping[str, Path]) -> None:
    pictures = [_pictures(rows.iloc[[index]], roots, 1)[0] for index in range(len(rows))]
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
        still = Media.of(_pictures(rows.iloc[[index]], roots, 1))
        frames = Crop("frame", (0, 0, 1, 1), TILE_PIXELS, 1, False).cut(still)
        tiles.append((frames[0], f"{label} (original)"))
        for variant in range(PREVIEW_VARIANTS):
            opposite = mirrored_labels[label] if settings.mirror and variant % 2 else None
            tiles.append((vary_frames(frames, bool(opposite), settings, rng)[0], opposite or label))
    save_picture(path, contact_sheet(tiles, PREVIEW_VARIANTS + 1, TILE_PIXELS))


def sample_moments(row: pd.DataFrame, roots: Mapping[str, Path]) -> list[np.ndarray]:
    """Of a table of one row: enough to tell its gesture by. A still's small hand is also shown from near."""
    pictures = _pictures(row, roots, MOMENTS)
    if row["hand_size"].item() < _SMALL_HAND * max(pictures[0].shape):
        near = Crop("hand", (0, 0, 1, 1), TILE_PIXELS, 1, False)
        pictures.append(near.cut(Media.of(pictures), landmarks_of(row))[0])
    return pictures


def moments_of(media: Media, most: int = MOMENTS) -> list[np.ndarray]:
    if most == 1 or not media.is_clip:
        return [media.middle]
    return list(media.at((np.arange(most) + 0.5) / most * media.seconds))


def _pictures(row: pd.DataFrame, roots: Mapping[str, Path], most: int) -> list[np.ndarray]:
    if row["form"].item() != "landmarks":
        (item,) = items_of(row, roots)
        with suppress(MediaError):
            media = item.decode()
            return moments_of(media.flipped() if item.mirrored else media, most)
    elif stored := row["landmarks"].item():
        return _skeletons(_hands_in(stored, row["frames"].item() > 1), most)
    return [_blank()]


def _hands_in(stored: bytes, is_motion: bool) -> np.ndarray:
    """Moments x hands x 21 x (x, y)."""
    if not is_motion:
        return np.frombuffer(stored, np.float32).reshape(1, -1, 21, 2)
    track = NormalisedTrack.from_bytes(stored)
    return track.packed()[track.read | (not track.read.any()), :42].reshape(-1, 1, 21, 2)


def _skeletons(steps: np.ndarray, most: int) -> list[np.ndarray]:
    count = min(most, len(steps))
    steps = steps[((np.arange(count) + 0.5) / count * len(steps)).astype(int)]
    steps = steps - (steps.min(axis=(0, 1, 2)) + steps.max(axis=(0, 1, 2))) / 2
    pictures = [_blank() for _ in steps]
    for picture, hands in zip(pictures, steps / np.abs(steps).max(), strict=True):
        for points in hands:
            draw_hand(picture, (points * 0.35 + 0.5) * TILE_PIXELS)
    return pictures


def _blank() -> np.ndarray:
    return np.full((TILE_PIXELS, TILE_PIXELS, 3), INK, np.uint8)
