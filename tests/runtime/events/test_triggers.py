import cv2
import numpy as np
import pytest
from runtime.filming import BELOW, events_of, film, frame, held, labels_of, swipe_left


@pytest.mark.parametrize("fps", [5, 30])
def test_a_pose_fires_once_each_time_it_is_shown(pose, fps):
    assert labels_of(pose.stream(), held("peace", 3, fps) + held("peace", 1.2, fps), fps) == ["peace"] * 2


def test_a_frame_without_the_hand_does_not_rearm_a_pose(pose):
    assert labels_of(pose.stream(), [frame("peace")] * 12 + [frame()] + [frame("peace")] * 12) == ["peace"]


def test_one_pose_can_follow_another_without_the_hand_leaving(pose):
    assert labels_of(pose.stream(), [frame("peace")] * 12 + [frame("rock")] * 12) == ["peace", "rock"]


def test_a_pose_is_not_held_by_a_hand_that_keeps_passing_through_it(pose):
    there_and_back = [frame("peace")] * 2 + [frame("claw", x=0.7)] * 2
    assert labels_of(pose.stream(), there_and_back * 10) == []


def test_a_hand_on_its_way_up_fires_nothing_until_it_gets_there(pose, motion):
    (event,) = events_of(pose.stream(motion), film("peace", (0, -0.3, 1.6), (0, -0.3, 1)))
    assert (event.task, event.label, event.command) == ("pose", "peace", "key:shift+space")
    assert event.time > 1.7


@pytest.mark.parametrize(("fps", "mirrored"), [(8, False), (30, False), (15, True)])
def test_a_swipe_fires_once_soon_after_its_stroke(motion, fps, mirrored):
    frames = [one[:, ::-1] if mirrored else one for one in swipe_left(fps)]
    (event,) = events_of(motion.stream(mirrored=mirrored), frames, fps)
    assert (event.label, event.command) == ("swipe_left", "back_10s")
    assert 1.3 < event.time < 2.3


def test_the_way_back_between_two_swipes_fires_nothing(motion):
    there, back = [(2, -1, 0.4), (2, -1, 0.4)], [(-2, -1, 0.7), (-2, -1, 0.3)]
    frames = film("easy", (-2, -1, 0.5), (-2, -1, 0.2), *there, *back, *there, (1, BELOW, 0.5), (1, BELOW, 1))
    assert labels_of(motion.stream(), frames) == ["swipe_left"] * 2


def test_a_wave_is_no_swipe(motion):
    frames = film(
        "open", (0, -1, 0.5), *[(1, -1, 0.22), (-0.3, -1, 0.22)] * 4, (0, BELOW, 0.5), (0, BELOW, 1)
    )
    assert labels_of(motion.stream(), frames) == []


def test_a_stop_held_for_long_fires_once(motion):
    assert labels_of(motion.stream(), held("flat", 8)) == ["stop"]


def test_a_hand_too_blurred_to_read_swipes_beside_a_resting_one(motion):
    resting = frame("peace", x=3, y=-2.4)
    frames = []
    for moving in swipe_left():
        arm = cv2.blur((cv2.absdiff(moving, frame()).max(axis=2) > 10).astype(np.float32), (31, 31))[
            ..., None
        ]
        frames.append((resting * (1 - arm) + 40 * arm).astype(np.uint8))
    stream = motion.stream()
    assert labels_of(stream, [resting] * 20 + frames) == ["swipe_left"]


def test_a_thing_that_is_no_hand_fires_nothing(pose, motion):
    frames = [cv2.circle(frame(), (x, 120), 25, (30, 90, 200), -1) for x in range(-30, 360, 30)]
    assert labels_of(pose.stream(motion), frames + [frame()] * 20) == []


def test_pictures_of_a_hand_in_other_places_are_no_motion(motion):
    frames = [frame("easy", x=-2)] * 20 + [frame("easy", x=2)] * 20 + [frame()] * 10
    assert labels_of(motion.stream(), frames) == []


def test_finishing_fires_a_swipe_that_the_video_cut_short(motion):
    stream = motion.stream()
    assert not [step for step, one in enumerate(swipe_left()[:18]) if stream.push(one, step / 12).events]
    assert [event.label for event in stream.finish()] == ["swipe_left"]
    assert stream.finish() == []
