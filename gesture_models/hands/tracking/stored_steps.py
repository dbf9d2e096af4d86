"""A tracker's steps as a few arrays, which is how the cache keeps them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from gesture_models.hands.tracking.blobs import NO_BLOBS
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.hands.types import Hand

Thing = TypeVar("Thing")
Arrays = Mapping[str, np.ndarray]


def packed_steps(steps: Sequence[Step]) -> dict[str, np.ndarray]:
    sightings = [sighting for step in steps for sighting in step.sightings.values()]
    hands = _numbered([sighting.hand for sighting in sightings])
    looks = _numbered([hand.appearance for _, hand in hands.values() if hand.appearance is not None])
    return {
        "steps": np.array([(one.time, one.is_cut, len(one.blobs), len(one.sightings)) for one in steps]),
        "blobs": np.concatenate([step.blobs for step in steps]),
        "sightings": np.array(
            [
                (one.hand_id, hands[id(one.hand)][0], one.arrived_at, one.still_since, len(one.earlier))
                for one in sightings
            ]
        ),
        "earlier": np.array([landmarks for one in sightings for landmarks in one.earlier]),
        "hands": np.array(
            [
                (hand.handedness == "right", hand.presence, looks.get(id(hand.appearance), [-1])[0])
                for _, hand in hands.values()
            ]
        ),
        "landmarks": np.array([hand.landmarks for _, hand in hands.values()]),
        "world_landmarks": np.array([hand.world_landmarks for _, hand in hands.values()], np.float16),
        "appearances": np.array([look for _, look in looks.values()], np.float16),
    }


def unpacked_steps(arrays: Arrays) -> list[Step]:
    looks = [*arrays["appearances"].astype(np.float32), None]
    hands = [
        Hand(landmarks, world, "right" if is_right else "left", presence, appearance=looks[int(look)])
        for (is_right, presence, look), landmarks, world in zip(
            arrays["hands"].tolist(), arrays["landmarks"], arrays["world_landmarks"], strict=True
        )
    ]
    earlier, blobs, start = iter(arrays["earlier"]), arrays["blobs"], 0
    sightings = (
        Sighting(int(hand_id), hands[int(hand)], arrived, still, [next(earlier) for _ in range(int(traced))])
        for hand_id, hand, arrived, still, traced in arrays["sightings"].tolist()
    )
    steps = []
    for time, is_cut, moving, seen in arrays["steps"].tolist():
        own = [next(sightings) for _ in range(int(seen))]
        moved, start = blobs[start : start + int(moving)] if moving else NO_BLOBS, start + int(moving)
        steps.append(Step(time, moved, bool(is_cut), {sighting.hand_id: sighting for sighting in own}))
    return steps


def _numbered(things: list[Thing]) -> dict[int, tuple[int, Thing]]:
    """By identity, since a hand at rest is one reading over many steps."""
    return {id(one): (at, one) for at, one in enumerate({id(one): one for one in things}.values())}
