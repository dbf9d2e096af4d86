import numpy as np
import pytest
from tracks import track_with

from gesture_models.dataset.track_augment import vary_track


def rightwards(steps):
    times = np.arange(steps) / 12
    hand = np.random.default_rng(0).uniform(0, 40, (21, 2))
    return track_with(times, (hand + times[:, None, None] * (100, 0)).astype(np.float32))


def test_a_varied_track_keeps_its_direction_and_its_gaps():
    track, rng = rightwards(20), np.random.default_rng(1)
    track.landmarks[8] = np.nan
    for _ in range(200):
        varied = vary_track(track, rng)
        x, y = np.diff(varied.landmarks[varied.seen][[0, -1], 0], axis=0)[0]
        assert x > abs(y)
        assert not varied.seen[8]
        assert (np.diff(varied.times) > 0).all()


def test_variation_is_seeded_and_leaves_its_input_alone():
    track = rightwards(20)
    first, again, other = (vary_track(track, np.random.default_rng(seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.landmarks, again.landmarks)
    assert not np.array_equal(first.times, other.times)
    np.testing.assert_array_equal(track.landmarks, rightwards(20).landmarks)


@pytest.mark.parametrize("sightings", [0, 1, 2])
def test_a_hand_is_neither_lost_nor_invented(sightings):
    track, rng = rightwards(2), np.random.default_rng(1)
    track.landmarks[sightings:] = np.nan
    assert all(vary_track(track, rng).seen.any() == (sightings > 0) for _ in range(100))
