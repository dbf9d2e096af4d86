"""Fires a pose once it is held, and not again until it has been let go."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gesture_models.hands.geometry import palm_size
from gesture_models.hands.tracking.differences import Frame
from gesture_models.hands.tracking.live_tracker import TrackedHand, unlike
from gesture_models.hands.types import Hand
from gesture_models.labels import NONE
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.events.trigger import TriggerInput, TriggerOutput
from gesture_models.runtime.model import Model

_HOLD_SECONDS = 0.2
_HOLD_ON_THE_MOVE_SECONDS = 1.2
_RELEASE_SECONDS = 0.35
_STEADY_PALMS = 0.25
_LEAST_SCORE = 0.6

_LEAST_PRESENCE = 0.5
# The more a moving hand's shape has changed, the sooner the model is asked again.
_NEW_SHAPE_PALMS = (0.06, 0.12, 0.22)
_READ_AFTER_SECONDS = (1.5, 0.4, 0.12)
_READ_ON_THE_MOVE_SECONDS = 0.3
_NEW_PICTURE_SHARE = 0.002


@dataclass(frozen=True)
class _Reading:
    """What the model made of a hand, through the full landmark network that it was trained on."""

    tracked: Hand
    time: float
    answers: list[Answer]


@dataclass
class _Hold:
    """One label, from when it was first shown."""

    since: float
    steady_since: float
    anchor: np.ndarray | None
    last_shown: float
    score: float
    missing_since: float | None = None
    has_fired: bool = False

    def show(self, answer: Answer, time: float) -> bool:
        """Whether this is the moment to fire."""
        if self.missing_since is not None:
            self.steady_since += time - self.missing_since
        self.score += (answer.score - self.score) * min((time - self.last_shown) / _HOLD_SECONDS, 1)
        self.last_shown, self.missing_since = time, None
        if answer.hand:
            palm = answer.hand.landmarks[[0, 5, 17]].mean(axis=0)
            reach = _STEADY_PALMS * palm_size(answer.hand.landmarks)
            if self.anchor is None or np.linalg.norm(palm - self.anchor) > reach:
                if self.anchor is not None and self.anchor[1] - palm[1] > 0.7 * reach:
                    # A hand on its way up has not begun its gesture, however long it takes.
                    self.since = time
                self.anchor, self.steady_since = palm, time
        is_held = time - self.steady_since >= _HOLD_SECONDS or time - self.since >= _HOLD_ON_THE_MOVE_SECONDS
        fires = is_held and self.score >= _LEAST_SCORE and not self.has_fired
        self.has_fired |= fires
        return fires


class PoseTrigger:
    def __init__(self) -> None:
        self._model: Model | None = None
        self._readings: dict[TrackedHand, _Reading] = {}
        self._picture: tuple[Frame, list[Answer]] | None = None
        self._holds: dict[str, _Hold] = {}

    def update(self, model: Model, given: TriggerInput) -> TriggerOutput:
        if model is not self._model:
            self._model, self._readings, self._picture = model, {}, None
        by_hand = model.bundle.spec.input.needs_hands
        answers = self._hand_answers(model, given) if by_hand else self._picture_answers(model, given)
        return TriggerOutput(answers, self._fired(answers, given.step.time))

    def finish(self, model: Model) -> list[Answer]:
        return []

    def _fired(self, answers: list[Answer], time: float) -> list[Answer]:
        by_score = sorted(answers, key=lambda answer: answer.score)
        shown = {answer.label: answer for answer in by_score if answer.label != NONE}
        for label, hold in list(self._holds.items()):
            if label not in shown:
                hold.missing_since = time if hold.missing_since is None else hold.missing_since
                if time - hold.last_shown >= _RELEASE_SECONDS:
                    del self._holds[label]
        return [
            answer
            for label, answer in shown.items()
            if self._holds.setdefault(label, _Hold(time, time, None, time, answer.score)).show(answer, time)
        ]

    def _picture_answers(self, model: Model, given: TriggerInput) -> list[Answer]:
        frame = given.change.frame
        if (
            self._picture is None
            or given.change.is_cut
            or frame.changed(self._picture[0]).mean() > _NEW_PICTURE_SHARE
        ):
            self._picture = frame, model.classifier.answers(given.footage)
        return self._picture[1]

    def _hand_answers(self, model: Model, given: TriggerInput) -> list[Answer]:
        self._readings = {one: self._reading(model, given, one) for one in given.step.sightings}
        return [
            replace(answer, hand=one.hand) for one, read in self._readings.items() for answer in read.answers
        ]

    def _reading(self, model: Model, given: TriggerInput, one: TrackedHand) -> _Reading:
        last, time = self._readings.get(one), given.step.time
        if last and not (given.change.is_cut or _is_stale(last, one, time)):
            return last
        assert given.tracker
        hand = one.hand if one.is_precise else given.tracker.read_precisely(one, given.change.frame)
        if hand.presence < _LEAST_PRESENCE:
            return _Reading(one.hand, time, [])
        footage = copy(given.footage)
        footage.hands = [hand]
        return _Reading(one.hand, time, model.classifier.answers(footage))


def _is_stale(last: _Reading, one: TrackedHand, time: float) -> bool:
    if one.hand is last.tracked:
        return False
    if one.moved_at == time:
        return time - last.time >= _READ_ON_THE_MOVE_SECONDS
    change = unlike(last.tracked.landmarks, one.hand.landmarks)
    return one.is_precise or time - last.time >= float(
        np.interp(change, _NEW_SHAPE_PALMS, _READ_AFTER_SECONDS)
    )
