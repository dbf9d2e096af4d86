"""A hand's movement as a series of stances, and the moments in between."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import Proportions, Shape, hand_joints, orientation
from gesture_models.synthetic.render.raster import Limb

Choice = TypeVar("Choice")
Span = float | tuple[float, float]
"""A value, or the range to draw one from."""

_FOREARM = 2.7
_TELLING_HOLD_SECONDS = 0.65


@dataclass(frozen=True)
class Stance:
    place: np.ndarray
    """x, y and z in palms."""
    angles: np.ndarray
    """Roll, pitch and twist in degrees."""
    shape: Shape

    def blend(self, other: "Stance", share: float) -> "Stance":
        return Stance(
            self.place + share * (other.place - self.place),
            self.angles + share * (other.angles - self.angles),
            self.shape.blend(other.shape, share),
        )


class Act:
    """Collects one right-handed performance. Every `Span` is drawn afresh, so that no two are alike.

    x and y run from -1 to 1 over the part of the view that the arm can reach; z is in palms.
    """

    def __init__(self, half_view: tuple[float, float], rng: np.random.Generator) -> None:
        self.rng = rng
        self.pivot = 0.8
        """The point that a stance places, in palms from the wrist towards the fingers."""
        self.entry_chance = 0.88
        self.exit_chance = 0.7
        self.times: list[float] = []
        self.stances: list[Stance] = []
        self.telling = np.zeros(2)
        """When the part that tells a command from other movements begins, and when enough of it is done."""
        self.rest: np.ndarray | None = None
        """Where the hand comes from and returns to, if not below the view."""
        self._unit = np.array([min(half_view[0], 3.8), min(half_view[1], 3.2), 1])
        self._fluency = rng.uniform(0, 0.15)
        self._below_view = -half_view[1] - 1.6

    def draw(self, span: Span) -> float:
        return self.rng.uniform(*span) if isinstance(span, tuple) else span

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.rng.integers(len(choices))]

    def stance(
        self,
        shape: str,
        x: Span = (-0.5, 0.2),
        y: Span = (-0.35, 0.3),
        z: Span = 0,
        roll: Span = (-15, 25),
        pitch: Span = (-10, 20),
        twist: Span = (-15, 30),
    ) -> Stance:
        place, angles = (
            np.array([self.draw(s) for s in spans]) for spans in ((x, y, z), (roll, pitch, twist))
        )
        return Stance(place * self._unit, angles, random_shape(shape, self.rng))

    def changed(
        self,
        stance: Stance,
        shape: str | None = None,
        x: Span = 0,
        y: Span = 0,
        z: Span = 0,
        roll: Span = 0,
        pitch: Span = 0,
        twist: Span = 0,
    ) -> Stance:
        """A stance moved and turned by these amounts."""
        change = self.stance(shape or "flat", x, y, z, roll, pitch, twist)
        return Stance(
            stance.place + change.place,
            stance.angles + change.angles,
            change.shape if shape else stance.shape,
        )

    def move(self, stance: Stance, seconds: Span = 0, hold: Span = 0) -> None:
        """Goes to a stance and stays there. The first move only says where the act begins."""
        self.times.append(self.times[-1] + self.draw(seconds) if self.times else 0)
        self.stances.append(stance)
        if pause := self.draw(hold):
            drift = (-0.03, 0.03)
            self.move(self.changed(stance, x=drift, y=drift, roll=(-4, 4), pitch=(-4, 4)), pause)

    def stroke(self, stance: Stance, seconds: Span, hold: Span = 0) -> None:
        """The move that makes a command."""
        begun = len(self.times) - 1
        self.move(stance, seconds, hold)
        self.telling = np.array(self.times[begun : begun + 2])

    def held_since(self, time: float) -> None:
        """A pose makes a command once it has been held for a moment."""
        self.telling = np.array([time, min(time + _TELLING_HOLD_SECONDS, self.times[-1])])

    def begin_with(self, stance: Stance, hold: Span, seconds: Span) -> None:
        wait, rise = self.draw(hold), self.draw(seconds)
        self.times = [0, wait, *(time + wait + rise for time in self.times)]
        self.telling += wait + rise
        self.stances[:0] = [stance] * 2

    def add_entry_and_exit(self) -> None:
        """Most people bring the hand up from below the view and drop it afterwards."""
        if self.chance(self.entry_chance):
            wait, rise = self.draw((0.05, 0.4)), self.draw((0.35, 0.75))
            self.begin_with(self._lowered(self.stances[0]), wait, rise)
        if self.chance(self.exit_chance):
            self.move(self._lowered(self.stances[-1]), (0.35, 0.8), hold=(0.05, 0.3))
        else:
            self.move(self.stances[-1], (0.1, 0.5))

    def at(self, time: float | np.ndarray) -> Stance:
        """For an array of times, each part of the stance gains a first axis."""
        times = np.array(self.times)
        lengths = np.diff(times)
        # A fluent performer starts each move before the last has ended, which rounds corners into arcs.
        overlap = np.minimum(self._fluency, 0.3 * lengths)
        share = np.clip((np.asarray(time)[..., None] - times[:-1] + overlap) / (lengths + 2 * overlap), 0, 1)
        done = share * share * (3 - 2 * share)
        weights = -np.diff(done, prepend=1, append=0)
        parts = zip(*[(s.place, s.angles, s.shape.thumb, s.shape.fingers) for s in self.stances], strict=True)
        place, angles, thumb, fingers = (np.tensordot(weights, part, 1) for part in parts)
        return Stance(place, angles, Shape(thumb, fingers))

    def limb_at(self, time: float | np.ndarray, proportions: Proportions, shoulder: np.ndarray) -> Limb:
        stance = self.at(time)
        rotation = orientation(*stance.angles.T)
        wrist = stance.place - self.pivot * rotation[..., 1]
        # The elbow hangs below the shoulder, and gives way as far as the wrist cannot bend.
        hanging = np.add(shoulder, (-0.4, -3, 1.5)) - wrist
        forearm = hanging / np.linalg.norm(hanging, axis=-1, keepdims=True) - self.pivot * rotation[..., 1]
        elbow = wrist + _FOREARM * forearm / np.linalg.norm(forearm, axis=-1, keepdims=True)
        joints = wrist[..., None, :] + hand_joints(proportions, stance.shape) @ rotation.swapaxes(-1, -2)
        return Limb(joints, rotation, elbow, shoulder)

    def _lowered(self, stance: Stance) -> Stance:
        slack = self.changed(stance, "relaxed", roll=(-10, 35), pitch=(0, 60))
        x = stance.place[0] * self.draw((0.1, 1)) + self.draw((-1, 0.4))
        place = np.array([x, min(self._below_view, stance.place[1]), self.draw((-1, 0.3))])
        if self.rest is not None:
            lying = self.stance("relaxed", roll=(-90, 90), pitch=(80, 175), twist=(-50, 50))
            slack, place = stance.blend(lying, self.draw((0.7, 1))), self.rest + self.rng.normal(0, 0.3, 3)
        return replace(slack, place=place, shape=stance.shape.blend(slack.shape, self.draw((0, 0.8))))
