"""Rendered hands, as a camera would see them."""

import cv2
import numpy as np

from gesture_models.synthetic.render.motions import render_motion
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.vision.encoding import jpeg


def photo(label, seed=1):
    return jpeg(render_pose(label, seed), 90)


def held(label, count, seed=99):
    """One person holds a pose, slowly turning it and moving it about."""
    picture = render_pose(label, seed)
    frames = []
    for turn in np.linspace(0, 2 * np.pi, count, endpoint=False):
        matrix = cv2.getRotationMatrix2D((112, 112), 12 * np.sin(turn), 1)
        matrix[:, 2] += (48 + 30 * np.cos(turn), 8)
        frames.append(cv2.warpAffine(picture, matrix, (320, 240), borderMode=cv2.BORDER_REPLICATE))
    return frames


def swipe(label):
    """Unmirrored, with a pause before and after, and its rate. The left one is the other hand's."""
    frames, fps = render_motion("swipe_right", seed=4)
    frames = [cv2.flip(frame, 1) for frame in frames] if label == "swipe_left" else frames
    return [frames[0]] * round(fps) + frames + [frames[-1]] * round(1.5 * fps), fps
