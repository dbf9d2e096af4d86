import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from gesture_models.errors import GestureError
from gesture_models.features.spec import APPEARANCE_SIZE
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import NETWORK_FILES, hand_networks
from gesture_models.hands.regions import Region, tiles, whole_picture
from gesture_models.hands.searching import views
from gesture_models.hands.settings import TrackerSpec
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.synthetic.render.raster import Camera
from gesture_models.synthetic.render.scenery import draw_room


def new_tracker(**spec):
    return HandFinder.of(hand_networks(), TrackerSpec(**spec))


@pytest.fixture(scope="module")
def finder():
    return new_tracker()


@pytest.fixture(scope="module")
def palm():
    return render_pose("open_palm", seed=1)


def test_landmarks_run_from_the_wrist_up_to_the_fingertips(finder, palm):
    (hand,) = finder.find(palm)
    assert hand.landmarks.shape == (21, 2)
    assert hand.landmarks[12, 1] < hand.landmarks[9, 1] < hand.landmarks[0, 1]
    assert 0.12 < np.linalg.norm(hand.world_landmarks[12] - hand.world_landmarks[0]) < 0.25


@pytest.mark.parametrize("own_hand", ["left", "right"])
def test_handedness_is_the_performers_own(finder, own_hand):
    (hand,) = finder.find(render_pose("open_palm", seed=1, left_hand=own_hand == "left"))
    thumb_is_on_the_pictures_right = hand.landmarks[4, 0] > hand.landmarks[20, 0]
    assert thumb_is_on_the_pictures_right == (own_hand == "right")
    assert hand.handedness == own_hand


def test_both_kinds_of_landmark_turn_with_the_picture(finder, palm):
    (upright,), (turned,) = finder.find(palm), finder.find(np.rot90(palm))
    x, y = upright.landmarks.T
    assert np.abs(turned.landmarks - np.column_stack([y, palm.shape[1] - x])).mean() < 3
    x, y, _ = upright.world_landmarks.T
    assert np.abs(turned.world_landmarks[:, :2] - np.column_stack([y, -x])).mean() < 0.01


@pytest.mark.parametrize("zoom", [1, 4])
def test_a_tight_crop_is_read(finder, palm, zoom):
    (hand,) = finder.find(palm)
    left, top, right, bottom = (round(own_hand) for own_hand in hand.box)
    (cropped,) = finder.find(cv2.resize(palm[top:bottom, left:right], None, fx=zoom, fy=zoom))
    assert np.abs(cropped.landmarks / zoom + (left, top) - hand.landmarks).mean() < 6


def test_a_small_hand_takes_the_second_look(finder):
    palm = render_pose("open_palm", seed=3)
    room = cv2.copyMakeBorder(palm, 200, 1500, 1300, 1400, cv2.BORDER_REPLICATE)
    assert new_tracker(second_look=False).find(room) == []
    (hand,) = finder.find(room)
    assert np.abs(hand.landmarks - (1300, 200) - finder.find(palm)[0].landmarks).mean() < 5


def test_the_raised_hand_comes_before_the_hanging_one(finder, palm):
    picture = np.hstack([palm[::-1], palm])
    raised, hanging = finder.find(picture)
    assert hanging.box[2] < palm.shape[1] < raised.box[0]
    (only,) = new_tracker(max_hands=1).find(picture)
    assert only.box[0] > palm.shape[1]


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (100, 100), (320, 240)])
def test_an_empty_room_has_no_hand(finder, size):
    room = draw_room(Camera(*size, 10, 10), np.random.default_rng(0))
    assert finder.find(room.clip(0, 255).astype(np.uint8)) == []


def test_trackers_on_several_threads_agree(finder, palm):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: new_tracker().find(palm), range(3)))
    for (hand,) in results:
        np.testing.assert_array_equal(hand.landmarks, finder.find(palm)[0].landmarks)


def test_tracking_prints_nothing():
    script = """
import numpy
from gesture_models.hands import finder, settings
from gesture_models.hands.networks.download import hand_networks
finder.HandFinder.of(hand_networks(), settings.TrackerSpec()).find(numpy.zeros((9, 9, 3), "uint8"))
"""
    hand_networks()
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout + result.stderr == ""


def test_a_hand_carries_the_features_that_its_landmarks_came_from(finder, palm):
    pictures = palm, render_pose("fist", seed=2)
    hand, other = (finder.read_closely(picture, *finder.find(picture)) for picture in pictures)
    assert hand.appearance.shape == (APPEARANCE_SIZE,) and not np.allclose(hand.appearance, other.appearance)


@pytest.mark.parametrize("shape", [(360, 640), (640, 480), (500, 400), (90, 900)])
def test_leaving_out_the_black_bars_finds_the_same_palm(finder, palm, shape):
    picture, own_hand = np.full((*shape, 3), 120, np.uint8), min(shape)
    picture[-own_hand:, -own_hand:] = cv2.resize(palm, (own_hand, own_hand))
    quick = finder.networks.palms(picture, views.whole(picture), 0.5)
    square = finder.networks.palms(picture, views.fine(whole_picture(picture)), 0.5)
    assert len(quick) == len(square) == (own_hand > 100)
    for one, other in zip(quick, square, strict=True):
        assert np.linalg.norm(one.center - other.center) < 0.2 * other.size


def test_a_small_hand_is_found_beside_a_larger_idle_one(finder):
    palm = render_pose("open_palm", seed=3)
    room = np.full((900, 1200, 3), 120, np.uint8)
    room[400:848, 100:548], room[100:250, 950:1100] = (
        cv2.resize(palm, (own_hand, own_hand)) for own_hand in (448, 150)
    )
    (large,) = finder.find(room)
    (small,) = finder.find_beside(room, [large])
    assert large.box[2] < 550 and small.box[0] > 940


def test_missing_and_damaged_networks_are_named(tmp_path, palm):
    with pytest.raises(GestureError, match=r"palm_detection.*missing"):
        HandFinder.of(tmp_path, TrackerSpec())
    for name in NETWORK_FILES:
        (tmp_path / name).write_bytes(b"not a network")
    with pytest.raises(GestureError, match=r"_detection.*cannot load"):
        HandFinder.of(tmp_path, TrackerSpec()).find(palm)


@pytest.mark.parametrize("own_hand", [40, 200])
def test_a_point_in_a_cut_maps_back_to_the_picture(own_hand):
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[86:94, 156:164] = 255
    region = Region(np.array([150.0, 100.0]), own_hand, angle=0.7)
    cut = region.cut(picture, 64, cv2.BORDER_CONSTANT)[..., 0]
    center = (np.indices(cut.shape)[::-1] * cut).sum(axis=(1, 2)) / cut.sum() + 0.5
    np.testing.assert_allclose(region.to_picture(center / 64), (160, 90), atol=0.2)


@pytest.mark.parametrize("shape", [(480, 640), (640, 360), (500, 500), (100, 900)])
def test_tiles_leave_no_gap(shape):
    covered = np.zeros(shape, bool)
    for tile in tiles(covered):
        (left, top), (right, bottom) = tile.to_picture(np.array([[0, 0], [1, 1]])).round().clip(0).astype(int)
        covered[top:bottom, left:right] = True
    assert covered.all()


def test_a_far_raised_hand_is_found_within_reach_of_a_hanging_one(finder):
    palm = render_pose("open_palm", seed=3)
    room = np.full((720, 1280, 3), 120, np.uint8)
    room[400:540, 600:740], room[300:370, 540:610] = (
        cv2.resize(palm[::-1], (140, 140)),
        cv2.resize(palm, (70, 70)),
    )
    raised, hanging = finder.find(room)
    assert raised.box[3] < 380 < hanging.box[1]
