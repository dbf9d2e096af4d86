import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from runtime.filming import frame

from gesture_models import GestureError, Recognizer
from gesture_models.cli.predict import predict


@pytest.fixture(scope="module")
def three_hands():
    return np.hstack([frame(shape)[:, 100:220] for shape in ("peace", "open", "peace")])


@pytest.mark.parametrize(("given", "found"), [(1, 1), (None, 2), (4, 3)])
def test_an_app_says_how_many_hands_to_look_for(folders, three_hands, given, found):
    recognizer = Recognizer.load(folders["pose"], max_hands=given)
    assert len(recognizer.predict(three_hands).hands) == found
    stream = recognizer.stream()
    assert len([stream.push(three_hands, step / 12) for step in range(6)][-1].prediction.hands) == found


def test_the_command_takes_it_too(folders, three_hands, tmp_path):
    Image.fromarray(three_hands).save(file := tmp_path / "hands.png")
    result = CliRunner().invoke(predict, [str(folders["pose"]), str(file), "--json", "--max-hands", "3"])
    assert len(json.loads(result.stdout)["hands"]) == 3


@pytest.mark.parametrize("given", [0, 9, 1.5, "many"])
def test_a_number_out_of_range_is_refused(folders, given):
    with pytest.raises(GestureError, match=f"max_hands is {given!r}"):
        Recognizer.load(folders["pose"], max_hands=given)
