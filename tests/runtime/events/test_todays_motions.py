"""What `track_net` learns from rehearsals. The bundle is the demo's, which knows only renders."""

import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from runtime.filming import BELOW, events_of, film, frame, labels_of, swipe_left

from gesture_models import Recognizer
from gesture_models.hands.networks.download import hand_networks
from gesture_models.runtime.bundle import NETWORKS_FOLDER
from gesture_models.runtime.model import Model


@pytest.fixture(scope="module")
def motion(tmp_path_factory):
    folder = shutil.copytree(
        Path(__file__).parent / "track_net", tmp_path_factory.mktemp("todays") / "motion"
    )
    shutil.copytree(hand_networks(), folder / NETWORKS_FOLDER)
    return Recognizer.load(folder)


@pytest.mark.parametrize(
    ("label", "start", "end"),
    [
        ("swipe_left", (-1.7, -1), (1.7, -1)),
        ("swipe_right", (1.7, -1), (-1.7, -1)),
        ("swipe_up", (0, -2.3), (0, 0.3)),
        ("swipe_down", (0, 0.3), (0, -2.3)),
    ],
)
def test_an_open_palm_that_slides_slowly_and_stays_in_view_swipes(motion, label, start, end):
    frames = film("open", (*start, 0.5), (*start, 0.4), (*end, 1.3), (*end, 2))
    assert labels_of(motion.stream(), frames) == [label]


def test_a_swipe_fires_however_long_the_hand_was_there_before(motion):
    frames = [frame("easy", -2)] * 36 + swipe_left()[11:]
    assert labels_of(motion.stream(), frames) == ["swipe_left"]


@pytest.mark.parametrize(("radius", "speed"), [(8, 12), (12, 25), (20, -18)])
def test_a_thing_that_crosses_beside_a_resting_hand_fires_nothing(motion, radius, speed):
    resting = frame("relaxed", x=2.5, y=-2.4)
    places = range(-20, 340, abs(speed))[:: np.sign(speed)]
    frames = [cv2.circle(resting.copy(), (x, 50), radius, (200, 60, 40), -1) for x in places]
    assert labels_of(motion.stream(), [resting] * 20 + frames + [resting] * 20) == []


def test_a_stop_fires_once_though_it_is_held_for_long_and_then_lowered(motion):
    frames = film("flat", (0, -1, 0.5), (0, -1, 6), (0, BELOW, 0.7), (0, BELOW, 1.5))
    (event,) = events_of(motion.stream(), frames)
    assert event.label == "stop" and event.time - 0.8 <= 1.25


def test_two_people_can_swipe_at_once(motion):
    assert labels_of(motion.stream(), [np.hstack([one, one]) for one in swipe_left()]) == ["swipe_left"] * 2


def test_a_clip_is_no_gesture_at_a_score_that_would_not_fire(motion):
    bundle = motion.model.bundle
    points = [point.model_copy(update={"score": 1.0}) for point in bundle.spec.trigger.points]
    spec = bundle.spec.model_copy(
        update={"trigger": bundle.spec.trigger.model_copy(update={"points": points})}
    )
    assert motion.predict(swipe_left(), fps=12).label == "swipe_left"
    assert Model(replace(bundle, spec=spec)).predict(swipe_left(), fps=12).label == "none"
