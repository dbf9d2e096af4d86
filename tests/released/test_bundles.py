"""Bundles that a release wrote, trained on rendered hands, still give the answers recorded with them."""

import shutil
from pathlib import Path

import pytest

from gesture_models import Recognizer
from gesture_models.files import read_json
from gesture_models.hands.networks.download import hand_networks
from gesture_models.runtime.replay import ANSWERS_FILE, TOLERANCE

BUNDLES = sorted(Path(__file__).parent.glob("*/bundles/*"))


@pytest.mark.parametrize("stored", BUNDLES, ids=lambda path: f"{path.parts[-3]}-{path.name}")
def test_a_released_bundle_gives_its_recorded_answers(stored, tmp_path):
    bundle = shutil.copytree(stored, tmp_path / "bundle")
    shutil.copytree(hand_networks(), bundle / "hand_networks")
    recognizer = Recognizer.load(bundle)
    for name, recorded in read_json(bundle / "probes" / ANSWERS_FILE).items():
        assert recognizer.predict(bundle / "probes" / name).scores == pytest.approx(recorded, abs=TOLERANCE)
