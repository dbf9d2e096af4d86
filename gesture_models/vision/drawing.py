"""Landmarks, captions and contact sheets, drawn on RGB arrays."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gesture_models.vision.media import shrink

_CHAINS = ((0, 1, 2, 3, 4), (0, 5, 6, 7, 8), (9, 10, 11, 12), (13, 14, 15, 16), (0, 17, 18, 19, 20))
BONES = [bone for chain in (*_CHAINS, (5, 9, 13, 17)) for bone in pairwise(chain)]
INK, PAPER, ACCENT = (24, 28, 36), (255, 255, 255), (0, 200, 150)


def draw_hand(picture: np.ndarray, landmarks: np.ndarray) -> None:
    points = [(int(x), int(y)) for x, y in landmarks.round()]
    thickness = max(1, round(float(np.ptp(landmarks, axis=0).max()) / 70))
    for start, end in BONES:
        cv2.line(picture, points[start], points[end], PAPER, thickness, cv2.LINE_AA)
    for point in points:
        cv2.circle(picture, point, thickness + 1, ACCENT, -1, cv2.LINE_AA)


def draw_caption(picture: np.ndarray, text: str, left: float, bottom: float, scale: float) -> None:
    """White on dark, moved as needed to stay inside the picture."""
    (width, height), descent = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    x = int(max(0, min(left, picture.shape[1] - width - 4)))
    y = int(min(picture.shape[0], max(bottom, height + descent + 4)))
    cv2.rectangle(picture, (x, y - height - descent - 4), (x + width + 4, y), INK, -1)
    cv2.putText(
        picture, text, (x + 2, y - descent - 1), cv2.FONT_HERSHEY_SIMPLEX, scale, PAPER, 1, cv2.LINE_AA
    )


def contact_sheet(tiles: Sequence[tuple[np.ndarray, str]], columns: int, edge: int = 160) -> np.ndarray:
    pitch = edge + 4
    rows = math.ceil(len(tiles) / columns)
    sheet = np.full((rows * pitch, min(columns, len(tiles)) * pitch, 3), 240, np.uint8)
    for index, (picture, caption) in enumerate(tiles):
        growth = max(1, math.ceil(edge / max(picture.shape[:2])))
        fitted = shrink(cv2.resize(picture, None, fx=growth, fy=growth), edge)
        tile = np.full((edge, edge, 3), INK, np.uint8)
        top, left = (edge - fitted.shape[0]) // 2, (edge - fitted.shape[1]) // 2
        tile[top : top + fitted.shape[0], left : left + fitted.shape[1]] = fitted
        if caption:
            draw_caption(tile, caption, 0, edge, 0.38)
        row, column = divmod(index, columns)
        sheet[row * pitch : row * pitch + edge, column * pitch : column * pitch + edge] = tile
    return sheet


def save_picture(path: Path, rgb: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rgb).save(path, quality=90)
