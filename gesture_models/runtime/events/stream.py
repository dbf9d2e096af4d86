"""Frames in; predictions and one event for each gesture out."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.footage import Footage
from gesture_models.hands.geometry import middle
from gesture_models.hands.tracking.steps import Sighting
from gesture_models.hands.tracking.tracker import Tracker
from gesture_models.runtime.bundle import NETWORKS_FOLDER
from gesture_models.runtime.events.listener import Listener
from gesture_models.runtime.events.trigger import Firing, Kind
from gesture_models.runtime.model import Model, as_given
from gesture_models.runtime.prediction import Prediction
from gesture_models.vision.decoding import from_arrays
from gesture_models.vision.media import KEPT_FPS, SLACK_SECONDS

_JITTER_SECONDS = 0.1
_RESTART_SECONDS = 2


@dataclass(frozen=True)
class EventHand:
    id: int
    """The same for as long as the hand stays in view, in one stream."""
    handedness: str
    x: float
    """The middle of the palm, in pixels of the frames as they were given."""
    y: float


@dataclass(frozen=True)
class Event:
    time: float
    label: str
    score: float
    command: str | None
    task: str
    version: str | None
    kind: Kind = "start"
    """A `release` has no command."""
    hand: EventHand | None = None
    """None for a model that tracks no hands."""
    partner: EventHand | None = None
    """The other hand of a two-handed pose, if it is seen."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Update:
    time: float
    predictions: dict[str, Prediction]
    """By task."""
    events: list[Event]

    @property
    def prediction(self) -> Prediction:
        """The first model's."""
        return next(iter(self.predictions.values()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "time": self.time,
            "predictions": {task: prediction.to_dict() for task, prediction in self.predictions.items()},
            "events": [event.to_dict() for event in self.events],
        }


class Stream:
    """One camera or video. Any thread may push to it, one at a time."""

    def __init__(self, models: Callable[[], list[Model]], mirrored: bool = False) -> None:
        self._models = models
        self._mirrored = mirrored
        self._in_use: list[Model] = []
        self._tracker = Tracker(None)
        self._listener = Listener()
        self._clock = 0.0
        """Rises as the caller's time does, and goes on rising where that starts again."""
        self._last: tuple[Update, Footage] | None = None
        self._use(models())

    def push(self, rgb_frame: np.ndarray, seconds: float) -> Update:
        """`seconds` is when the frame was taken, on any clock. The caller may reuse the frame's memory."""
        if not isinstance(seconds, Real) or not math.isfinite(seconds):
            raise GestureError(f"A frame's time must be a finite number of seconds, got {seconds!r}")
        seconds, models, media = float(seconds), self._models(), from_arrays([rgb_frame])
        if self._last:
            last, before = self._last
            elapsed, shortest = seconds - last.time, 1 / KEPT_FPS - SLACK_SECONDS
            is_same = models == self._in_use and np.shape(rgb_frame)[1::-1] == before.media.original_size
            if -_JITTER_SECONDS < elapsed < shortest and is_same:
                return Update(seconds, last.predictions, [])
            is_running = -_JITTER_SECONDS < elapsed < _RESTART_SECONDS
            self._clock += max(elapsed, shortest) if is_running else _RESTART_SECONDS
        self._use(models)
        frame = Footage(lambda: media, models[0].finder, self._mirrored)
        step = self._tracker.step(frame.media.middle.copy(), self._clock)
        frame.hands = [sighting.hand for sighting in step.sightings.values()]
        (firings,) = self._listener.hear(step, frame)
        predictions = {
            model.bundle.spec.task: model.prediction(self._listener.answers(model), frame) for model in models
        }
        self._last = Update(seconds, predictions, self._events(firings, seconds, frame)), frame
        return self._last[0]

    @property
    def last_frame(self) -> Footage | None:
        """The last frame that was read, with the hands that the tracker holds in it."""
        return self._last[1] if self._last else None

    def finish(self) -> list[Event]:
        """The events of gestures that the last frame cut short. Call it when a video ends."""
        return (
            self._events(self._listener.finish()[0], self._last[0].time, self._last[1]) if self._last else []
        )

    def _use(self, models: list[Model]) -> None:
        if models == self._in_use:
            return
        self._listener.use(models)
        self._in_use = models
        if not (tracking := [model.bundle for model in models if model.bundle.spec.input.needs_hands]):
            self._tracker = Tracker(None)
            return
        spec = max((bundle.spec.tracker for bundle in tracking), key=lambda one: one.max_hands)
        if not self._tracker.finder:
            self._tracker = Tracker(finder := HandFinder.of(tracking[0].folder / NETWORKS_FOLDER, spec))
            finder.networks.load()
        else:
            self._tracker.finder.spec = spec

    def _events(self, firings: list[Firing], seconds: float, frame: Footage) -> list[Event]:
        models, events = {model.bundle.spec.task: model for model in self._in_use}, []
        for firing in firings:
            model, answer = models[firing.task], firing.shown.answer
            command = model.bundle.spec.commands.get(answer.label) if firing.kind != "release" else None
            events.append(
                Event(
                    seconds,
                    answer.label,
                    answer.score,
                    command,
                    firing.task,
                    model.version,
                    firing.kind,
                    _event_hand(firing.shown.sighting, frame),
                    _event_hand(firing.shown.partner, frame),
                )
            )
        return events


def _event_hand(sighting: Sighting | None, frame: Footage) -> EventHand | None:
    if not sighting:
        return None
    x, y = middle(as_given(sighting.hand, None, frame).landmarks).astype(float).round(1).tolist()
    return EventHand(sighting.hand_id, sighting.hand.handedness, x, y)
