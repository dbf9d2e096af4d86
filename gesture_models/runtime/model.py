"""One version of one model, loaded."""

import os
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.footage import Footage
from gesture_models.hands.partners import find_partners
from gesture_models.hands.types import Hand
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import NETWORKS_FOLDER, Bundle
from gesture_models.runtime.classifier import Answer, Classifier
from gesture_models.runtime.events.curve import chosen_level
from gesture_models.runtime.prediction import Prediction, SeenHand
from gesture_models.vision.decoding import from_arrays, read_media
from gesture_models.vision.media import DEFAULT_FPS, Media

SURE_SCORE = 0.9

Input = str | os.PathLike[str] | bytes | np.ndarray | Sequence[np.ndarray] | Media


class Model:
    """Never changes, so that whoever holds one gets a whole answer from one version. Safe between threads."""

    def __init__(self, bundle: Bundle, version: str | None = None) -> None:
        self.bundle = bundle
        self.version = version
        self.classifier = Classifier(bundle)
        self._per_thread = threading.local()

    def predict(self, source: Input, *, fps: float = DEFAULT_FPS, mirrored: bool = False) -> Prediction:
        return self.predict_footage(self.footage(source, fps=fps, mirrored=mirrored))

    def footage(self, source: Input, *, fps: float = DEFAULT_FPS, mirrored: bool = False) -> Footage:
        if not 0 < fps <= 1000:
            raise GestureError(f"fps must be above 0 and at most 1000, got {fps}")
        if isinstance(source, str | os.PathLike):
            return Footage(partial(read_media, Path(source), fps), self.finder, mirrored, Path(source))
        if isinstance(source, Media):
            return Footage(lambda: source, self.finder, mirrored)
        decode = (
            partial(read_media, source) if isinstance(source, bytes) else partial(from_arrays, source, fps)
        )
        return Footage(decode, self.finder, mirrored)

    def predict_footage(self, footage: Footage) -> Prediction:
        return self.prediction(self.answers(footage), footage)

    def answers(self, footage: Footage) -> list[Answer]:
        spec = self.bundle.spec
        if spec.trigger and spec.input.kind.answers_early:
            # A clip is no gesture at a score that would fire nothing in a stream.
            least = spec.trigger.points[chosen_level(spec)].score
            return [
                self.classifier.decide(one.scores, least=least) for one in self.classifier.answers(footage)
            ]
        if spec.input.kind.appearance:
            footage.look_closely(footage.hands)
        if spec.read_in_pairs and not footage.is_settled:
            partners = find_partners(self.finder(), footage.media.middle, footage.hands)
            footage.change_hands(footage.hands + partners)
        answers = self.classifier.answers(footage)
        if footage.look_closely(_in_doubt(answers)):
            answers = self.classifier.answers(footage)
        idle = [answer.hand for answer in answers if answer.hand and answer.label == NONE]
        if idle and footage.look_past(idle):
            footage.look_closely(footage.hands)
            answers = self.classifier.answers(footage)
        return answers

    def prediction(self, answers: list[Answer], footage: Footage) -> Prediction:
        best = self.classifier.best(answers)
        by_hand = {id(hand): answer for answer in answers for hand in answer.hands}
        hands = footage.hands if self.bundle.spec.input.needs_hands else []
        return Prediction(
            best.label,
            best.score,
            dict(zip(self.bundle.spec.labels, best.scores.tolist(), strict=True)),
            [as_given(hand, by_hand.get(id(hand)), footage) for hand in hands],
            self.bundle.spec.commands.get(best.label),
            self.version,
        )

    def finder(self) -> HandFinder:
        if not hasattr(self._per_thread, "finder"):
            self._per_thread.finder = HandFinder.of(
                self.bundle.folder / NETWORKS_FOLDER, self.bundle.spec.tracker
            )
        finder: HandFinder = self._per_thread.finder
        return finder


def _in_doubt(answers: list[Answer]) -> list[Hand]:
    """The hands whose answer is unsure, or all of them if none shows a gesture."""
    is_idle = all(answer.label == NONE for answer in answers)
    return [answer.hand for answer in answers if answer.hand and (is_idle or answer.score < SURE_SCORE)]


def as_given(hand: Hand, answer: Answer | None, footage: Footage) -> SeenHand:
    """Undoes the shrinking and unmirroring, so that landmarks lie on the caller's own picture."""
    width = footage.media.original_size[0]
    landmarks = hand.landmarks * (width / footage.media.size[0])
    world_landmarks = hand.world_landmarks.copy()
    if footage.mirrored:
        landmarks[:, 0] = width - landmarks[:, 0]
        world_landmarks[:, 0] *= -1
    fields: dict[str, Any] = vars(hand) | {"landmarks": landmarks, "world_landmarks": world_landmarks}
    if not answer:
        return SeenHand(**fields)
    others = [id(one) for one in answer.hands if one is not hand]
    partner = next((at for at, one in enumerate(footage.hands) if id(one) in others), None)
    return SeenHand(**fields, label=answer.label, score=answer.score, partner=partner)
