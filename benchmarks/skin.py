"""What the skin filter keeps, by the lightness of the skin: `python -m benchmarks.skin DATA [RANGE]...`.

A RANGE is JSON, such as `[[0, 50, 80], [30, 200, 255]]`, and is shown beside the default. The default was
chosen on HaGRID's TUNED_ON poses, the first half of the sign digits and other seeds, which are not counted.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from skin_tones import Picture, kept, lightness, rendered_hands

from gesture_models.features.spec import InputSpec
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.settings import TrackerSpec
from gesture_models.vision.crops import HAND_MARGIN, Crop
from gesture_models.vision.decoding import read_media
from gesture_models.vision.drawing import BONES

TUNED_ON = {"call", "fist", "like", "ok", "palm", "peace_inverted", "stop", "three", "two_up"}
SIDE = 128
PALM = [0, 1, 5, 9, 13, 17]
BANDS = {"under 35": (0, 35), "35 to 50": (35, 50), "50 to 65": (50, 65), "over 65": (65, 101)}


def real_hands(files: Iterable[Path]) -> Iterator[Picture]:
    """As `region: hand` cuts them. The hand is its palm and bones, and the background lies well outside."""
    tracker = HandFinder.of(hand_networks(), TrackerSpec(max_hands=1, second_look=False))
    for file in files:
        media = read_media(file)
        for found in tracker.find(media.middle):
            low, high = found.landmarks.min(axis=0), found.landmarks.max(axis=0)
            reach = (high - low).max() * HAND_MARGIN
            points = ((found.landmarks - (low + high - reach) / 2) * SIDE / reach).astype(np.int32)
            hand, near = np.zeros((2, SIDE, SIDE), np.uint8)
            cv2.fillConvexPoly(hand, cv2.convexHull(points[PALM]), 1)
            cv2.polylines(hand, [points[list(bone)] for bone in BONES], False, 1, 2)
            cv2.fillConvexPoly(near, cv2.convexHull(points), 1)
            forearm = points[0] + 3 * (points[0] - points[9])
            cv2.line(near, points[0].tolist(), forearm.tolist(), 1, SIDE // 5)
            near = cv2.dilate(near, np.ones((SIDE // 6, SIDE // 6), np.uint8))
            cut = Crop("hand", (0, 0, 1, 1), SIDE, 1, False).cut(media, found.landmarks)[0]
            yield Picture(cut, hand > 0, near == 0)


def main(data: Path, others: list) -> None:
    frames = sorted(file for file in data.glob("hagrid/dataset/*/*.jpg") if file.parent.name not in TUNED_ON)
    digits = sorted(data.glob("sign_digits/**/*.JPG"), key=lambda file: file.name)
    sets = {
        "HaGRID": real_hands(frames),
        "Sign digits": real_hands(digits[len(digits) // 2 :: 5]),
        "Finger counts": real_hands(sorted(data.glob("finger_counts/**/*.jpg"))),
        "Two hands": real_hands(sorted(data.glob("two_hands/**/*.jpg"))[::4]),
        "Rendered": rendered_hands(300, seed=7001),
    }
    ranges = [InputSpec(reads="picture").skin_range, *others]
    print("| Hand, background kept | L* | Hands |", " | ".join(map(json.dumps, ranges)), "|")
    print("|---|---|--:|" + "--:|" * len(ranges))
    for name, found in sets.items():
        pictures = list(found)
        for band, (low, high) in BANDS.items():
            if chosen := [one for one in pictures if low <= lightness(one) < high]:
                shares = (np.mean([kept(one, hsv) for one in chosen], axis=0) for hsv in ranges)
                cells = " | ".join(f"{hand:.0%}, {background:.0%}" for hand, background in shares)
                print(f"| {name} | {band} | {len(chosen)} | {cells} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [json.loads(text) for text in sys.argv[2:]])
