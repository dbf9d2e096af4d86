"""What a Recognizer answers, whatever the model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gesture_models.hands.types import Hand
from gesture_models.vision.drawing import draw_caption, draw_hand


@dataclass(frozen=True)
class SeenHand(Hand):
    """In pixels of the input as it was given. A model of poses labels each hand, or pair of hands."""

    label: str | None = None
    score: float | None = None
    partner: int | None = None
    """Where in the prediction's `hands` the other hand is, if the two show the label together."""


@dataclass(frozen=True)
class Prediction:
    label: str
    score: float
    scores: dict[str, float]
    hands: list[SeenHand] = field(default_factory=list)
    command: str | None = None
    version: str | None = None
    """The registry's number for the model that answered, or None for a bundle folder."""

    def to_dict(self) -> dict[str, Any]:
        hands = [
            {
                "label": hand.label,
                "score": hand.score,
                "partner": hand.partner,
                "handedness": hand.handedness,
                "presence": round(hand.presence, 4),
                "box": [round(edge, 1) for edge in hand.box],
                "landmarks": hand.landmarks.astype(float).round(1).tolist(),
                "world_landmarks": hand.world_landmarks.astype(float).round(4).tolist(),
            }
            for hand in self.hands
        ]
        return {**vars(self), "hands": hands}

    def draw(self, rgb: np.ndarray, scale: float = 1) -> np.ndarray:
        """A copy of the picture with landmarks and label. `scale` is its size over the input's."""
        picture = rgb.copy()
        for hand in self.hands:
            draw_hand(picture, hand.landmarks * scale)
        draw_caption(picture, f"{self.label} {self.score:.2f}", 0, 0, max(0.4, picture.shape[1] / 800))
        return picture
