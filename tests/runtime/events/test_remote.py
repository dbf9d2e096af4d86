"""What a remote control needs of events, with both tasks running together."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from runtime.filming import BELOW, events_of, film, frame, held, labels_of, swipe_left
from workspaces import REPOSITORY

from gesture_models import Recognizer
from gesture_models.runtime.events.curve import chosen_level, untried_curve
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.runtime.model import Model
from gesture_models.vision.feeds import video_feed

COMMANDS = {"stop": "pause", "peace": "louder", "rock": "skip", "swipe_left": "back_10s"}


def set_up(recognizer, **events):
    bundle = recognizer.model.bundle
    return Recognizer(Model(replace(bundle, spec=bundle.spec.for_app(COMMANDS, EventSettings(**events)))))


def commands_of(stream, frames, fps=12):
    return [event.command for event in events_of(stream, frames, fps) if event.command]


def test_a_hand_that_waits_and_then_swipes_pauses_nothing(pose, motion):
    frames = [picture for picture, _ in video_feed(REPOSITORY / "tests/cases/videos/clean.mp4")]
    assert commands_of(set_up(pose).stream(set_up(motion)), frames) == ["back_10s"]


def test_a_palm_that_stays_up_after_its_swipe_pauses_nothing(pose, motion):
    frames = film("flat", (-2, -1, 0.5), (-2, -1, 0.3), (2, -1, 0.45), (2, -1, 3))
    assert commands_of(set_up(pose).stream(set_up(motion)), frames) == ["back_10s"]


def test_a_stop_that_both_tasks_know_fires_once_and_within_a_second(pose, motion):
    events = [one for one in events_of(set_up(pose).stream(set_up(motion)), held("flat", 5)) if one.command]
    assert [one.command for one in events] == ["pause"] and events[0].time - 0.8 <= 1


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_event_names_its_hand_in_the_callers_pixels(pose, mirrored):
    frames = [cv2.resize(frame("peace", x=2), None, fx=5, fy=5)] * 12
    (event,) = events_of(pose.stream(mirrored=mirrored), frames)
    assert (event.hand.x / 5, event.hand.y / 5) == pytest.approx((240, 135), abs=15)
    assert event.to_dict()["hand"]["id"] == 1 and event.hand.handedness in ("left", "right")


@pytest.mark.parametrize(("frames", "label"), [(held("peace", 1.5), "peace"), (swipe_left(), "swipe_left")])
def test_two_people_can_give_the_same_command_at_once(pose, motion, frames, label):
    events = events_of(pose.stream(motion), [np.hstack([one, one]) for one in frames])
    left, right = sorted(events, key=lambda event: event.hand.x)
    assert left.label == right.label == label and left.hand.id != right.hand.id
    assert left.hand.x < 320 < right.hand.x


def test_one_persons_two_hands_give_one_command(pose):
    both = [np.hstack([one[:, :240], one[:, 239::-1]]) for one in held("peace", 1.5)]
    assert labels_of(pose.stream(), both) == ["peace"]


def test_a_held_pose_repeats_and_is_released_only_where_asked(pose):
    frames = held("peace", 3) + held("rock", 3)
    assert [one.kind for one in events_of(set_up(pose).stream(), frames)] == ["start"] * 2
    *peace, release, rock = events_of(set_up(pose, repeat={"peace": 0.5}, release=["peace"]).stream(), frames)
    assert [one.kind for one in peace] == ["start"] + ["repeat"] * 5
    assert np.diff([one.time for one in peace]) == pytest.approx(0.5, abs=0.09)
    assert {one.command for one in peace} == {"louder"} and len({one.hand.id for one in peace}) == 1
    assert (release.kind, release.label, release.command, rock.kind) == ("release", "peace", None, "start")


def test_the_end_of_a_video_releases_what_is_held(pose):
    events = events_of(set_up(pose, release=["peace"]).stream(), [frame("peace")] * 12)
    assert [one.kind for one in events] == ["start", "release"]


def test_a_wake_gesture_opens_a_few_seconds_of_listening_for_every_task(pose, motion):
    stream = set_up(pose, wake="peace", wake_seconds=4).stream(set_up(motion))
    frames = swipe_left() + held("peace", 1) + swipe_left() + [frame()] * 60 + swipe_left() + held("rock", 1)
    assert labels_of(stream, frames) == ["peace", "swipe_left"]


def test_more_caution_asks_for_a_longer_hold(pose):
    brief = film("peace", (0, -1, 0.5), (0, -1, 0.4), (0, BELOW, 0.4), (0, BELOW, 0.6))
    assert labels_of(set_up(pose).stream(), brief) == []
    assert labels_of(set_up(pose, caution=1 / 64).stream(), brief) == ["peace"]


def test_the_point_follows_validation_streams_and_only_commands_count(motion):
    spec = motion.model.bundle.spec
    curve = untried_curve(spec.input)
    false = [{"stop": 60 * (level < 6)} for level in range(len(curve.points))]
    points = [point.model_copy(update={"false": own}) for point, own in zip(curve.points, false, strict=True)]
    fitted = spec.model_copy(
        update={"trigger": curve.model_copy(update={"points": points, "hours": 1, "gestures": 500})}
    )
    assert chosen_level(spec) == 4
    assert chosen_level(fitted.for_app(COMMANDS, EventSettings())) == 6
    assert chosen_level(fitted.for_app({"swipe_left": "back_10s"}, EventSettings())) == 4
    assert chosen_level(fitted.for_app(COMMANDS, EventSettings(caution=0.01))) < 4
