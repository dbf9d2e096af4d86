"""Frame filters that leave little but the hand. Each takes RGB and gives grey."""

import cv2
import numpy as np

Hsv = tuple[int, int, int]

_HUES = 180
_ELLIPSE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def binary(rgb: np.ndarray) -> np.ndarray:
    """Dark outlines on white. For plain backgrounds."""
    smooth = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (5, 5), 2)
    edges = cv2.adaptiveThreshold(smooth, 255, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY_INV, 11, 2)
    return cv2.threshold(edges, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]


def skin(rgb: np.ndarray, hsv_range: tuple[Hsv, Hsv]) -> np.ndarray:
    """Black wherever the colour is outside `hsv_range`. From a higher hue to a lower one, it passes red."""
    low, high = np.array(hsv_range)
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    mask = cv2.inRange(hsv, low, high)
    if low[0] > high[0]:
        turn = np.array([_HUES, 0, 0])
        mask = cv2.bitwise_or(cv2.inRange(hsv, low, high + turn), cv2.inRange(hsv, low - turn, high))
    mask = cv2.GaussianBlur(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _ELLIPSE), (15, 15), 1)
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return cv2.bitwise_and(gray, gray, mask=mask)
