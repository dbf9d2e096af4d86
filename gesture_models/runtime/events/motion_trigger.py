"""Fires a motion once, as soon as the model is sure of it or the movement is over."""

from collections import deque
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from gesture_models.hands.tracking.live_tracker import TrackedHand, apart, unlike
from gesture_models.hands.tracking.segments import LONGEST_SECONDS, MotionSegment
from gesture_models.hands.types import Track
from gesture_models.labels import NONE, opposite, plain
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.events.trigger import TriggerInput, TriggerOutput
from gesture_models.runtime.model import Model
from gesture_models.vision.media import CLIP_PIXELS, KEPT_FPS, Media, shrink

_SECONDS_BETWEEN_ANSWERS = 0.155
_SECONDS_BETWEEN_LIKELY_ANSWERS = 0.075
_SURE_SCORE = 0.85
_SURE_SECONDS = 0.6
_CERTAIN_SCORE = 0.995
_CERTAIN_SECONDS = 0.12
_FINAL_SCORE = 0.7
_SCORE_WHILE_RECOVERING = 0.96
_RECOVERY_SECONDS = 1.6

_OVER_SECONDS = 0.4
_OVER_WHILE_HELD_SECONDS = 1.2
_RETURN_SECONDS = 1.5
# Nobody lets a gesture go and makes it again as quickly as this.
_ECHO_SECONDS = 0.7
_GONE_SECONDS = 0.2
_NEW_PLACE_PALMS = 1.5
_NEW_SHAPE_PALMS = 0.35


@dataclass
class _Firing:
    label: str
    time: float
    hand: TrackedHand | None
    """The hand that fired, for as long as it stays as it was."""
    landmarks: np.ndarray
    held_until: float


class MotionTrigger:
    def __init__(self) -> None:
        self._segment = MotionSegment()
        self._frames: deque[tuple[float, np.ndarray]] = deque()
        self._given: TriggerInput | None = None
        self._model: Model | None = None
        self._answers: list[Answer] = []
        self._answered_at = -np.inf
        self._track: Track | None = None
        self._sure: tuple[str, float] | None = None
        self._last: _Firing | None = None

    def update(self, model: Model, given: TriggerInput) -> TriggerOutput:
        if model is not self._model:
            self._model, self._answers, self._sure = model, [], None
        fired = []
        if given.change.is_cut:
            fired, self._segment = self.finish(model), MotionSegment()
        self._remember(model, given)
        segment, time = self._segment, given.step.time
        if segment.stirred_at is None:
            self._answers = []
        elif self._is_over(model, time - segment.stirred_at):
            fired += self.finish(model)
        elif self._is_due(model, time):
            best = self._answer(model, ongoing=True)
            if self._has_been_sure(best, time):
                fired += self._fire(best)
        return TriggerOutput(fired or self._answers, fired)

    def finish(self, model: Model) -> list[Answer]:
        if self._segment.stirred_at is not None:
            best = self._answer(model, ongoing=False)
            if best.label != NONE and best.score >= self._least_score(_FINAL_SCORE):
                return self._fire(best)
        self._start_afresh()
        return []

    def _remember(self, model: Model, given: TriggerInput) -> None:
        self._given = given
        rgb, step = given.change.frame.rgb, given.step
        self._segment.add(step, rgb)
        is_due = not self._frames or step.time - self._frames[-1][0] >= 1 / KEPT_FPS
        if model.bundle.spec.input.reads_pixels and is_due:
            self._frames.append((step.time, shrink(rgb, CLIP_PIXELS)))
        while self._frames and self._frames[0][0] < self._segment.steps[0].time:
            self._frames.popleft()
        if (last := self._last) and last.hand:
            last.held_until = step.time
            last.hand = None if _has_moved_on(last.hand, last.landmarks, step.time) else last.hand

    def _is_over(self, model: Model, still_seconds: float) -> bool:
        steps = self._segment.steps
        if model.bundle.spec.input.kind.answers_early:
            has_gone = self._track and self._track.read.any() and not self._track.read[-3:].any()
            return still_seconds >= (_OVER_SECONDS if has_gone else _OVER_WHILE_HELD_SECONDS)
        is_full = steps[-1].time - steps[0].time > 0.95 * LONGEST_SECONDS
        return is_full or still_seconds >= 2 * _OVER_SECONDS

    def _is_due(self, model: Model, time: float) -> bool:
        is_likely = any(answer.label != NONE for answer in self._answers)
        wait = _SECONDS_BETWEEN_LIKELY_ANSWERS if is_likely else _SECONDS_BETWEEN_ANSWERS
        answers_early = model.bundle.spec.input.kind.answers_early
        return answers_early and time - self._answered_at >= wait and self._segment.has_hand

    def _answer(self, model: Model, ongoing: bool) -> Answer:
        assert self._given
        rgb = self._given.change.frame.rgb
        footage = copy(self._given.footage)
        footage.is_clip = True
        footage.track = self._track = replace(self._segment.track(), ongoing=ongoing)
        if model.bundle.spec.input.reads_pixels and self._frames:
            times, frames = zip(*self._frames, strict=True)
            footage.media = Media.of(frames, times)
            scale = frames[0].shape[1] / rgb.shape[1]
            footage.track = replace(footage.track, landmarks=footage.track.landmarks * scale)
        self._answers, self._answered_at = model.classifier.answers(footage), self._given.step.time
        return model.classifier.best(self._answers)

    def _least_score(self, usual: float) -> float:
        """After a gesture the hand goes back to rest, and that can look a little like anything."""
        is_recovering = self._last and self._answered_at - self._last.held_until < _RECOVERY_SECONDS
        return _SCORE_WHILE_RECOVERING if is_recovering else usual

    def _has_been_sure(self, best: Answer, time: float) -> bool:
        """The less sure the model is, the longer it waits to see how the movement goes on."""
        if best.label == NONE or best.score < self._least_score(_SURE_SCORE):
            self._sure = None
            return False
        if self._sure is None or self._sure[0] != best.label:
            self._sure = best.label, time
        wait = np.interp(best.score, (_SURE_SCORE, _CERTAIN_SCORE), (_SURE_SECONDS, _CERTAIN_SECONDS))
        return bool(time - self._sure[1] >= wait)

    def _fire(self, answer: Answer) -> list[Answer]:
        """Uses the segment up, even when it is only the last gesture still held, or its way back."""
        assert self._given and self._track
        step, last, track = self._given.step, self._last, self._track
        self._start_afresh()
        if last and plain(answer.label) == opposite(last.label) and step.time - last.time < _RETURN_SECONDS:
            return []
        is_echo = last and answer.label == last.label and step.time - last.held_until < _ECHO_SECONDS
        landmarks = track.landmarks[-1]
        hands = (one for one, seen in step.sightings.items() if np.array_equal(seen.landmarks, landmarks))
        hand = next(hands, None) if track.read[-1] else None
        self._last = _Firing(answer.label, step.time, hand, landmarks, step.time)
        return [] if is_echo else [answer]

    def _start_afresh(self) -> None:
        self._segment.end()
        self._frames.clear()
        self._answers, self._sure, self._track = [], None, None


def _has_moved_on(one: TrackedHand, then: np.ndarray, time: float) -> bool:
    now = one.hand.landmarks
    has_new_shape = unlike(then, now) > _NEW_SHAPE_PALMS
    return time - one.seen_at > _GONE_SECONDS or has_new_shape or apart(then, now) > _NEW_PLACE_PALMS
