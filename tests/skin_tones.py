"""Pictures in which it is known which pixels are the hand's, and what the skin filter keeps of them."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from gesture_models.synthetic.hand.people import Person, seeded
from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import hand_joints, orientation
from gesture_models.synthetic.render.raster import Camera, Light, Limb, draw_limb
from gesture_models.synthetic.render.scenery import draw_room, photograph
from gesture_models.vision import filters


class Picture(NamedTuple):
    rgb: np.ndarray
    hand: np.ndarray
    background: np.ndarray


def rendered_hands(count, seed):
    """Palms and backs of every skin tone, in varied light and rooms."""
    camera = Camera(128, 128, 45, 10)
    for number in range(count):
        rng = seeded(seed, "skin", number)
        person = replace(Person.numbered(number, seed), bare_forearm=1)
        rotation = orientation(0, 0, 180 * (number % 2))
        joints = hand_joints(person.proportions, random_shape("open", rng)) @ rotation.T
        joints -= joints.mean(axis=0)
        limb = Limb(joints, rotation, joints[0] - 2.7 * rotation[:, 1])
        layer = draw_limb(limb, person, camera, Light.random(rng))
        rgb = photograph(draw_room(camera, rng), layer, rng.uniform(1, 6), rng)
        yield Picture(rgb, layer[..., 3] > 0.99, layer[..., 3] == 0)


def lightness(picture):
    """The hand's median L*, from 0 to 100."""
    return np.median(cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2LAB)[..., 0][picture.hand]) / 2.55


def kept(picture, hsv_range):
    """The shares of the hand, and of the background."""
    shown = filters.skin(picture.rgb, hsv_range) > 0
    return shown[picture.hand].mean(), shown[picture.background].mean()
