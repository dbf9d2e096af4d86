"""Draws a hand and its arm as shaded capsules in a depth buffer."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from gesture_models.synthetic.hand.people import Person

_FAR = -1e4
_SKIN, _PALM, _NAIL, _SLEEVE, _CREASE = range(5)
_FINGER_RADII = np.array(
    [
        [0.2, 0.145, 0.118, 0.098],
        [0.125, 0.108, 0.093, 0.08],
        [0.125, 0.11, 0.095, 0.082],
        [0.12, 0.103, 0.09, 0.078],
        [0.112, 0.092, 0.08, 0.07],
    ]
)

_PIXELS_FOR_CREASES = 45
_CREASES = (
    ((-0.36, 0.68, 0.17), (-0.1, 0.7, 0.2), (0.16, 0.86, 0.2)),
    ((0.33, 0.72, 0.17), (0.05, 0.6, 0.2), (-0.17, 0.47, 0.22)),
    ((0.3, 0.68, 0.18), (0.06, 0.48, 0.21), (-0.01, 0.15, 0.24)),
)
"""Points across the palm, along it and above it."""

Capsule = tuple[np.ndarray, np.ndarray, float, float, int]
"""Two ends, their radii, and a material."""


@dataclass(frozen=True)
class Limb:
    """A posed right arm, in palms along the skeleton's axes."""

    joints: np.ndarray
    rotation: np.ndarray
    elbow: np.ndarray
    shoulder: np.ndarray | None = None


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    pixels_per_palm: float
    """At z = 0."""
    distance: float
    """Palms from the lens to z = 0."""

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's column, row and nearness in pixels, and how many pixels a palm covers there."""
        scale = self.pixels_per_palm * self.distance / np.maximum(self.distance - points[..., 2], 1)
        columns = self.width / 2 + points[..., 0] * scale
        rows = self.height / 2 - points[..., 1] * scale
        return np.stack([columns, rows, points[..., 2] * self.pixels_per_palm], axis=-1), scale


@dataclass(frozen=True)
class Light:
    direction: np.ndarray
    ambient: float
    tint: np.ndarray

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Light":
        direction = np.array([rng.uniform(-1, 1), rng.uniform(-1, 0.3), rng.uniform(0.6, 1.4)])
        warmth = rng.normal(0, 0.05)
        tint = rng.uniform(0.8, 1.15) * np.array([1 + warmth, 1, 1 - warmth])
        return cls(direction / np.linalg.norm(direction), rng.uniform(0.35, 0.65), tint)


def draw_limb(limb: Limb, person: Person, camera: Camera, light: Light) -> np.ndarray:
    """Height x width x 4 floats: colour from 0 to 255 multiplied by opacity, then opacity."""
    depth = np.full((camera.height, camera.width), _FAR, np.float32)
    materials = np.zeros(depth.shape, np.uint8)
    capsules = _capsules(limb, person)
    if camera.pixels_per_palm >= _PIXELS_FOR_CREASES and limb.rotation[2, 2] > -0.3:
        capsules += _creases(limb, person)
    starts, ends, start_radii, end_radii, kinds = zip(*capsules, strict=True)
    points, scales = camera.project(np.array([starts, ends]))
    spheres = np.dstack([points, np.array([start_radii, end_radii]) * scales]).tolist()
    for start, end, material in zip(spheres[0], spheres[1], kinds, strict=True):
        _draw_capsule(depth, materials, start, end, material)

    layer = np.zeros((*depth.shape, 4), np.float32)
    left, top, width, height = cv2.boundingRect((depth > _FAR).view(np.uint8))
    if width:
        box = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        layer[box] = _shade(depth[box], materials[box], person, light, camera.pixels_per_palm)
    return layer


def _capsules(limb: Limb, person: Person) -> list[Capsule]:
    joints, (across, along, palmward) = limb.joints, limb.rotation.T
    wrist, chains = joints[0], joints[1:].reshape(5, 4, 3)
    thickness = person.proportions.thickness
    radii = _FINGER_RADII * thickness
    capsules: list[Capsule] = []
    for chain, radius in zip(chains, radii, strict=True):
        capsules += [(chain[i], chain[i + 1], radius[i], radius[i + 1], _SKIN) for i in range(3)]

    for chain, radius, offset in zip(chains[1:], radii[1:], (0.13, 0.04, -0.05, -0.14), strict=True):
        heel = wrist + offset * across + 0.08 * along
        capsules.append((heel, chain[0], 0.17 * thickness, 1.1 * radius[0], _SKIN))
        pad = chain[0] + 0.045 * palmward
        capsules.append((heel + 0.08 * along + 0.05 * palmward, pad, 0.15 * thickness, radius[0], _PALM))
    capsules.append((chains[0, 1], 0.75 * chains[1, 0] + 0.25 * wrist, 0.11, 0.1, _SKIN))
    capsules.append((chains[0, 0] + 0.06 * palmward - 0.08 * across, chains[0, 1], 0.18, 0.12, _PALM))

    tips = chains[:, 3] - chains[:, 2]
    backs = np.cross(tips, [0.5 * across - palmward, *[across] * 4])
    backs[0] *= -1
    backs /= np.linalg.norm(backs, axis=1, keepdims=True) + 1e-9
    for chain, tip, back, radius in zip(chains, tips, backs, radii[:, 3], strict=True):
        end = chain[3] + 0.5 * radius * back
        capsules.append((end - 0.3 * tip, end + 0.1 * tip, 0.66 * radius, 0.62 * radius, _NAIL))

    for offset in (-0.09, 0.09):
        capsules.append((wrist + offset * across, limb.elbow, 0.2 * thickness, 0.42 * thickness, _SKIN))
    if person.bare_forearm < 1:
        cuff = wrist + person.bare_forearm * (limb.elbow - wrist)
        capsules.append((cuff, limb.elbow, 0.36 + 0.12 * person.bare_forearm, 0.52, _SLEEVE))
    if limb.shoulder is not None:
        capsules.append((limb.elbow, limb.shoulder, 0.46, 0.55, _SLEEVE))
    return capsules


def _creases(limb: Limb, person: Person) -> list[Capsule]:
    """Without its cushions and creases, the tracker takes a flat palm for the back of the other hand."""
    wrist, chains = limb.joints[0], limb.joints[1:].reshape(5, 4, 3)
    (across, along, palmward), radii = limb.rotation.T, _FINGER_RADII * person.proportions.thickness

    thumb = 0.92 * radii[0]

    def on_palm(right: float, up: float, height: float) -> np.ndarray:
        return wrist + right * across + up * along + height * palmward

    capsules: list[Capsule] = [
        (on_palm(0.16, 0.22, 0.13), chains[0, 1], 0.21, 0.13, _PALM),
        (on_palm(-0.16, 0.2, 0.08), on_palm(-0.27, 0.65, 0.06), 0.19, 0.14, _PALM),
        *(
            (
                chains[0, at] + 0.04 * palmward,
                chains[0, at + 1] + 0.03 * palmward,
                thumb[at],
                thumb[at + 1],
                _PALM,
            )
            for at in (1, 2)
        ),
    ]
    pads = chains[1:, 0] + 0.25 * (chains[1:, 1] - chains[1:, 0]) + 0.04 * palmward
    capsules += [(one, other, 0.125, 0.125, _PALM) for one, other in pairwise(pads)]
    capsules += [
        (one - 0.15 * along, other - 0.15 * along, 0.15, 0.15, _PALM) for one, other in pairwise(pads)
    ]
    for crease in _CREASES:
        capsules += [
            (on_palm(*one), on_palm(*other), 0.014, 0.014, _CREASE) for one, other in pairwise(crease)
        ]
    bones = np.diff(chains[1:], axis=1)
    insides = np.cross(across, bones / np.linalg.norm(bones, axis=2, keepdims=True))
    for start, bone, inside, radius in zip(
        *(one.reshape(12, -1) for one in (chains[1:, :3], bones, insides, radii[1:, 1:])), strict=True
    ):
        pad, size = start + 0.3 * radius * inside, float(radius[0])
        capsules.append((pad + 0.3 * bone, pad + 0.75 * bone, 0.8 * size, 0.78 * size, _PALM))
        fold = start + 0.95 * radius * inside
        capsules.append((fold - 0.5 * size * across, fold + 0.5 * size * across, 0.014, 0.014, _CREASE))
    return capsules


def _draw_capsule(
    depth: np.ndarray, materials: np.ndarray, start: list[float], end: list[float], material: int
) -> None:
    (x0, y0, z0, r0), (x1, y1, z1, r1) = start, end
    left, right = max(int(min(x0 - r0, x1 - r1)), 0), min(int(max(x0 + r0, x1 + r1)) + 2, depth.shape[1])
    top, bottom = max(int(min(y0 - r0, y1 - r1)), 0), min(int(max(y0 + r0, y1 + r1)) + 2, depth.shape[0])
    if left >= right or top >= bottom:
        return
    x = np.arange(left, right, dtype=np.float32) - x0
    y = np.arange(top, bottom, dtype=np.float32)[:, None] - y0
    length = math.hypot(x1 - x0, y1 - y0) + 1e-3
    ux, uy = (x1 - x0 + 1e-3) / length, (y1 - y0) / length
    along, aside = x * ux + y * uy, (x * uy - y * ux) ** 2
    # The sphere that shows at a pixel lies nearer the camera than the one straight beside it.
    slope = (z1 - z0) / math.hypot(length, z1 - z0)
    lean = slope * np.sqrt(np.maximum(min(r0, r1) ** 2 - aside, 0))
    share = np.minimum(np.maximum((along + lean) / length, 0), 1)
    room = (r0 + share * (r1 - r0)) ** 2 - aside - (along - share * length) ** 2
    surface = z0 + share * (z1 - z0) + np.sqrt(np.maximum(room, 0))
    box = np.s_[top:bottom, left:right]
    nearer = (room > 0) & (surface > depth[box])
    np.copyto(depth[box], surface, where=nearer)
    materials[box][nearer] = material


def _shade(depth: np.ndarray, materials: np.ndarray, person: Person, light: Light, palm: float) -> np.ndarray:
    inside = (depth > _FAR).astype(np.float32)
    masked = depth * inside

    def smoothed(palms: float) -> np.ndarray:
        window = (2 * round(palms * palm) + 1,) * 2
        return cv2.blur(masked, window) / (cv2.blur(inside, window) + 1e-4)

    # Smoothing melts the capsules into one skin.
    surface = smoothed(0.035)
    slope_x, slope_y = (cv2.Sobel(surface, cv2.CV_32F, *order, scale=1 / 6) for order in ((1, 0), (0, 1)))
    x, y, z = light.direction.tolist()
    facing = np.maximum((z - x * slope_x - y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2), 0)
    hollow = np.clip((smoothed(0.13) - depth) / (0.16 * palm), 0, 1)
    brightness = (light.ambient + (1.1 - light.ambient) * facing) * (1 - 0.45 * hollow)

    palette = (
        np.array([person.skin, person.palm, person.nails, person.shirt, person.palm * (0.72, 0.6, 0.58)])
        * light.tint
    )
    colors = cv2.blur(palette.astype(np.float32).take(materials, axis=0), (3, 3))
    # Skin lets red light through, so its shadows are warm.
    shades = cv2.merge([brightness**0.85 * inside, brightness * inside, brightness**1.05 * inside])
    return cv2.GaussianBlur(np.dstack([colors * shades, inside]), (3, 3), 0.6)
