import numpy as np
import pytest

from gesture_models.architectures.hand_fusion import ARCHITECTURE, Options
from gesture_models.export.keras_model import to_onnx
from gesture_models.features.fusion import Fusion
from gesture_models.features.spec import APPEARANCE_SIZE
from gesture_models.training.fit import fit
from gesture_models.training.recipe import TrainingSettings

RNG = np.random.default_rng(0)
TARGETS = np.arange(32) % 2
LANDMARKS = np.repeat(RNG.uniform(0, 200, (1, 42)), 32, axis=0)
WITH_APPEARANCE, WITHOUT = (
    Fusion(ARCHITECTURE.input).features(np.hstack([LANDMARKS, looks[TARGETS]], dtype=np.float32))
    for looks in (RNG.random((2, APPEARANCE_SIZE)), np.zeros((2, APPEARANCE_SIZE)))
)


def trained_on(inputs, folder):
    def build():
        return ARCHITECTURE.build(inputs.shape[1:], 2, Options())

    settings = TrainingSettings(epochs=5, learning_rate=0.003)
    batches = [(inputs, TARGETS)] * 10
    return to_onnx(fit(build, lambda _: batches, list, np.bincount(TARGETS), settings, folder, "fusion")[0])


def test_appearance_settles_what_geometry_cannot_but_only_so_far(tmp_path, scores_of):
    model = trained_on(WITH_APPEARANCE, tmp_path)
    seen, blind = scores_of(model, WITH_APPEARANCE), scores_of(model, WITHOUT)
    assert (seen.argmax(axis=1) == TARGETS).all()
    assert np.ptp(np.log(seen / blind), axis=1).max() <= 2 * Options().sway + 1e-4


def test_a_model_trained_on_landmark_tables_ignores_appearance(tmp_path, scores_of):
    model = trained_on(WITHOUT, tmp_path)
    assert scores_of(model, WITH_APPEARANCE) == pytest.approx(scores_of(model, WITHOUT))
