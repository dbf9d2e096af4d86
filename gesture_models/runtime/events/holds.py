"""One label of one hand, from when a model first shows it until it fires, and on until it is let go."""

import math
from dataclasses import dataclass

from gesture_models.hands.geometry import STEADY_PALMS, apart
from gesture_models.hands.types import Hand
from gesture_models.runtime.bundle import BundleSpec
from gesture_models.runtime.events.readers import USUAL_DOUBT, Shown
from gesture_models.runtime.events.settings import OperatingPoint

RELEASE_SECONDS = 0.35

# The time that a point asks for stretches with the doubt, within these bounds for a motion and for a pose.
_STRETCH = {True: (0.3, 1.0), False: (1.0, 2.5)}


@dataclass(frozen=True)
class Rule:
    spec: BundleSpec
    point: OperatingPoint

    @property
    def is_motion(self) -> bool:
        return self.spec.input.reads_clips


class Hold:
    def __init__(self, rule: Rule, shown: Shown, since: float) -> None:
        self.rule, self.shown, self._place = rule, shown, shown.answer.hand
        self.since = self.shown_at = self._counted_to = since
        self._progress = 0.0
        self.is_spent = False
        self.heard_at: float | None = None
        """When it last gave an event, or another task gave that event for it."""

    def note_place(self, hand: Hand, time: float) -> None:
        """A pose begins once the hand keeps its place, which a wave does not, whatever else it shows."""
        if self._place and apart(hand.landmarks, self._place.landmarks, hand.landmarks) > STEADY_PALMS:
            self._place, self.since, self._progress, self._counted_to = hand, time, 0.0, time

    def show(self, rule: Rule, shown: Shown, time: float) -> None:
        least, most = _STRETCH[rule.is_motion]
        needed = rule.point.seconds * min(max(_doubt(rule, shown), least), most)
        self._progress += (time - self._counted_to) / needed if needed else math.inf
        self.rule, self.shown, self.shown_at, self._counted_to = rule, shown, time, time

    @property
    def is_ready(self) -> bool:
        # The end of a video spares a motion its wait, but makes no gesture of what was none until then.
        is_cut_short = self.shown.is_over and (self.since < self.shown_at or self.shown.is_sure)
        return not self.is_spent and (is_cut_short or self._progress >= 1 - 1e-6)

    def is_due_again(self, time: float) -> bool:
        wait = self.rule.spec.events.repeat.get(self.shown.answer.label, math.inf)
        return self.heard_at is not None and time - self.heard_at >= wait - 1e-6

    def is_gone(self, time: float) -> bool:
        """A pose outlasts a few frames in which its hand is misread."""
        return time > self.shown_at if self.rule.is_motion else time - self.shown_at >= RELEASE_SECONDS


def _doubt(rule: Rule, shown: Shown) -> float:
    """As a multiple of what is usual."""
    answer = shown.answer
    if rule.is_motion:
        return (1 - answer.score) / USUAL_DOUBT
    of_hand = (1 - answer.hand.presence) / USUAL_DOUBT if answer.hand else 0
    return max((1 - answer.score) / max(1 - rule.spec.usual_score, USUAL_DOUBT), of_hand)
