from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trees
from tracks import track_with

from gesture_models.dataset.columns import COLUMNS
from gesture_models.dataset.loading.stored import StoredRows
from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.augment.stream_windows import StreamWindows
from gesture_models.features.augment.tracks import vary_tracks, window
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.synthetic.motion.rehearsals import REHEARSED_LABELS, rehearse


def rightwards(steps):
    times = np.arange(steps) / 12
    return track_with(
        times, np.random.default_rng(0).uniform(0, 40, (21, 2)) + times[:, None, None] * (200, 0)
    )


def varied(label, synthetic, seed=1, steps=20, **settings):
    row = {"label": label, "synthetic": synthetic, "form": "landmarks"}
    row["landmarks"] = NormalisedTrack.of(rightwards(steps)).packed().tobytes()
    inputs = StreamWindows(StoredRows(pd.DataFrame([COLUMNS | row]), trees.cache_beside(Path())))
    picks = np.zeros(30, int)
    return inputs.varied(picks, picks > 0, Augmentation(**settings), np.random.default_rng(seed))


def test_a_varied_track_keeps_its_direction_and_some_readings():
    track, rng = NormalisedTrack.of(rightwards(20)), np.random.default_rng(1)
    batch = vary_tracks(NormalisedTrack.stacked([window(track, 0, 19, 4, rng) for _ in range(200)]), rng)
    assert 0.5 < batch.read.sum() / (200 * 20) < 1
    for points, read in zip(batch.points, batch.read, strict=True):
        travel = np.diff(points[read][[0, -1]].mean(axis=1))[0]
        assert travel.real > abs(travel.imag)
        assert not read[-4:].any()


def test_variation_is_seeded():
    np.testing.assert_array_equal(varied("stop", True), varied("stop", True))
    assert not np.array_equal(varied("stop", True), varied("stop", True, seed=2))


@pytest.mark.parametrize(
    ("label", "synthetic", "is_rehearsed"),
    [("stop", True, True), ("stop", False, False), ("mine", True, False)],
)
def test_only_a_rendered_clip_gives_way_to_a_rehearsal(label, synthetic, is_rehearsed):
    assert np.array_equal(varied(label, synthetic), varied(label, synthetic, rehearse=0)) != is_rehearsed


@pytest.mark.parametrize("steps", [1, 2, 300])
@pytest.mark.parametrize("label", ["none", "mine"])
def test_a_clip_of_any_length_varies_to_finite_inputs(label, steps):
    assert np.isfinite(varied(label, False, steps=steps)).all()


@pytest.mark.parametrize(
    ("label", "way"), [("swipe_left", 1), ("swipe_right", -1), ("swipe_up", -1j), ("swipe_down", 1j)]
)
def test_a_rehearsed_stroke_goes_the_labels_way_with_either_hand(label, way):
    rng = np.random.default_rng(0)
    strokes = []
    for _ in range(40):
        rehearsal = rehearse(label, rng)
        start, end = rehearsal.track.at(rehearsal.telling, np.ones(2, bool)).points[:, 8]
        strokes.append(((end - start) / way).real)
    assert np.mean(np.array(strokes) > 0.3) > 0.9


@pytest.mark.parametrize("label", REHEARSED_LABELS)
def test_every_label_can_be_rehearsed(label):
    assert np.isfinite(varied(label, True, rehearse=1)).all()


def test_training_meets_again_the_moments_at_which_the_model_would_fire():
    class Idle:
        labels, is_rendered = np.array(["none"]), np.array([False])
        still, moving = (NormalisedTrack.of(rightwards(steps)) for steps in (2, 24))

        def tracks(self):
            return [self.still]

        def windows(self, pick):
            return [self.still] * 50 + [self.moving]

        def motions_taken(self):
            return set()

    def long_ones(windows):
        picks = np.zeros(300, int)
        batch = windows.varied(picks, picks > 0, Augmentation(), np.random.default_rng(0))
        return (np.ptp(np.where(batch[..., 42] > 0, batch[..., 0], batch[:, -1:, 0]), axis=1) > 5).sum()

    windows = StreamWindows(Idle())
    before = long_ones(windows)
    windows.review(lambda inputs: (inputs[..., 42].sum(axis=1) > 10) * 1.0, np.random.default_rng(0))
    assert long_ones(windows) > before + 25
