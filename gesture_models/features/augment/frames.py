"""Varying pictures and clips for training. The only module that knows albumentations."""

import threading
from functools import lru_cache
from typing import Any

import albumentations as A
import cv2
import numpy as np

from gesture_models.features.augment.settings import Augmentation

_LEVELS = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3)


def vary_frames(
    frames: np.ndarray, mirror: bool, settings: Augmentation, rng: np.random.Generator
) -> np.ndarray:
    """Every frame gets the same change.

    Albumentations changes a picture of coordinates and a strip of levels, and each frame is then looked up
    through those two. A clip is so resampled once, however many changes it gets.
    """
    count, size = frames.shape[:2]
    geometry, light = _pipelines(settings, size, mirror, threading.get_ident())
    geometry.set_random_seed(int(rng.integers(2**31)))
    light.set_random_seed(int(rng.integers(2**31)))
    origins = geometry(image=_coordinates(size))["image"] * (size - 1)
    # A hair inside the edge, so that no pixel takes OpenCV's slow path for borders.
    origins = np.clip(origins, 0, size - 1.02)
    whole, fraction = cv2.convertMaps(origins[..., 0], origins[..., 1], cv2.CV_16SC2)
    varied = np.empty_like(frames)
    for frame, target in zip(frames, varied, strict=True):
        cv2.remap(frame, whole, fraction, cv2.INTER_LINEAR, dst=target)
    strip = varied.reshape(count * size, size, 3)
    cv2.LUT(strip, light(image=_LEVELS.copy())["image"], dst=strip)
    return varied


@lru_cache(maxsize=16)
def _coordinates(size: int) -> np.ndarray:
    steps = np.linspace(0, 1, size, dtype=np.float32)
    return np.dstack(np.meshgrid(steps, steps))


@lru_cache(maxsize=256)
def _pipelines(settings: Augmentation, size: int, mirror: bool, thread: int) -> tuple[A.Compose, A.Compose]:
    """A pipeline holds its own random state, so each thread has its own."""
    border = {"border_mode": cv2.BORDER_REPLICATE}
    geometry: list[Any] = [A.HorizontalFlip(p=1)] if mirror else []
    if settings.rotate or settings.zoom:
        turn, scale = (-settings.rotate, settings.rotate), (1 - settings.zoom, 1 + settings.zoom)
        geometry.append(A.Affine(rotate=turn, scale=scale, keep_ratio=True, p=0.8, **border))
    if settings.crop:
        area = ((1 - settings.crop) ** 2, 1)
        geometry.append(A.RandomResizedCrop((size, size), scale=area, ratio=(0.9, 1.1), p=0.6))
    if settings.distort:
        geometry.append(A.GridDistortion(3, (-settings.distort, settings.distort), p=0.25, **border))
    cast = (-60 * settings.light, 60 * settings.light)
    light = [
        A.RandomBrightnessContrast(settings.light * 0.6, settings.light, p=0.8),
        A.RGBShift(cast, cast, cast, p=0.3),
    ]
    return A.Compose(geometry, seed=0), A.Compose(light if settings.light else [], seed=0)
