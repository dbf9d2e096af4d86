from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from gesture_models.hands.footage import Footage
from gesture_models.vision.decoding import from_arrays


def test_two_scenes_are_worked_out_at_the_same_time_and_each_only_once():
    both_decoding = Barrier(2, timeout=30)

    def decode():
        both_decoding.wait()
        return from_arrays(np.zeros((8, 8, 3), np.uint8))

    scenes = [Footage(decode, None), Footage(decode, None)]
    with ThreadPoolExecutor(2) as pool:
        media = list(pool.map(lambda footage: footage.media, scenes))
    assert all(footage.media is first for footage, first in zip(scenes, media, strict=True))
