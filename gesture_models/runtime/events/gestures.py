"""Whether something that a model is sure of is a new gesture, or still part of an earlier one."""

from dataclasses import dataclass

from gesture_models.hands.geometry import (
    REACH_PALMS,
    SHOULDERS_PALMS,
    STEADY_PALMS,
    apart,
    length,
    middle,
    palm_size,
)
from gesture_models.hands.tracking.steps import Step
from gesture_models.labels import opposite, plain
from gesture_models.runtime.events.holds import RELEASE_SECONDS, Hold, Rule
from gesture_models.runtime.events.readers import Shown

# After a motion the hand comes to rest, and then goes back. Neither is another gesture.
_ECHO_SECONDS = 2 * RELEASE_SECONDS
_RECOVERY_SECONDS = 1.0
_RETURN_SECONDS = 1.8


@dataclass
class Gesture:
    rule: Rule
    shown: Shown
    onset: float
    time: float
    until: float
    """For as long as a held gesture stays, this moves on."""
    is_held: bool
    others: set[int]
    """The hands that showed something of their own at the time."""
    is_heard: bool = False

    @classmethod
    def of(cls, hold: Hold, hands: set[int]) -> "Gesture":
        shown, time, is_motion = hold.shown, hold.shown_at, hold.rule.is_motion
        still_since = shown.sighting.still_since if shown.sighting and shown.is_in_sight else time
        onset = min(hold.since, still_since) if is_motion else hold.since
        # A model of motions may know held gestures too, such as `stop`. Those have no opposite.
        is_held = not is_motion or (
            time - still_since >= RELEASE_SECONDS / 2 and not opposite(shown.answer.label)
        )
        return cls(hold.rule, shown, onset, time, time, is_held, set() if shown.is_blurred else hands)

    @property
    def label(self) -> str:
        return self.shown.answer.label

    def note(self, hold: Hold) -> None:
        is_same = self.is_held and self.label == hold.shown.answer.label and self._is_by(hold.shown)
        if is_same and (hold.is_spent or hold.since <= self.until):
            self.until = hold.shown_at

    def note_hands(self, step: Step) -> None:
        """A model of motions is not asked about a hand that stays as it was."""
        then, now = self.shown.sighting, step.sightings.get(self.shown.hand_id)
        if self.is_held and self.rule.is_motion and then and now and step.time - self.until < RELEASE_SECONDS:
            change = length(now.hand.landmarks - then.hand.landmarks).max() / palm_size(then.hand.landmarks)
            self.until = step.time if change < 2 * STEADY_PALMS else self.until

    def takes_in(self, later: "Gesture") -> bool:
        if not self._is_by(later.shown):
            return False
        if not self.is_held:
            is_plain = later.shown.is_sure or not later.rule.is_motion
            if plain(later.label) == opposite(self.label) or not is_plain:
                return later.onset < self.time + _RETURN_SECONDS
            return later.onset < self.time + (
                _ECHO_SECONDS if later.label == self.label else _RECOVERY_SECONDS
            )
        is_same_task = later.rule.spec.task == self.rule.spec.task
        if later.label != self.label:
            are_commands = all(one.label in one.rule.spec.commands for one in (self, later))
            return are_commands and later.is_held and not is_same_task and later.onset <= self.time
        # A pose that one hand has let go and shows again is new, however soon.
        is_shown_again = (
            is_same_task and not later.rule.is_motion and later.shown.hand_id == self.shown.hand_id
        )
        return not is_shown_again and later.onset < self.until + _ECHO_SECONDS

    def _is_by(self, other: Shown) -> bool:
        """Whether that is the same person's hand."""
        if not self.shown.sighting or not other.sighting or other.hand_id == self.shown.hand_id:
            return True
        first, second = self.shown.sighting.hand, other.sighting.hand
        distance = apart(middle(first.landmarks), middle(second.landmarks), first.landmarks)
        if other.hand_id in self.others and not other.is_blurred:
            return first.handedness != second.handedness and distance < SHOULDERS_PALMS
        return distance < REACH_PALMS
