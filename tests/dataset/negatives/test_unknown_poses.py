import numpy as np
import pytest

from gesture_models.dataset.negatives.unknown_poses import unknown_poses
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.fingers import read_fingers
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.settings import TrackerSpec
from gesture_models.synthetic.render.poses import render_pose

KNOWN = {"fist": "0000", "open_palm": "1111", "peace": "1100"}


@pytest.fixture(scope="module")
def hands():
    tracker = HandFinder.of(hand_networks(), TrackerSpec())
    takes = [(label, seed) for label in KNOWN for seed in range(4)]
    found = [tracker.find(render_pose(label, seed, left_hand=seed % 2))[0].landmarks for label, seed in takes]
    return np.stack(found), np.array([label for label, _ in takes])


def raised(hand):
    return "".join(str(int(finger.curl == "none")) for finger in read_fingers(hand)[1:])


def widths(hands):
    return np.linalg.norm(hands[:, 5] - hands[:, 17], axis=1) / np.linalg.norm(
        hands[:, 9] - hands[:, 0], axis=1
    )


def test_a_flat_hand_edge_on_is_unknown_unless_a_label_shows_it(hands):
    landmarks, labels = hands
    made = unknown_poses(landmarks, labels, 60, np.random.default_rng(0))
    chops = made[widths(made) < 0.25]
    assert len(chops) >= 6
    both = np.concatenate([landmarks, chops]), np.array([*labels, *["chop"] * len(chops)])
    assert sum(raised(hand) == "1111" for hand in unknown_poses(*both, 60, np.random.default_rng(0))) == 0


def test_made_up_poses_raise_fingers_as_no_label_does(hands):
    made = unknown_poses(*hands, 60, np.random.default_rng(0))
    patterns = {raised(hand) for hand in made[widths(made) > 0.3]}
    assert made.shape == (60, 21, 2) and len(patterns) >= 8 and not patterns & set(KNOWN.values())


def test_one_gesture_has_no_other_fingers_to_lend(hands):
    landmarks, labels = hands
    fists = labels == "fist"
    assert len(unknown_poses(landmarks[fists], labels[fists], 10, np.random.default_rng(0))) == 0


def test_hands_with_no_size_make_nothing():
    assert len(unknown_poses(np.zeros((5, 21, 2)), np.array(["a"] * 5), 10, np.random.default_rng(0))) == 0
