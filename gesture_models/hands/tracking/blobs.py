"""A blob: a patch of changed pixels as six numbers, which is all that a blurred hand leaves to go on."""

import cv2
import numpy as np

BLOB_COLUMNS = 6
AREA, X, Y, XX, YY, XY = range(BLOB_COLUMNS)
"""A blob's columns: its area, centre, variances and covariance. Nothing at all is a row of zeros."""

LIMB_SHARE = 0.002
"""Of a frame. What is smaller is no moving arm."""
NO_BLOBS = np.zeros((0, BLOB_COLUMNS))
_MOST_BLOBS = 4
_LEAST_PIXELS = 8
_SPECK = np.ones((2, 2), np.uint8)
_GAP = np.ones((7, 7), np.uint8)


def blobs_in(mask: np.ndarray, scale: float) -> np.ndarray:
    """The largest patches of a thumbnail's mask, largest first, in pixels of the frame."""
    if np.count_nonzero(mask) < _LEAST_PIXELS:
        return NO_BLOBS
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _SPECK)
    # A plain sleeve changes only along its edges, and those belong together.
    _, patches = cv2.connectedComponents(cv2.dilate(solid, _GAP), ltype=cv2.CV_16U)
    rows, columns = np.nonzero(solid)
    owners = patches[rows, columns]
    areas = np.bincount(owners)
    largest = [patch for patch in np.argsort(-areas)[:_MOST_BLOBS] if areas[patch] >= _LEAST_PIXELS]
    if not largest:
        return NO_BLOBS
    weights = (owners == np.array(largest)[:, None]) / scale**2
    return blob_of(columns / scale, rows / scale, weights)


def blob_of(x: np.ndarray, y: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """The blob of points that have these areas, over the last axis."""
    total = areas.sum(axis=-1)
    shares = areas / np.maximum(total, 1e-9)[..., None]
    mean_x, mean_y = (shares * x).sum(axis=-1), (shares * y).sum(axis=-1)
    x, y = x - mean_x[..., None], y - mean_y[..., None]
    spreads = [(shares * product).sum(axis=-1) for product in (x * x, y * y, x * y)]
    return np.stack([total, mean_x, mean_y, *spreads], axis=-1)


def merged(blobs: np.ndarray) -> np.ndarray:
    """One blob for ... x N of them."""
    areas = blobs[..., AREA]
    whole = blob_of(blobs[..., X], blobs[..., Y], areas)
    whole[..., XX:] += (areas[..., None] * blobs[..., XX:]).sum(axis=-2) / np.maximum(whole[..., :1], 1e-9)
    return whole


def padded(steps: list[np.ndarray]) -> np.ndarray:
    """Each step's blobs in one array."""
    table = np.zeros((len(steps), _MOST_BLOBS, BLOB_COLUMNS))
    for row, blobs in zip(table, steps, strict=True):
        row[: len(blobs)] = blobs
    return table
