import shutil
from collections import Counter

import numpy as np
import pytest

from gesture_models.hands.facing import side_seen
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import FACE_NETWORK, hand_networks, network_files
from gesture_models.hands.networks.mediapipe import MediaPipeNetworks
from gesture_models.hands.searching import views
from gesture_models.hands.settings import TrackerSpec
from gesture_models.synthetic.hand.people import Person
from gesture_models.synthetic.hand.viewpoints import VIEWPOINTS, posed_joints
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.synthetic.render.raster import Camera, Light, Limb, draw_limb
from gesture_models.synthetic.render.scenery import draw_body, draw_room, photograph


def portrait(*hands, pixels_per_palm=45):
    """Someone whose wrists are so many palms to the right of their face, and above it."""
    camera, rng, person = (
        Camera(480, 640, pixels_per_palm, 30),
        np.random.default_rng(1),
        Person.numbered(2, 0),
    )
    light, room = Light.random(rng), draw_room(camera, rng)
    draw_body(room, np.array([0, 2, 0]), person, camera, light)
    for right, up in hands:
        joints, rotation = posed_joints(person.proportions, VIEWPOINTS["open_palm"]["front"], rng)
        joints += (right, 2 + up, 0)
        layer = draw_limb(Limb(joints, rotation, joints[0] - (0, 2.7, 0)), person, camera, light)
        room = room * (1 - layer[..., 3:]) + layer[..., :3]
    return photograph(room, None, 2, rng)


class Counted(MediaPipeNetworks):
    def __init__(self):
        super().__init__(hand_networks())
        self.work = Counter()

    def palms(self, rgb, view, least_score):
        self.work["pixels"] += view.width * view.height
        return super().palms(rgb, view, least_score)

    def read(self, rgb, region, quick=False):
        self.work["quick" if quick else "full"] += 1
        return super().read(rgb, region, quick)


def columns(picture, max_hands=2, folder=None):
    hands = HandFinder.of(folder or hand_networks(), TrackerSpec(max_hands=max_hands)).find(picture)
    return sorted(int(hand.landmarks[0, 0] // 480) for hand in hands)


def test_a_clear_hand_beside_a_face_takes_one_small_view_and_one_quick_reading():
    finder = HandFinder(Counted(), TrackerSpec())
    assert len(finder.find(portrait((2.5, -1.5)))) == 1
    assert finder.networks.work == {"pixels": 128 * 80, "quick": 1}


def test_a_far_persons_hand_is_found_beside_a_near_ones():
    assert columns(
        np.hstack([portrait((2.2, -1.5), pixels_per_palm=70), portrait((2.5, -1.5), pixels_per_palm=25)])
    ) == [0, 1]


def test_every_hand_is_found_up_to_the_limit_and_one_for_each_person_first():
    both = portrait((2.4, -1.5), (-2.4, -1.5), pixels_per_palm=60)
    picture = np.hstack([both, portrait((2.5, -1.5), pixels_per_palm=35)])
    assert columns(picture, max_hands=4) == [0, 0, 1]
    assert columns(picture, max_hands=2) == [0, 1]


def test_a_hand_with_no_face_is_found_beside_someone():
    alone = np.full((640, 480, 3), 128, np.uint8)
    alone[200:424, 150:374] = render_pose("open_palm", seed=1)
    assert columns(np.hstack([portrait((2.5, -1.5)), alone])) == [0, 1]


@pytest.mark.parametrize("place", [(3, -7), (-3, 2.5)])
def test_a_hand_far_from_its_face_is_found(place):
    picture = portrait(place)
    assert MediaPipeNetworks(hand_networks()).faces(picture, views.for_faces(picture))
    assert columns(picture) == [0]


def test_asking_for_more_hands_finds_a_second_one_far_from_the_face():
    assert columns(portrait((2.5, -1.5), (-3, -7)), max_hands=3) == [0, 0]


def test_a_folder_of_networks_needs_no_face_detector(tmp_path):
    folder = shutil.copytree(hand_networks(), tmp_path / "own", ignore=lambda *_: [FACE_NETWORK])
    assert len(network_files(folder)) == len(network_files()) - 1
    assert columns(portrait((2.5, -1.5)), folder=folder) == [0]


@pytest.mark.parametrize(("pose", "side"), [("stop", "palm"), ("stop_inverted", "back")])
def test_a_render_is_read_from_the_side_that_it_shows(pose, side):
    finder = HandFinder.of(hand_networks(), TrackerSpec())
    found = (finder.find(render_pose(pose, seed, left_hand=seed % 2 == 1)) for seed in range(6))
    assert [side_seen(hands[0]) for hands in found if hands].count(side) >= 4
