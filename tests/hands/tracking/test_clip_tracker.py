import cv2
import numpy as np
import pytest
from gesture_models.hands.tracking.clip_tracker import track_clip

from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.tracking.pixel_motion import PixelMotion
from gesture_models.synthetic.render.motions import render_motion
from gesture_models.synthetic.render.poses import render_pose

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


def at_rate(frames, rate=12):
    return frames, np.arange(len(frames)) / rate


def wrist_x(track):
    return track.landmarks[:, 0, 0]


def test_a_hand_is_followed_from_its_entry_to_its_exit(finder, palm):
    empty = [scene(palm)] * 4
    track = track_clip(
        *at_rate(empty + [scene(palm, left) for left in range(0, 120, 10)] + empty), finder.networks
    )
    assert track.seen[4:16].all()
    assert not track.seen[[0, 1, -2, -1]].any()
    np.testing.assert_allclose(np.diff(wrist_x(track)[4:16]), 10, atol=4)


def test_the_hand_is_carried_through_frames_too_blurred_to_read(finder, palm):
    frames = [scene(palm, left) for left in range(0, 200, 20)]
    frames[4:7] = [cv2.blur(frame, (35, 15)) for frame in frames[4:7]]
    assert finder.find(frames[5]) == []
    x = wrist_x(track_clip(*at_rate(frames), finder.networks))
    np.testing.assert_allclose(x - x[0], range(0, 200, 20), atol=15)


def test_the_moving_hand_wins_over_a_resting_one(finder, palm):
    track = track_clip(
        *at_rate([scene(palm, 0, PATCH + left) for left in range(0, 110, 10)]), finder.networks
    )
    assert (wrist_x(track) > PATCH).all()


@pytest.mark.parametrize("length", [1, 20])
def test_a_hand_that_never_moves_is_still_followed(finder, palm, length):
    assert track_clip(*at_rate([scene(palm, 50)] * length), finder.networks).seen.all()


def test_a_fast_camera_is_thinned_and_time_starts_at_zero(finder, palm):
    frames, times = at_rate([scene(palm, left) for left in range(60)], rate=60)
    np.testing.assert_allclose(
        track_clip(frames, times + 100, finder.networks).times, np.arange(15) / 15, atol=1e-6
    )


@pytest.mark.parametrize("shape", [(1, 1, 3), (100, 176, 3)])
def test_noise_has_no_hand(finder, shape):
    frames = list(np.random.default_rng(0).integers(0, 256, (5, *shape), np.uint8))
    assert not track_clip(*at_rate(frames), finder.networks).seen.any()


def test_frames_need_a_time_each(finder, palm):
    with pytest.raises(ValueError, match="got 1 and 2"):
        track_clip([palm], np.arange(2), finder.networks)


def test_a_change_of_exposure_is_not_movement(palm):
    assert PixelMotion([palm, (0.7 * palm).astype(np.uint8)]).amounts.max() < 0.01


@pytest.mark.parametrize("left_hand", [False, True])
@pytest.mark.parametrize(("label", "sign"), [("swipe_left", 1), ("swipe_right", -1)])
def test_left_is_the_performers_left_with_either_hand(finder, label, sign, left_hand):
    # The index tip's furthest travel each way, over a sweep, a flick and another sweep.
    forward = back = 0
    for seed in range(3):
        track = track_clip(*at_rate(*render_motion(label, seed, left_hand)), finder.networks)
        travel = sign * track.landmarks[track.seen, 8, 0]
        forward += (travel - np.minimum.accumulate(travel)).max(initial=0)
        back += (np.maximum.accumulate(travel) - travel).max(initial=0)
    assert forward > max(1.3 * back, 60)
