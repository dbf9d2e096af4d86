"""Finding pictures and clips that were resized, re-encoded or barely changed."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gesture_models.dataset.loading.facts import PRINT_BYTES

# In grey levels of a print. Halving a photo and saving it at JPEG quality 60 stays well within these.
MOST_DIFFERENCE = 12
MOST_MEAN_DIFFERENCE = 2.0
# Comparing only the nearest few bounds the work when a still camera makes thousands of frames alike.
NEIGHBOURS = 12
SKETCH_VALUES = 16
CHUNK = 20_000


def near_copies(rows: pd.DataFrame) -> dict[str, list[str]]:
    """For each digest with any, the other digests that show nearly the same thing."""
    distinct = rows[rows["print"] != b""].drop_duplicates("digest")
    if len(distinct) < 2:
        return {}
    prints = np.frombuffer(b"".join(distinct["print"]), np.uint8).reshape(-1, PRINT_BYTES)
    # Means of 8x8 blocks. Two prints' sketches never differ more, on average, than the prints do.
    sketches = prints.reshape(-1, 4, 8, 4, 8).mean(axis=(2, 4), dtype=np.float32).reshape(-1, SKETCH_VALUES)
    _, nearest = KDTree(sketches).query(
        sketches, NEIGHBOURS + 1, p=1, distance_upper_bound=MOST_MEAN_DIFFERENCE * SKETCH_VALUES, workers=-1
    )
    first, rank = np.nonzero((nearest < len(prints)) & (nearest != np.arange(len(prints))[:, None]))
    second = nearest[first, rank]
    digests = distinct["digest"].tolist()
    near = defaultdict(set)
    for start in range(0, len(first), CHUNK):
        ones, others = first[start : start + CHUNK], second[start : start + CHUNK]
        difference = np.abs(prints[ones].astype(np.int16) - prints[others])
        alike = (difference.max(axis=1) <= MOST_DIFFERENCE) & (
            difference.mean(axis=1) <= MOST_MEAN_DIFFERENCE
        )
        for one, other in zip(ones[alike], others[alike], strict=True):
            near[digests[one]].add(digests[other])
            near[digests[other]].add(digests[one])
    return {digest: sorted(others) for digest, others in near.items()}
