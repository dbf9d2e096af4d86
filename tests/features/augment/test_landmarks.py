import numpy as np

from gesture_models.features.augment.landmarks import vary_landmarks
from gesture_models.synthetic.hand.shapes import random_shape
from gesture_models.synthetic.hand.skeleton import Proportions, hand_joints


def open_hands(count):
    rng = np.random.default_rng(0)
    hand = hand_joints(Proportions.random(rng), random_shape("open", rng))[:, :2] * (50, -50) + 200
    return np.tile(hand, (count, 1, 1))


def test_variation_is_seeded_and_leaves_its_input_alone():
    hands = open_hands(4)
    first, again = (vary_landmarks(hands, np.random.default_rng(1), 15) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    np.testing.assert_array_equal(hands, open_hands(4))
    assert not np.allclose(first[0], first[1], atol=1)


def test_hands_turn_as_far_as_asked_and_are_never_mirrored():
    def lean(degrees):
        varied = vary_landmarks(open_hands(500), np.random.default_rng(1), degrees)
        assert (varied[:, 4, 0] > varied[:, 20, 0]).all()
        x, y = (varied[:, 12] - varied[:, 0]).T
        return np.degrees(np.arctan2(x, -y)).std()

    assert lean(0) < 6
    assert 20 < lean(40) < 27
