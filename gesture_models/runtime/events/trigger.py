"""Turns what the models see into one firing for each gesture, whichever of them saw it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.tracks import WINDOW_SECONDS, Spent
from gesture_models.labels import NONE
from gesture_models.runtime.events.gestures import Gesture
from gesture_models.runtime.events.holds import RELEASE_SECONDS, Hold, Rule
from gesture_models.runtime.events.readers import Shown

Kind = Literal["start", "repeat", "release"]


@dataclass(frozen=True)
class Firing:
    task: str
    shown: Shown
    kind: Kind


class Trigger:
    def __init__(self) -> None:
        self._time = self._awake_until = -math.inf
        self.spent: list[Spent] = []
        """The movements that a model of motions need not be asked about again."""
        self._rules: Mapping[str, Rule] = {}
        self._holds: dict[tuple[str, int, str], Hold] = {}
        self._past: list[Gesture] = []
        self._hands: set[int] = set()
        self._read_at: dict[tuple[str, int], float] = {}

    def update(
        self, step: Step, rules: Mapping[str, Rule], shown: Mapping[str, Sequence[Shown]]
    ) -> list[Firing]:
        """Both are by task."""
        time = self._time = step.time
        self._rules = rules
        for gesture in self._past:
            gesture.note_hands(step)
        self._past = [one for one in self._past if time - one.until <= WINDOW_SECONDS]
        self.spent = [one for one in self.spent if time - one.time <= WINDOW_SECONDS]
        for (_, hand_id, _), hold in self._holds.items():
            if sighting := step.sightings.get(hand_id):
                hold.note_place(sighting.hand, time)
        for task, rule in rules.items():
            for one in shown[task]:
                self._note(rule, one)
        self._read_at = {key: at for key, at in self._read_at.items() if time - at <= RELEASE_SECONDS}
        self._read_at |= {(task, one.hand_id): time for task in rules for one in shown[task]}
        self._hands = {one.hand_id for task in rules for one in shown[task] if not one.is_blurred}

        firings = []
        for key, hold in sorted(self._holds.items(), key=lambda item: -item[1].shown.answer.score):
            if key[0] not in rules or hold.is_gone(time):
                firings += self._let_go(key)
            elif hold.shown_at == time and (kind := self._kind_due(hold)):
                firings.append(Firing(key[0], hold.shown, kind))
        return firings

    def let_all_go(self) -> list[Firing]:
        return [firing for key in list(self._holds) for firing in self._let_go(key)]

    def _note(self, rule: Rule, shown: Shown) -> None:
        key = rule.spec.task, shown.hand_id, shown.answer.label
        hold = self._holds.get(key)
        # A pose that has fired stays held while it is the likeliest, or a wavering score would fire it again.
        is_kept = hold and hold.is_spent and not rule.is_motion
        # Where no hand is seen to move, it may as well be a ball or a cat.
        is_likely = shown.answer.score >= rule.point.score and (shown.is_sure or not shown.is_blurred)
        if shown.answer.label == NONE or not (is_kept or is_likely):
            return
        if not hold:
            # The search for a hand takes a while, and it has been held all along.
            found = None if rule.is_motion or key[:2] in self._read_at else shown.sighting
            hold = self._holds[key] = Hold(rule, shown, found.still_since if found else self._time)
        hold.show(rule, shown, self._time)
        for gesture in self._past:
            gesture.note(hold)

    def _kind_due(self, hold: Hold) -> Kind | None:
        if hold.is_due_again(self._time):
            hold.heard_at = self._time
            return "repeat" if self._is_heard(hold) else None
        if not hold.is_ready:
            return None
        hold.is_spent, gesture = True, Gesture.of(hold, self._hands)
        # Even a movement that gives no event is used up, or it would fire as soon as it might.
        if hold.rule.is_motion and hold.shown.sighting:
            self.spent.append(Spent(self._time, hold.shown.sighting))
        if earlier := next((one for one in self._past if one.takes_in(gesture)), None):
            # Where another task was first, how the gesture repeats and ends is still this one's to say.
            is_twin = earlier.label == gesture.label and earlier.rule.spec.task != hold.rule.spec.task
            hold.heard_at = self._time if is_twin and earlier.is_heard else None
            return None
        self._past.append(gesture)
        gesture.is_heard = self._is_heard(hold)
        hold.heard_at = self._time if gesture.is_heard else None
        return "start" if gesture.is_heard else None

    def _let_go(self, key: tuple[str, int, str]) -> list[Firing]:
        task, _, label = key
        hold = self._holds.pop(key)
        is_wanted = (
            task in self._rules and hold.heard_at is not None and label in hold.rule.spec.events.release
        )
        return [Firing(task, hold.shown, "release")] if is_wanted else []

    def _is_heard(self, hold: Hold) -> bool:
        """A wake gesture of any task opens the listening for all, and each command keeps it open."""
        label, spec = hold.shown.answer.label, hold.rule.spec
        waking = [rule.spec.events for rule in self._rules.values() if rule.spec.events.wake]
        is_wake, is_awake = any(label == events.wake for events in waking), self._time <= self._awake_until
        if is_wake or (is_awake and label in spec.commands):
            self._awake_until = self._time + max((events.wake_seconds for events in waking), default=0)
        return not waking or is_wake or is_awake
