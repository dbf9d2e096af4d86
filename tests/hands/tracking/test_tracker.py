import cv2
import numpy as np
import pytest

from gesture_models.hands.finder import HandFinder
from gesture_models.hands.footage import Footage
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.searching import views
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.tracking.stored_steps import packed_steps, unpacked_steps
from gesture_models.hands.tracking.tracker import Tracker
from gesture_models.hands.tracking.tracks import tracks_in
from gesture_models.synthetic.render.motions import render_motion
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.synthetic.render.raster import Camera
from gesture_models.synthetic.render.scenery import draw_room
from gesture_models.vision.decoding import from_arrays

PATCH = 112


@pytest.fixture(scope="module")
def finder():
    return HandFinder.of(hand_networks(), TrackerSpec())


@pytest.fixture(scope="module")
def palm():
    return cv2.resize(render_pose("open_palm", seed=1), (PATCH, PATCH), interpolation=cv2.INTER_AREA)


def scene(palm, *lefts):
    frame = np.full((PATCH, 3 * PATCH, 3), 150, np.uint8)
    for left in lefts:
        frame[:, left : left + PATCH] = palm
    return frame


def footage(finder, frames, rate=12):
    return Footage(lambda: from_arrays(frames, rate), lambda: finder)


def wrist_x(track):
    return track.landmarks[:, 0, 0]


def test_a_hand_is_followed_from_its_entry_to_its_exit(finder, palm):
    empty = [scene(palm)] * 4
    track = footage(finder, empty + [scene(palm, left) for left in range(0, 120, 10)] + empty).track
    assert track.seen[4:16].all()
    assert not track.seen[[0, 1, -2, -1]].any()
    np.testing.assert_allclose(np.diff(wrist_x(track)[4:16]), 10, atol=4)


def test_a_hand_keeps_its_id_through_frames_too_blurred_to_read(finder, palm):
    frames = [scene(palm, left) for left in range(0, 210, 15)]
    frames[4:8] = [cv2.blur(frame, (35, 15)) for frame in frames[4:8]]
    steps = footage(finder, frames).steps
    assert not steps[6].sightings and list(steps[0].sightings) == list(steps[-1].sightings) == [1]


def test_the_moving_hand_wins_over_a_resting_one(finder, palm):
    track = footage(finder, [scene(palm, 0, PATCH + left) for left in range(0, 110, 10)]).track
    assert track.seen.sum() > 8 and (wrist_x(track)[track.seen] > PATCH).all()


def test_two_hands_that_move_each_have_a_track(finder, palm):
    frames = [scene(palm, left, 2 * PATCH - left) for left in range(0, 56, 4)]
    ways = [
        np.diff(wrist_x(one.track)[one.track.seen]).mean() for one in tracks_in(footage(finder, frames).steps)
    ]
    assert sorted(ways) == pytest.approx([-4, 4], abs=1.5)


def test_a_hand_that_never_moves_is_still_followed(finder, palm):
    assert footage(finder, [scene(palm, 50)] * 20).track.read.all()


def test_a_fast_camera_is_thinned(finder, palm):
    track = footage(finder, [scene(palm, left) for left in range(60)], rate=60).track
    np.testing.assert_allclose(track.times, np.arange(20) / 20, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 1, 3), (100, 176, 3)])
def test_noise_has_no_hand(finder, shape):
    clip = footage(finder, list(np.random.default_rng(0).integers(0, 256, (5, *shape), np.uint8)))
    assert not clip.track.seen.any() and len(unpacked_steps(packed_steps(clip.steps))) == 5


def test_a_change_of_exposure_is_not_movement(palm):
    tracker = Tracker(None)
    tracker.step(palm, 0)
    step = tracker.step((0.8 * palm).astype(np.uint8), 0.1)
    assert not step.is_cut and not len(step.blobs)


def test_stored_steps_give_the_same_tracks(finder):
    steps = footage(finder, *render_motion("swipe_left")).steps
    for own, stored in zip(tracks_in(steps), tracks_in(unpacked_steps(packed_steps(steps))), strict=True):
        np.testing.assert_equal(vars(stored.track), vars(own.track))
        assert stored.sighting.still_since == own.sighting.still_since


def test_a_stream_finds_the_hand_that_only_a_stills_further_looks_find(finder, palm):
    room = cv2.resize(
        draw_room(Camera(320, 180, 40, 10), np.random.default_rng(1)).astype(np.uint8), (1280, 720)
    )
    room[500:612, 1100:1212] = palm
    assert not finder.networks.palms(room, views.whole(room), 0.3) and finder.find(room)
    assert footage(finder, [room] * 12).steps[-1].sightings


@pytest.mark.parametrize("left_hand", [False, True])
@pytest.mark.parametrize(("label", "sign"), [("swipe_left", 1), ("swipe_right", -1)])
def test_left_is_the_performers_left_with_either_hand(finder, label, sign, left_hand):
    # The index tip's furthest travel each way, over a sweep, a flick and a slide.
    forward = back = 0
    for seed in range(3):
        track = footage(finder, *render_motion(label, seed, left_hand)).track
        travel = sign * track.landmarks[track.seen, 8, 0]
        forward += (travel - np.minimum.accumulate(travel)).max(initial=0)
        back += (np.maximum.accumulate(travel) - travel).max(initial=0)
    assert forward > max(1.3 * back, 60)
