"""Skeletons, HaGRID records and pictures of one-handed and two-handed poses."""

import json

import numpy as np
from runtime.filming import frame
from trees import rng_for

from gesture_models.hands.geometry import middle, palm_size
from gesture_models.hands.types import Hand
from gesture_models.synthetic.catalogue import pose_skeletons

# The pose of each hand, and where the second is, in palms.
POSES = {
    "peace": (["peace"], None),
    "fist": (["fist"], None),
    "double_peace": (["peace", "peace"], (3, 0)),
    "horns": (["rock", "rock"], (0.7, 0)),
}


def skeleton(pose, x=0, y=0, side="right", seed=""):
    """With a palm of 100 pixels, whose middle is x palms to the right and y down."""
    (points,) = pose_skeletons(pose, 1, seed)
    if (points[5, 0] > points[17, 0]) != (side == "right"):
        points = points * (-1, 1)
    points = ((points - middle(points)) / palm_size(points) + (x + 3, y + 3)) * 100
    return Hand(points.astype(np.float32), np.zeros((21, 3)), side, 1.0)


def shown(label, seed=""):
    poses, offset = POSES[label]
    hands = [skeleton(poses[0], seed=seed)]
    if offset:
        x, y = offset * rng_for(seed).uniform(0.8, 1.2, 2)
        hands.append(skeleton(poses[1], x, y, "left", f"{seed} other"))
    return hands


def side_by_side(right, left=None, y=-1):
    """A picture of a right hand, and of a left one three palms from it."""
    return np.hstack([frame(right, 0, y)[:, 60:220], frame(left, 0, y)[:, 60:220][:, ::-1]])


def write_records(root, people=20, takes=2):
    root.mkdir(parents=True)
    for label, (poses, offset) in POSES.items():
        records = {}
        for number in range(people * takes):
            points = [(hand.landmarks / 1000).tolist() for hand in shown(label, f"{label} {number}")]
            if label == "horns" and number % 3 == 0:
                points[number % 2] = []
            records[f"{label}-{number}"] = {
                "labels": [label] * len(poses),
                "bboxes": [[0.2, 0.2, 0.2, 0.2]] * len(poses),
                "united_label": [label] if offset else None,
                "united_bbox": [[0.2, 0.2, 0.6, 0.2]] if offset else None,
                "hand_landmarks": points,
                "user_id": f"p{number % people}",
            }
        (root / f"{label}.json").write_text(json.dumps(records))
    return root
