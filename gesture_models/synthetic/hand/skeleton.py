"""A right hand's 21 joints, in the tracker's order, from its proportions, shape and orientation.

Lengths are in palms (wrist to middle knuckle). With no rotation the palm faces the camera with the
fingers up: x runs to the picture's right, which is the thumb's side, y up and z towards the camera.
"""

from dataclasses import dataclass

import numpy as np

Degrees = float | np.ndarray

_ROOTS = np.array(
    [[0.24, 0.2, 0.07], [0.31, 0.97, 0], [0.08, 1, -0.02], [-0.13, 0.94, 0], [-0.32, 0.83, 0.03]]
)
_BONES = np.array(
    [[0.38, 0.33, 0.25], [0.43, 0.25, 0.19], [0.47, 0.29, 0.2], [0.43, 0.27, 0.2], [0.34, 0.2, 0.18]]
)


@dataclass(frozen=True)
class Proportions:
    roots: np.ndarray
    """Where the thumb and each finger leave the palm."""
    bones: np.ndarray
    thickness: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Proportions":
        width = rng.uniform(0.94, 1.18)
        bones = _BONES * rng.uniform(0.88, 1.1) * rng.normal(1, 0.03, (5, 1))
        return cls(_ROOTS * (width, 1, 1), bones, width * rng.uniform(0.88, 1.06))


@dataclass(frozen=True)
class Shape:
    thumb: np.ndarray
    """The direction of each of its three bones."""
    fingers: np.ndarray
    """Index to little finger: degrees of bend at the three joints, and of spread towards the thumb."""

    def bent_at_knuckles(self, degrees: float) -> "Shape":
        fingers = self.fingers.copy()
        fingers[:, 0] = np.maximum(fingers[:, 0], degrees)
        return Shape(self.thumb, fingers)

    def blend(self, other: "Shape", share: float) -> "Shape":
        return Shape(
            self.thumb + share * (other.thumb - self.thumb),
            self.fingers + share * (other.fingers - self.fingers),
        )


def hand_joints(proportions: Proportions, shape: Shape) -> np.ndarray:
    """21 x (x, y, z), with the wrist at the origin. A shape with leading axes gives a hand for each."""
    bend = np.radians(shape.fingers[..., :3].cumsum(axis=-1))
    spread = np.radians(shape.fingers[..., 3:])
    fingers = np.stack([np.sin(spread) * np.cos(bend), np.cos(spread) * np.cos(bend), np.sin(bend)], axis=-1)
    thumb = shape.thumb / np.linalg.norm(shape.thumb, axis=-1, keepdims=True)
    bones = np.concatenate([thumb[..., None, :, :], fingers], axis=-3) * proportions.bones[:, :, None]
    roots = np.broadcast_to(proportions.roots[:, None], bones[..., :1, :].shape)
    chains = np.concatenate([roots, bones], axis=-2).cumsum(axis=-2).reshape(*thumb.shape[:-2], 20, 3)
    return np.concatenate([np.zeros_like(chains[..., :1, :]), chains], axis=-2)


def orientation(roll: Degrees, pitch: Degrees, twist: Degrees) -> np.ndarray:
    """A rotation from degrees, applied last to first, or one for each of N angles.

    `twist` turns the palm towards the picture's right, `pitch` tips the fingers towards the camera,
    and `roll` turns the result clockwise in the picture.
    """
    (cr, cp, ct), (sr, sp, st) = (f(np.radians(np.array([roll, pitch, twist]))) for f in (np.cos, np.sin))
    rows = [
        [cr * ct + sr * sp * st, sr * cp, cr * st - sr * sp * ct],
        [cr * sp * st - sr * ct, cr * cp, -sr * st - cr * sp * ct],
        [-cp * st, sp, cp * ct],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def thumb_roll(shape: Shape, pitch: float, twist: float) -> float:
    """The roll that makes the thumb point straight up in the picture."""
    x, y, _ = orientation(0, pitch, twist) @ shape.thumb[1:].sum(axis=0)
    return -float(np.degrees(np.arctan2(x, y)))
