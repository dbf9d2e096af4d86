import keras
import numpy as np
import pandas as pd

from gesture_models.training.warm_start import WarmStart


def build(classes):
    """Its hidden layer is as wide as its three outputs."""
    return keras.Sequential([keras.Input((5,)), keras.layers.Dense(3), keras.layers.Dense(classes)])


def test_each_label_keeps_its_own_output_wherever_it_now_stands():
    champion, inputs = build(3), np.random.default_rng(0).random((4, 5))
    start = WarmStart(champion.get_weights(), ["a", "b", "none"], pd.DataFrame())
    for labels in (["b", "none", "a"], ["new", "a", "none"], ["none", "b", "new", "a"]):
        before, after = champion(inputs).numpy(), start.carried_over(build, labels)(inputs).numpy()
        for label in {*labels} & {*start.labels}:
            assert np.allclose(after[:, labels.index(label)], before[:, start.labels.index(label)])
