import numpy as np
import pytest

from gesture_models.features.landmarks import pose_features

HANDS = np.random.default_rng(0).uniform(0, 100, (5, 21, 2))


def test_place_and_size_do_not_matter():
    features = pose_features(HANDS)
    assert features.dtype == np.float32
    np.testing.assert_allclose(pose_features(HANDS * 0.01 + (3, -7)), features, atol=1e-4)


@pytest.mark.parametrize("flip", [(-1, 1), (1, -1)])
def test_direction_matters_but_most_features_serve_both_hands(flip):
    changed = ~np.isclose(pose_features(HANDS * flip), pose_features(HANDS), atol=1e-4)
    assert 0 < changed.mean() < 0.1


@pytest.mark.parametrize(
    "landmarks",
    [np.zeros((21, 2)), np.full((21, 2), np.nan), np.arange(42).reshape(21, 2), np.eye(21, 2, -20) * 1e9],
)
def test_degenerate_hands_give_small_finite_numbers(landmarks):
    assert np.abs(pose_features(landmarks[None])).max() < 10


def test_no_hands_give_no_rows():
    assert pose_features(HANDS[:0]).shape == (0, pose_features(HANDS).shape[1])
