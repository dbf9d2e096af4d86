from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from gesture_models.vision.media import from_arrays
from gesture_models.vision.scene import Scene


def test_two_scenes_are_worked_out_at_the_same_time_and_each_only_once():
    both_decoding = Barrier(2, timeout=30)

    def decode():
        both_decoding.wait()
        return from_arrays(np.zeros((8, 8, 3), np.uint8))

    scenes = [Scene(decode, None), Scene(decode, None)]
    with ThreadPoolExecutor(2) as pool:
        media = list(pool.map(lambda scene: scene.media, scenes))
    assert all(scene.media is first for scene, first in zip(scenes, media, strict=True))
