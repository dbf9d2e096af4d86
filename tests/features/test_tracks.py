from dataclasses import replace

import numpy as np
import pytest
from tracks import track_with

from gesture_models.features.tracks import framed, track_features
from gesture_models.hands.tracking.blobs import blob_of, blobs_in, merged
from gesture_models.hands.tracking.normalised import STEPS, NormalisedTrack

HAND = np.random.default_rng(0).uniform(0, 40, (21, 2))


def sliding(rate, seconds=1, speed=100, zoom=1):
    times = np.arange(round(rate * seconds) + 1) / rate
    track = track_with(times, zoom * (HAND + times[:, None, None] * (speed, 0)))
    x, y = track.landmarks.transpose(2, 0, 1)
    return replace(track, movement=blob_of(x, y, np.full(x.shape, 100.0 * zoom**2)))


def features(track):
    return track_features(framed([NormalisedTrack.of(track)], track.ongoing))[0]


def test_frame_rate_and_distance_do_not_matter():
    np.testing.assert_allclose(features(sliding(30, zoom=3)), features(sliding(12)), atol=1e-3)


def test_direction_speed_and_being_over_matter():
    for other in (sliding(12, speed=-100), sliding(12, speed=30), replace(sliding(12), ongoing=True)):
        assert np.abs(features(other) - features(sliding(12))).max() > 0.3


def test_idle_time_on_either_side_of_a_clip_does_not_matter():
    track = sliding(12, seconds=6)
    for idle in (np.s_[:12], np.s_[25:]):
        track.landmarks[idle], track.read[idle], track.movement[idle] = np.nan, False, 0
    np.testing.assert_allclose(features(track), features(sliding(12)), atol=1e-3)


def test_movement_shows_the_direction_of_a_hand_that_is_never_read():
    left, right = (replace(sliding(12, speed=speed), read=np.zeros(13, bool)) for speed in (-100, 100))
    assert np.abs(features(left) - features(right)).max() > 0.3


def test_a_flipped_track_is_the_track_of_the_mirror_image():
    track = sliding(12)
    image = replace(
        track, landmarks=track.landmarks * (-1, 1), movement=track.movement * (1, -1, 1, 1, 1, -1)
    )
    flipped = track_features(framed([NormalisedTrack.of(track).flipped()]))[0]
    np.testing.assert_allclose(flipped, features(image), atol=1e-3)


@pytest.mark.parametrize("seconds", [0, 0.1, 60])
@pytest.mark.parametrize("is_collapsed", [False, True])
def test_any_track_gives_the_same_finite_grid(seconds, is_collapsed):
    track = sliding(12, seconds)
    track.landmarks[:] *= not is_collapsed
    assert features(track).shape[0] == STEPS
    assert np.isfinite(features(track)).all()


def test_blobs_are_separate_patches_without_specks_and_merge_exactly():
    mask = np.zeros((60, 100), bool)
    mask[10:30, 10:20] = mask[40:45, 80:90] = True
    rows, columns = np.nonzero(mask)
    mask[55, 5] = mask[2, 60] = True
    blobs = blobs_in(mask, scale=0.5)
    np.testing.assert_allclose(blobs[:, :3], [[800, 29, 39], [200, 169, 84]], atol=2.1)
    np.testing.assert_allclose(merged(blobs)[3:], blob_of(2 * columns, 2 * rows, np.full(250, 4))[3:])
