"""The faces and hands that one picture has given so far, and the taking of one more look at it."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from gesture_models.hands.geometry import hand_length, middle
from gesture_models.hands.networks.protocol import Face, HandNetworks, Palm
from gesture_models.hands.regions import Region, View, angle_of_hand
from gesture_models.hands.searching import views
from gesture_models.hands.searching.reading import is_palm_of, is_same, read
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.types import Hand

LEAST_PRESENCE = 0.85

_CLEAR_PRESENCE = 0.9
# The detector is let off lightly, because the landmark network is the better judge of what is a hand.
_LEAST_PALM_SCORE = 0.2
_SURE_PALM_SCORE = 0.6
# Once someone shows a hand, a further one is less likely, and one that hangs is of little use.
_LEAST_SPARE_PALM_SCORE = {False: 0.52, True: 0.75}
# A palm too faint to believe still says where a close-up is worth taking.
_LEAST_HINT_SCORE = 0.12
_HINTS = 2
_OVERLAP = 0.45
_HANGING_ANGLE = math.radians(115)
_BRIGHTER = (255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)


class Findings:
    def __init__(
        self,
        networks: HandNetworks,
        spec: TrackerSpec,
        rgb: np.ndarray,
        hands: Sequence[Hand] = (),
        idle: Sequence[Hand] = (),
    ) -> None:
        """`idle` hands are not found again, and are no reason to stop looking."""
        self.networks, self.spec, self.rgb = networks, spec, np.ascontiguousarray(rgb)
        self.hands, self.idle = list(hands), idle
        self.faces: list[Face] = []
        self._hints: list[Palm] = []
        self._explained: list[Palm] = []

    def add_faces(self, view: View) -> list[Face]:
        """Returns the new ones."""
        seen = self.networks.faces(self.rgb, view)
        new = [face for face in seen if not any(_overlap(face, other) for other in self.faces)]
        self.faces += (new := new[: self.spec.max_hands + 1 - len(self.faces)])
        return new

    def look(self, view: View, brighter: bool = False) -> None:
        rgb = cv2.LUT(self.rgb, _BRIGHTER) if brighter else self.rgb
        palms = self.networks.palms(rgb, view, _LEAST_HINT_SCORE)
        self._hints += [palm for palm in palms if palm.score < _LEAST_PALM_SCORE]
        for palm in palms[: self.spec.max_hands + 1]:
            is_spare = self.is_shown(by=self.owner(palm.center))
            least = _LEAST_SPARE_PALM_SCORE[_hangs(palm.region.angle)] if is_spare else _LEAST_PALM_SCORE
            if palm.score >= least and not self._is_known(palm):
                self._read(rgb, palm, is_doubtful=is_spare or palm.score < _SURE_PALM_SCORE)

    def take_hints(self, within: View) -> list[Palm]:
        """The likeliest, each only once."""
        unexplained = (hint for hint in self._hints if within.holds(hint.center) and not self._is_known(hint))
        taken = sorted(unexplained, key=lambda palm: -palm.score)[:_HINTS]
        self._hints = [hint for hint in self._hints if not any(_overlap(hint, one) for one in taken)]
        return taken

    def owner(self, point: np.ndarray) -> Face | None:
        near = (face for face in self.faces if views.within_reach(face).holds(point))
        return min(near, key=lambda face: np.linalg.norm(face.center - point) / face.size, default=None)

    def is_shown(self, by: Face | None) -> bool:
        """Whether that person shows a hand. `None` stands for whoever has no face in the picture."""
        return any(self.owner(middle(hand.landmarks)) is by for hand in self.shown(self.hands))

    def shown(self, hands: Iterable[Hand]) -> list[Hand]:
        """A hand that hangs down is most likely an idle one, and a doubtful one may be a head."""
        return [
            hand
            for hand in hands
            if (hand.presence >= _CLEAR_PRESENCE and not _hangs(angle_of_hand(hand.landmarks)))
            or self.is_filled_by(hand)
        ]

    def is_filled_by(self, hand: Hand) -> bool:
        return hand_length(hand.landmarks) > 0.5 * max(self.rgb.shape[:2])

    def by_prominence(self, hands: list[Hand]) -> list[Hand]:
        """A gesturing hand is raised, and held towards the camera. Nobody's second hand crowds one out."""
        if len(hands) < 2:
            return hands
        ranked = sorted(hands, key=self._prominence, reverse=True)
        firsts = {id(self.owner(middle(hand.landmarks))): id(hand) for hand in self.shown(reversed(ranked))}
        return sorted(ranked, key=lambda hand: id(hand) not in firsts.values())

    def _prominence(self, hand: Hand) -> float:
        lowness = np.clip(hand.landmarks[:, 1].mean() / self.rgb.shape[0], 0, 1)
        around = Region.around_landmarks(hand.landmarks)
        return float(around.edge * (1.4 - lowness) * hand.presence * (0.6 if _hangs(around.angle) else 1))

    def _read(self, rgb: np.ndarray, palm: Palm, is_doubtful: bool) -> None:
        hand = read(self.networks, rgb, palm.region, is_doubtful)
        if hand.presence >= (_CLEAR_PRESENCE if is_doubtful else LEAST_PRESENCE):
            self._explained.append(palm)
            if not any(is_same(hand, other) for other in (*self.idle, *self.hands)):
                self.hands.append(hand)

    def _is_known(self, palm: Palm) -> bool:
        return is_palm_of((*self.idle, *self.hands), palm) or any(
            _overlap(palm, one) for one in self._explained
        )


def _overlap(first: Palm | Face, second: Palm | Face) -> bool:
    return bool(np.linalg.norm(first.center - second.center) < _OVERLAP * max(first.size, second.size))


def _hangs(angle: float) -> bool:
    return abs(angle) > _HANGING_ANGLE
