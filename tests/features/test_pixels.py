import numpy as np
import pytest
import trees

from gesture_models.features.pixels import finish
from gesture_models.features.spec import InputSpec
from gesture_models.vision.crops import Crop
from gesture_models.vision.decoding import from_arrays


def test_percentile_scaling_is_per_frame_and_channel():
    frames = np.stack([trees.pixels(step, (64, 64)) // (step + 1) for step in range(3)])
    low, high = np.percentile(frames, (5, 95), axis=(1, 2), keepdims=True, method="inverted_cdf").astype(
        float
    )
    scaled = finish(frames, InputSpec(reads="clip", size=64, frames=3, scale="percentile"))
    assert np.allclose(scaled, (frames - low) / (high - low), atol=1e-5)


def test_a_flat_frame_scales_to_finite_values():
    assert not finish(
        np.full((1, 8, 8, 3), 7, np.uint8), InputSpec(reads="picture", size=8, scale="percentile")
    ).any()


@pytest.mark.parametrize(
    ("region", "box", "points", "white"),
    [
        ("frame", (0, 0, 1, 1), None, 0.25),
        ("center", (0, 0, 1, 1), None, 0),
        ("box", (0, 0, 0.5, 1), None, 0.5),
        ("hand", (0, 0, 1, 1), np.array([[-4, 0], [8, 12]]), 1),
    ],
)
def test_regions(region, box, points, white):
    picture = np.zeros((40, 80, 3), np.uint8)
    picture[:, :20] = 255
    assert Crop(region, box, 8, 1, False).cut(from_arrays(picture), points).mean() / 255 == white


def test_frames_are_picked_evenly_in_time():
    clip = from_arrays([np.full((8, 8, 3), step, np.uint8) for step in range(13)])
    assert Crop("frame", (0, 0, 1, 1), 8, 3, False).cut(clip)[:, 0, 0, 0].tolist() == [2, 6, 10]


def test_filters_keep_the_hand():
    frame = np.zeros((1, 64, 64, 3), np.uint8) + np.uint8([200, 220, 255])
    frame[0, 16:48, 16:48] = (190, 130, 100)
    skin, binary = (
        finish(frame, InputSpec(reads="picture", size=64, filter=name))[..., 0] for name in ("skin", "binary")
    )
    assert skin[32, 32] > 0.5 and skin[2, 2] == 0
    assert (binary[32, 17], binary[32, 32], binary[2, 2]) == (0, 1, 1)
