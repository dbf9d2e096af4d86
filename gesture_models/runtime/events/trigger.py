"""Turns what the models see into one firing for each gesture, whichever of them saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gesture_models.hands.geometry import REACH_PALMS, apart, middle
from gesture_models.hands.tracking.tracks import WINDOW_SECONDS, Spent
from gesture_models.labels import NONE, opposite, plain
from gesture_models.runtime.bundle import BundleSpec
from gesture_models.runtime.events.readers import Shown
from gesture_models.runtime.events.settings import OperatingPoint

Kind = Literal["start", "repeat", "release"]

_RELEASE_SECONDS = 0.35
# After a gesture the hand comes to rest, and then goes back. Neither is another gesture.
_ECHO_SECONDS = 0.7
_RECOVERY_SECONDS = 1.0
_RETURN_SECONDS = 1.8
_SHOULDERS_PALMS = 6


@dataclass(frozen=True)
class Rule:
    spec: BundleSpec
    point: OperatingPoint


@dataclass(frozen=True)
class Firing:
    task: str
    shown: Shown
    kind: Kind = "start"


@dataclass
class _Hold:
    """One label of one hand, from when it was first shown."""

    shown: Shown
    since: float
    shown_at: float
    is_spent: bool = False
    repeated_at: float | None = None
    """Or when it fired. None if it has not."""


@dataclass
class _Past:
    spent: Spent | None
    task: str
    label: str
    has_command: bool
    was_held: bool
    was_heard: bool
    time: float
    until: float
    """For as long as a held gesture stays, this moves on."""
    others: set[int]
    """The hands that showed something of their own at the time."""


class Trigger:
    def __init__(self) -> None:
        self._holds: dict[tuple[str, int, str], _Hold] = {}
        self._past: list[_Past] = []
        self._hands: set[int] = set()
        self.time = self._awake_until = float("-inf")

    @property
    def spent(self) -> list[Spent]:
        return [one.spent for one in self._past if one.spent and self.time - one.time <= WINDOW_SECONDS]

    def update(
        self, time: float, rules: Mapping[str, Rule], shown: Mapping[str, Sequence[Shown]]
    ) -> list[Firing]:
        """Both are by task."""
        self.time = time
        self._past = [one for one in self._past if time - one.until <= WINDOW_SECONDS]
        for task in rules:
            for one in shown[task]:
                self._note(task, rules[task], one)
        self._hands = {
            _id_of(one)
            for task, rule in rules.items()
            if not rule.spec.input.reads_clips
            for one in shown.get(task, ())
        }
        moving = {_id_of(one) for own in shown.values() for one in own if one.sighting and not one.is_blurred}
        firings: list[Firing] = []
        for key, hold in sorted(self._holds.items(), key=lambda item: -item[1].shown.answer.score):
            rule = rules.get(key[0])
            is_gone = time - hold.shown_at >= _RELEASE_SECONDS
            if not rule or is_gone or (hold.shown_at < time and rule.spec.input.reads_clips):
                firings += self._let_go(key, rule)
            elif hold.shown_at == time and (kind := self._kind_due(hold, rule, rules, moving)):
                firings.append(Firing(key[0], hold.shown, kind))
        return firings

    def let_all_go(self, rules: Mapping[str, Rule]) -> list[Firing]:
        return [firing for key in list(self._holds) for firing in self._let_go(key, rules.get(key[0]))]

    def _note(self, task: str, rule: Rule, shown: Shown) -> None:
        key, time = (task, _id_of(shown), shown.answer.label), self.time
        hold = self._holds.get(key)
        # A pose that has fired stays held while it is the likeliest, or a wavering score would fire it again.
        is_held = hold and hold.is_spent and not rule.spec.input.reads_clips
        if shown.answer.label == NONE or not (is_held or shown.answer.score >= rule.point.score):
            return
        if not hold:
            is_new = (
                shown.sighting
                and shown.sighting.hand_id not in self._hands
                and not rule.spec.input.reads_clips
            )
            hold = self._holds[key] = _Hold(
                shown, shown.sighting.still_since if shown.sighting and is_new else time, time
            )
        hold.shown, hold.shown_at = shown, time
        if shown.sighting and not rule.spec.input.reads_clips:
            hold.since = max(hold.since, shown.sighting.still_since)
        for past in self._past:
            if past.was_held and past.label == shown.answer.label and _is_same_person(past, shown):
                past.until = time if hold.is_spent or hold.since <= past.until else past.until

    def _kind_due(self, hold: _Hold, rule: Rule, rules: Mapping[str, Rule], moving: set[int]) -> Kind | None:
        time, shown, spec = self.time, hold.shown, rule.spec
        label = shown.answer.label
        if hold.is_spent:
            if hold.repeated_at is None or time - hold.repeated_at < spec.events.repeat.get(
                label, float("inf")
            ):
                return None
            hold.repeated_at = time
            return "repeat" if self._is_heard(label, spec, rules) else None
        if not shown.is_over and time - hold.since < rule.point.seconds - 1e-6:
            return None
        hold.is_spent = True
        still_since = shown.sighting.still_since if shown.sighting and not shown.is_blurred else time
        was_held = not spec.input.reads_clips or time - still_since >= _RELEASE_SECONDS
        onset = min(hold.since, still_since) if spec.input.reads_clips else hold.since
        cause = next((one for one in self._past if _rules_out(one, shown, spec, onset)), None)
        spent = Spent(time, shown.sighting) if shown.sighting else None
        if cause and cause.label == label and cause.task != spec.task:
            # The other task was first, but how the gesture repeats and ends is still this one's to say.
            hold.repeated_at = time if cause.was_heard else None
        # Even a movement that gives no event is used up, or it would fire as soon as it might.
        is_heard = not cause and self._is_heard(label, spec, rules)
        others = moving - {_id_of(shown)} if not shown.is_blurred else set()
        self._past.append(
            _Past(
                spent,
                spec.task,
                NONE if cause else label,
                label in spec.commands,
                was_held,
                is_heard,
                time,
                time,
                others,
            )
        )
        hold.repeated_at = time if is_heard else hold.repeated_at
        return "start" if is_heard else None

    def _let_go(self, key: tuple[str, int, str], rule: Rule | None) -> list[Firing]:
        hold = self._holds.pop(key)
        is_wanted = rule and hold.repeated_at is not None and key[2] in rule.spec.events.release
        return [Firing(key[0], hold.shown, "release")] if is_wanted else []

    def _is_heard(self, label: str, spec: BundleSpec, rules: Mapping[str, Rule]) -> bool:
        """A wake gesture of any task opens the listening for all, and each command keeps it open."""
        waking = [rule.spec.events for rule in rules.values() if rule.spec.events.wake]
        is_wake, is_awake = label == spec.events.wake, self.time <= self._awake_until
        if waking and (is_wake or (is_awake and label in spec.commands)):
            self._awake_until = self.time + max(events.wake_seconds for events in waking)
        return not waking or is_wake or is_awake


def _rules_out(past: _Past, shown: Shown, spec: BundleSpec, onset: float) -> bool:
    """Whether what began at `onset` is still part of an earlier gesture."""
    label = shown.answer.label
    if past.label == NONE or not _is_same_person(past, shown):
        return False
    if past.was_held:
        is_rival = (
            past.task != spec.task and past.has_command and label in spec.commands and onset <= past.time
        )
        is_flicker = past.task != spec.task or spec.input.reads_clips or _id_of(shown) != _spender(past)
        return is_rival or (label == past.label and is_flicker and onset < past.until + _ECHO_SECONDS)
    wait = _RETURN_SECONDS if plain(label) == opposite(past.label) else _RECOVERY_SECONDS
    return onset < past.time + (_ECHO_SECONDS if label == past.label else wait)


def _is_same_person(past: _Past, shown: Shown) -> bool:
    if not past.spent or not shown.sighting or shown.sighting.hand_id == past.spent.sighting.hand_id:
        return True
    first, second = past.spent.sighting.hand, shown.sighting.hand
    distance = apart(middle(first.landmarks), middle(second.landmarks), first.landmarks)
    if shown.sighting.hand_id in past.others and not shown.is_blurred:
        return first.handedness != second.handedness and distance < _SHOULDERS_PALMS
    return distance < REACH_PALMS


def _spender(past: _Past) -> int:
    return past.spent.sighting.hand_id if past.spent else 0


def _id_of(shown: Shown) -> int:
    return shown.sighting.hand_id if shown.sighting else 0
