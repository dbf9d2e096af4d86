"""Varying pictures and clips for training. The only module that knows albumentations."""

import threading
from functools import lru_cache
from typing import Any

import albumentations as A
import cv2
import numpy as np

from gesture_models.dataset.settings import Augmentation


def vary_frames(
    frames: np.ndarray, mirror: bool, settings: Augmentation, rng: np.random.Generator
) -> np.ndarray:
    """Every frame gets the same change."""
    pipeline = _pipeline(settings, frames.shape[1], mirror, threading.get_ident())
    pipeline.set_random_seed(int(rng.integers(2**31)))
    return pipeline(image=frames[0])["image"][None] if len(frames) == 1 else pipeline(images=frames)["images"]


@lru_cache(maxsize=256)
def _pipeline(settings: Augmentation, size: int, mirror: bool, thread: int) -> A.Compose:
    """A pipeline holds its own random state, so each thread has its own."""
    return A.Compose([A.HorizontalFlip(p=1)] * mirror + _transforms(settings, size), seed=0)


def _transforms(settings: Augmentation, size: int) -> list[Any]:
    border = {"border_mode": cv2.BORDER_REPLICATE}
    transforms = []
    if settings.rotate or settings.zoom:
        turn, scale = (-settings.rotate, settings.rotate), (1 - settings.zoom, 1 + settings.zoom)
        transforms.append(A.Affine(rotate=turn, scale=scale, keep_ratio=True, p=0.8, **border))
    if settings.crop:
        area = ((1 - settings.crop) ** 2, 1)
        transforms.append(A.RandomResizedCrop((size, size), scale=area, ratio=(0.9, 1.1), p=0.6))
    if settings.distort:
        transforms.append(A.GridDistortion(3, (-settings.distort, settings.distort), p=0.25, **border))
    if settings.light:
        cast = (-60 * settings.light, 60 * settings.light)
        transforms.append(A.RandomBrightnessContrast(settings.light * 0.6, settings.light, p=0.8))
        transforms.append(A.RGBShift(cast, cast, cast, p=0.3))
    return transforms
