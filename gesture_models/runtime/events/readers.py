"""Asking a model, step by step, what each hand in a stream shows."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from gesture_models.hands.footage import Footage
from gesture_models.hands.searching.findings import LEAST_PRESENCE
from gesture_models.hands.tracking.blobs import AREA, LIMB_SHARE
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.hands.tracking.tracks import WINDOW_SECONDS, HandTrack, Spent, Window, clip_track
from gesture_models.hands.types import Hand
from gesture_models.labels import NONE
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.vision.media import CLIP_PIXELS, Media, shrink

USUAL_DOUBT = 0.05

_SECONDS_BETWEEN_ANSWERS = 0.12
_OVER_SECONDS = 0.8


@dataclass(frozen=True)
class Shown:
    answer: Answer
    sighting: Sighting | None = None
    """None for a model that reads the whole picture."""
    is_over: bool = False
    """The movement has ended, so there is nothing more to wait for."""
    is_blurred: bool = False
    """The hand that moves could not be read, and `sighting` is of one beside it."""
    is_in_sight: bool = True
    """Or else `sighting` is from before the hand was lost."""
    partner: Sighting | None = None
    """The other hand of a two-handed pose."""

    @property
    def is_sure(self) -> bool:
        return self.answer.score > 1 - USUAL_DOUBT

    @property
    def hand_id(self) -> int:
        return self.sighting.hand_id if self.sighting else 0


class Reader(Protocol):
    def add(self, step: Step, frame: Footage) -> None: ...

    def shown(self, spent: Sequence[Spent], is_over: bool = False) -> list[Shown]:
        """At the last step. Several triggers may ask, each with what it has spent."""
        ...


def reader_for(model: Model) -> Reader:
    spec = model.bundle.spec.input
    if spec.reads_clips:
        return TrackReader(model) if spec.kind.answers_early else ClipReader(model)
    return PairReader(model) if spec.kind.pairs else PoseReader(model)


class PoseReader:
    """Asks again only when a hand has been read again, or the picture has changed."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._shown: list[Shown] = []
        self._answers: dict[int, tuple[Hand, list[Answer]]] = {}
        self._answered_at = -np.inf

    def add(self, step: Step, frame: Footage) -> None:
        if self._model.bundle.spec.input.needs_hands:
            self._answers = {key: self._of_hand(one, frame) for key, one in step.sightings.items()}
            self._shown = [
                Shown(answer, step.sightings[key])
                for key, (_, answers) in self._answers.items()
                for answer in answers
            ]
        elif step.is_cut or len(step.blobs) or step.time - self._answered_at >= _OVER_SECONDS:
            self._shown, self._answered_at = (
                list(map(Shown, self._model.classifier.answers(frame))),
                step.time,
            )

    def shown(self, spent: Sequence[Spent], is_over: bool = False) -> list[Shown]:
        return self._shown

    def _of_hand(self, sighting: Sighting, frame: Footage) -> tuple[Hand, list[Answer]]:
        if (last := self._answers.get(sighting.hand_id)) and last[0] is sighting.hand:
            return last
        if sighting.hand.presence < LEAST_PRESENCE:
            # The tracker keeps hold of such a hand, but no model has learned poses from one.
            return sighting.hand, []
        alone = copy(frame)
        alone.hands = [sighting.hand]
        return sighting.hand, self._model.classifier.answers(alone)


class PairReader:
    """Asks about all hands together. A pair goes by one id, whichever of its hands is in sight."""

    def __init__(self, model: Model) -> None:
        self._classifier = model.classifier
        self._hands: list[Hand] = []
        self._answers: list[Answer] = []
        self._pair_ids: dict[int, int] = {}
        self._shown: list[Shown] = []

    def add(self, step: Step, frame: Footage) -> None:
        clear = {id(one.hand): one for one in step.sightings.values() if one.hand.presence >= LEAST_PRESENCE}
        if list(clear) != list(map(id, self._hands)):
            together = copy(frame)
            together.hands = self._hands = [one.hand for one in clear.values()]
            self._answers = self._classifier.answers(together)
        self._pair_ids = {own: pair for own, pair in self._pair_ids.items() if own in step.sightings}
        each = [self._of(answer, [clear[id(hand)] for hand in answer.hands]) for answer in self._answers]
        # For a moment, each hand of a pair may be taken for the whole.
        self._shown = list({(one.hand_id, one.answer.label): one for one in each}.values())

    def shown(self, spent: Sequence[Spent], is_over: bool = False) -> list[Shown]:
        return self._shown

    def _of(self, answer: Answer, sightings: list[Sighting]) -> Shown:
        if answer.label not in self._classifier.spec.two_handed:
            return Shown(answer, sightings[0])
        ids = [one.hand_id for one in sightings]
        pair_id = min([self._pair_ids[one] for one in ids if one in self._pair_ids] or ids)
        self._pair_ids |= dict.fromkeys(ids, pair_id)
        first, *rest = sorted(sightings, key=lambda one: (one.hand_id != pair_id, one.hand_id))
        partner = rest[0] if rest else None
        answer = replace(answer, hand=first.hand, partner=partner.hand if partner else None)
        return Shown(answer, replace(first, hand_id=pair_id), partner=partner)


class TrackReader:
    """Asks about the last seconds of each hand, for as long as anything has happened in them."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._window = Window()
        self._frame: Footage | None = None
        self._asked_at = self._stirred_at = -np.inf
        self._known: dict[tuple[object, ...], list[Shown]] = {}

    def add(self, step: Step, frame: Footage) -> None:
        self._window.add(step)
        self._frame = frame
        moved_at = [max(one.still_since, one.arrived_at) for one in step.sightings.values()]
        self._stirred_at = max(self._stirred_at, *moved_at, step.time if len(step.blobs) else -np.inf)
        answers = [shown for own in self._known.values() for shown in own]
        is_idle = all(shown.is_sure and shown.answer.label == NONE for shown in answers)
        if step.is_cut or step.time - self._asked_at >= _SECONDS_BETWEEN_ANSWERS * (1 + is_idle):
            self._known, self._asked_at = {}, step.time

    def shown(self, spent: Sequence[Spent], is_over: bool = False) -> list[Shown]:
        if not self._frame or self._window.steps[-1].time - self._stirred_at > 2 * _OVER_SECONDS:
            return []
        key = (is_over, *((one.time, one.sighting.hand_id) for one in spent))
        if key not in self._known:
            tracks = (one for one in self._window.tracks(spent) if one.is_eventful)
            self._known[key] = [self._of_track(one, self._frame, is_over) for one in tracks]
        return self._known[key]

    def _of_track(self, one: HandTrack, frame: Footage, is_over: bool) -> Shown:
        clip = copy(frame)
        clip.is_clip, clip.track = True, replace(one.track, ongoing=not is_over)
        return Shown(
            self._model.classifier.answers(clip)[0],
            one.sighting,
            is_over,
            not one.travel,
            bool(one.track.read[-1]),
        )


class ClipReader:
    """A model of pixels has learned only whole gestures, so it is asked once each movement is over."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._taken: list[tuple[Step, np.ndarray]] = []
        self._frame: Footage | None = None
        self._stirred_at: float | None = None
        self._shown: list[Shown] = []

    def add(self, step: Step, frame: Footage) -> None:
        self._frame, self._shown = frame, []
        if step.is_cut or self._stirred_at is None:
            self._taken, self._stirred_at = [] if step.is_cut else self._taken[-2:], None
        self._taken.append((step, shrink(frame.media.middle, CLIP_PIXELS).copy()))
        if step.blobs[:, AREA].sum() > LIMB_SHARE / 2 * np.prod(frame.media.size):
            self._stirred_at = step.time
        if self._stirred_at is not None and (
            step.time - self._stirred_at >= _OVER_SECONDS
            or step.time - self._taken[0][0].time >= WINDOW_SECONDS
        ):
            self._answer()

    def shown(self, spent: Sequence[Spent], is_over: bool = False) -> list[Shown]:
        if is_over and self._stirred_at is not None:
            self._answer()
        return self._shown

    def _answer(self) -> None:
        assert self._frame
        steps, frames = zip(*self._taken, strict=True)
        clip, width = copy(self._frame), self._frame.media.size[0]
        clip.is_clip, clip.media = True, Media.of(frames, [step.time for step in steps])
        track = clip_track(steps)
        clip.track = replace(track, landmarks=track.landmarks * clip.media.size[0] / width)
        hand = next((one for step in reversed(steps) for one in step.sightings.values()), None)
        self._shown = [Shown(answer, hand, is_over=True) for answer in self._model.classifier.answers(clip)]
        self._taken, self._stirred_at = [], None
