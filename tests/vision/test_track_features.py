import numpy as np
import pytest
from tracks import track_with

from gesture_models.vision.track_features import TRACK_SHAPE, track_features

HAND = np.random.default_rng(0).uniform(0, 40, (21, 2))


def sliding(rate, seconds=1, speed=100):
    times = np.arange(round(rate * seconds) + 1) / rate
    return track_with(times, HAND + times[:, None, None] * (speed, 0))


def test_frame_rate_place_and_distance_do_not_matter():
    track = sliding(rate=30)
    nearer = track_with(track.times, 3 * track.landmarks + 50)
    np.testing.assert_allclose(track_features(nearer), track_features(sliding(rate=5)), atol=1e-4)


def test_direction_and_speed_matter():
    for speed in (-100, 30):
        assert np.abs(track_features(sliding(12, speed=speed)) - track_features(sliding(12))).max() > 0.3


def test_time_without_a_hand_on_either_side_does_not_matter():
    track = sliding(12, seconds=5)
    track.landmarks[:12] = track.landmarks[25:] = np.nan
    np.testing.assert_allclose(track_features(track), track_features(sliding(12)), atol=1e-4)


@pytest.mark.parametrize("seconds", [0, 0.1, 60])
@pytest.mark.parametrize("fill", [None, 0, np.nan])
def test_any_track_gives_the_same_finite_grid(seconds, fill):
    track = sliding(12, seconds)
    if fill is not None:
        track.landmarks[:] = fill
    features = track_features(track)
    assert (features.shape, features.dtype) == (TRACK_SHAPE, np.float32)
    assert np.isfinite(features).all()
    assert features.any() == track.seen.any()
