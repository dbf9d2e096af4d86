"""A rendered hand in front of a still camera, moved as a test directs."""

from functools import cache, lru_cache

import cv2
import numpy as np

from gesture_models.synthetic.hand.people import Person
from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import hand_joints, orientation
from gesture_models.synthetic.render.raster import Camera, Light, Limb, draw_limb
from gesture_models.synthetic.render.scenery import draw_room

CAMERA = Camera(320, 240, pixels_per_palm=40, distance=10)
BELOW = -5.5
"""A wrist this many palms from the middle leaves the hand out of view."""


@cache
def room():
    return draw_room(CAMERA, np.random.default_rng(3))


@cache
def _layer(shape):
    rng, person, rotation = np.random.default_rng(0), Person.numbered(2, 0), orientation(0, 0, 0)
    limb = Limb(hand_joints(person.proportions, random_shape(shape, rng)), rotation, np.array([0, -2.7, 0]))
    return draw_limb(limb, person, CAMERA, Light.random(rng))


@lru_cache(200)
def frame(shape=None, x=0, y=-1):
    """The wrist is x palms right of the middle, and y above it."""
    if shape is None:
        return room().astype(np.uint8)
    shift = np.array([[1, 0, x * CAMERA.pixels_per_palm], [0, 1, -y * CAMERA.pixels_per_palm]], float)
    layer = cv2.warpAffine(_layer(shape), shift, (CAMERA.width, CAMERA.height))
    return (room() * (1 - layer[..., 3:]) + layer[..., :3]).clip(0, 255).astype(np.uint8)


def film(shape, *moves, fps=12):
    """Each move is x, y and the seconds that it takes to get there. The hand starts out of view."""
    xs, ys, seconds = np.array([(moves[0][0], BELOW, 0), (moves[0][0], BELOW, 0.3), *moves]).T
    times = np.arange(0, seconds.sum(), 1 / fps)
    steps = np.interp(times, seconds.cumsum(), range(len(xs)))
    steps += (1 - np.cos(np.pi * (steps % 1))) / 2 - steps % 1
    return [frame(shape, *(np.interp(step, range(len(xs)), way) for way in (xs, ys))) for step in steps]


def held(shape, seconds, fps=12):
    return film(shape, (0, -1, 0.5), (0, -1, seconds), (0, BELOW, 0.5), (0, BELOW, 0.8), fps=fps)


def swipe_left(fps=12):
    moves = (-2, -1, 0.5), (-2, -1, 0.2), (2, -1, 0.45), (2, -1, 0.2), (1, BELOW, 0.5), (1, BELOW, 0.8)
    return film("easy", *moves, fps=fps)


def events_of(stream, frames, fps=12):
    events = [event for step, one in enumerate(frames) for event in stream.push(one, step / fps).events]
    return events + stream.finish()


def labels_of(stream, frames, fps=12):
    return [event.label for event in events_of(stream, frames, fps)]
