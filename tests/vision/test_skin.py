import numpy as np
import pytest
from skin_tones import kept, lightness, rendered_hands

from gesture_models.features.pixels import finish
from gesture_models.features.spec import InputSpec

DEFAULT = InputSpec(reads="picture", size=16, filter="skin")
STORED = DEFAULT.model_copy(update={"skin_range": ((0, 50, 80), (30, 200, 255))})


def keeps(spec, colour):
    return finish(np.full((1, 16, 16, 3), colour, np.uint8), spec).all()


def test_every_rendered_tone_is_kept_and_the_room_is_not():
    pictures = sorted(rendered_hands(60, seed=2), key=lightness)
    shares = np.array([kept(picture, DEFAULT.skin_range) for picture in pictures])
    assert (shares[:, 0].reshape(6, -1).mean(axis=1) > 0.85).all()
    assert shares[:10, 0].min() > 0.95 and shares[:, 1].mean() < 0.25


@pytest.mark.parametrize("colour", [(60, 40, 30), (70, 48, 52), (90, 42, 16), (225, 180, 187)])
def test_dim_cool_and_deep_skin_is_kept_by_default_but_not_by_a_bundle_with_its_own_range(colour):
    assert keeps(DEFAULT, colour) and not keeps(STORED, colour)


def test_skin_in_yellow_light_is_kept():
    assert keeps(DEFAULT, (190, 160, 115))


@pytest.mark.parametrize(
    "colour", [(128, 128, 128), (20, 12, 10), (60, 140, 60), (60, 60, 160), (150, 60, 150)]
)
def test_other_colours_are_not(colour):
    assert not keeps(DEFAULT, colour)
