"""Landmark tables of made-up hands, and reading them."""

from functools import cache

import numpy as np
import pandas as pd

from gesture_models.sources.kinds import read_samples
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout
from gesture_models.synthetic.catalogue import pose_skeletons

POSES = ("open_palm", "peace", "ok", "stop", "four", "rock")
COORDINATES = [f"{axis}{point}" for point in range(21) for axis in "xy"]
SWIPES = {"swipe_left": (1, 0), "swipe_right": (-1, 0), "swipe_up": (0, -1), "swipe_down": (0, 1)}


@cache
def hands(takes=6):
    """Labels, and hands in pixels near the middle of a 1280x720 picture."""
    points = np.concatenate([pose_skeletons(pose, takes, "tables") for pose in POSES]).astype(float)
    places = np.random.default_rng(0).uniform((400, 300), (900, 420), (len(points), 1, 2))
    return np.repeat(POSES, takes).tolist(), (points - points.mean(axis=1, keepdims=True) + places).round(1)


def stills(size=(1, 1), takes=6):
    labels, points = hands(takes)
    return pd.DataFrame((points / size).reshape(-1, 42), columns=COORDINATES).assign(label=labels)


def swipes(takes=2, frames=8):
    """A row for each frame, in pixels."""
    rng, rows = np.random.default_rng(1), []
    for clip, (label, way) in enumerate([*SWIPES.items()] * takes):
        hand = pose_skeletons("open_palm", 1, f"swipe {clip}")[0] + np.array([640.0, 450.0])
        reach = rng.uniform(200, 300) * np.array(way)
        for frame, share in enumerate(np.linspace(-0.5, 0.5, frames)):
            rows.append([clip, label, frame, *(hand + share * reach).round(1).ravel()])
    return pd.DataFrame(rows, columns=["clip", "label", "frame", *COORDINATES])


def saved(folder, table, **options):
    folder.mkdir(parents=True, exist_ok=True)
    text = table if isinstance(table, str) else table.to_csv(**{"index": False} | options)
    (folder / "hands.csv").write_text(text)
    return folder


def read(folder, **layout):
    return read_samples("keypoints", Listing.glance(folder), Layout(**layout))


def shown(samples):
    return [(sample.label, sample.landmarks, sample.times) for sample in samples]
