"""Starting a network from another version's weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gesture_models.architectures.backend import keras


@dataclass(frozen=True)
class WarmStart:
    weights: list[np.ndarray]
    labels: list[str]
    seen: pd.DataFrame

    def carried_over(self, build: "Callable[[int], keras.Model]", labels: list[str]) -> "keras.Model":
        """A model for `labels`. Each known label has its own output's weights, wherever it now stands."""
        # A hidden layer may be as wide as the output, so only another class count shows which is which.
        wider = [weight.shape for weight in build(len(labels) + 1).weights]
        model = build(len(labels))
        known = [at for at, label in enumerate(labels) if label in self.labels]
        weights = model.get_weights()
        for own, given, shape in zip(weights, self.weights, wider, strict=True):
            if own.shape == tuple(shape):
                own[...] = given
            else:
                own[..., known] = given[..., [self.labels.index(labels[at]) for at in known]]
        model.set_weights(weights)
        return model
