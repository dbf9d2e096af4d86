import numpy as np
import pytest

from gesture_models.hands.geometry import palm_size
from gesture_models.hands.tracking.blobs import NO_BLOBS
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.hands.tracking.tracks import Window
from gesture_models.hands.types import Hand
from gesture_models.synthetic.catalogue import pose_skeletons

HAND = pose_skeletons("stop", 1, "window")[0]
PALM = float(palm_size(HAND))


def seconds_read(places):
    """Of a hand that is at so many palms in each tenth of a second."""
    window, still_since = Window(), 0
    for step, (before, place) in enumerate(zip([places[0], *places], places, strict=False)):
        time, landmarks = step / 10, HAND + np.float32([place * PALM, 0])
        blobs = np.float32([[2 * PALM**2, *landmarks[9], 1, 1, 0]]) if place != before else NO_BLOBS
        still_since = time if place != before else still_since
        sighting = Sighting(1, Hand(landmarks, np.zeros((21, 3)), "right", 1), 0, still_since)
        window.add(Step(time, blobs, step == 0, {1: sighting}))
    (found,) = window.tracks()
    return np.ptp(found.track.times[found.track.read])


@pytest.mark.parametrize(("pause", "seconds"), [(3, 1.4), (8, 0.8)])
def test_a_track_starts_afresh_after_a_pause_but_not_after_a_turn(pause, seconds):
    out = list(np.linspace(0, 3, 6))
    assert seconds_read(out + [3] * pause + out[::-1]) == pytest.approx(seconds, abs=0.21)
