"""Frames in; predictions and one event for each gesture out."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from gesture_models.errors import GestureError
from gesture_models.hands.footage import Footage
from gesture_models.hands.networks.mediapipe import MediaPipeNetworks
from gesture_models.hands.tracking.differences import FrameDifferencer
from gesture_models.hands.tracking.live_tracker import LiveTracker, TrackedFrame
from gesture_models.runtime.bundle import NETWORKS_FOLDER
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.events.motion_trigger import MotionTrigger
from gesture_models.runtime.events.pose_trigger import PoseTrigger
from gesture_models.runtime.events.trigger import Trigger, TriggerInput
from gesture_models.runtime.model import Model
from gesture_models.runtime.prediction import Prediction
from gesture_models.vision.decoding import from_arrays

_SHORTEST_STEP_SECONDS = 1 / 45
_JITTER_SECONDS = 0.1
_RESTART_SECONDS = 2
_ECHO_SECONDS = 1.5


@dataclass(frozen=True)
class Event:
    time: float
    label: str
    score: float
    command: str | None
    task: str
    version: str | None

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
        self._sensor = FrameDifferencer()
        self._tracker: LiveTracker | None = None
        self._triggers: dict[tuple[str, bool], Trigger] = {}
        self._clock = 0.0
        """Rises as the caller's time does, and goes on rising where that starts again."""
        self._last: Update | None = None
        self._last_from: tuple[object, ...] = ()
        self._fired: dict[str, tuple[str, float]] = {}
        """For each label, the task that last fired it, and when that task last saw it."""
        self._prepare(models())

    def push(self, rgb_frame: np.ndarray, seconds: float) -> Update:
        """`seconds` is when the frame was taken, on any clock. The caller may reuse the frame's memory."""
        if not isinstance(seconds, Real) or not math.isfinite(seconds):
            raise GestureError(f"A frame's time must be a finite number of seconds, got {seconds!r}")
        seconds, models = float(seconds), self._models()
        footage = Footage(partial(from_arrays, [rgb_frame]), models[0].finder, self._mirrored)
        origin = (footage.media.original_size, *models)
        if self._last:
            elapsed = seconds - self._last.time
            if -_JITTER_SECONDS < elapsed < _SHORTEST_STEP_SECONDS and origin == self._last_from:
                return Update(seconds, self._last.predictions, [])
            is_running = -_JITTER_SECONDS < elapsed < _RESTART_SECONDS
            self._clock += max(elapsed, _SHORTEST_STEP_SECONDS) if is_running else _RESTART_SECONDS
        self._prepare(models)
        given = self._trigger_input(footage)
        predictions, events = {}, []
        for model in models:
            output = self._trigger(model).update(model, given)
            predictions[model.bundle.spec.task] = model.prediction(output.answers, footage)
            events += [_event(model, answer, seconds) for answer in output.fired]
        for label, (task, seen) in self._fired.items():
            if task in predictions and predictions[task].label == label and self._is_recent(seen):
                self._fired[label] = task, self._clock
        self._last, self._last_from = Update(seconds, predictions, self._without_echoes(events)), origin
        return self._last

    def finish(self) -> list[Event]:
        """The event of a gesture that the last frame cut short. Call it when a video ends."""
        if self._last is None:
            return []
        events = [
            _event(model, answer, self._last.time)
            for model in self._models()
            for answer in self._trigger(model).finish(model)
        ]
        return self._without_echoes(events)

    def _without_echoes(self, events: list[Event]) -> list[Event]:
        """`pose` and `motion` both know `stop`, and two events for one gesture would pause and resume."""
        kept = []
        for event in events:
            task, seen = self._fired.get(event.label, (event.task, 0))
            if task == event.task or not self._is_recent(seen):
                self._fired[event.label] = event.task, self._clock
                kept.append(event)
        return kept

    def _is_recent(self, seen: float) -> bool:
        return self._clock - seen < _ECHO_SECONDS

    def _prepare(self, models: list[Model]) -> None:
        specs = [model.bundle.spec for model in models]
        for index, spec in enumerate(specs):
            if spec.input.reads_depth:
                raise GestureError(f"The {spec.task} model reads depth maps, and a stream has only colour")
            if any(spec.task == other.task for other in specs[:index]):
                raise GestureError(f"A stream takes one model for each task, and got two for {spec.task}")
        tracking = [model.bundle for model in models if model.bundle.spec.input.needs_hands]
        if not tracking:
            self._tracker = None
            return
        if self._tracker is None:
            networks = MediaPipeNetworks(tracking[0].folder / NETWORKS_FOLDER)
            networks.load()
            self._tracker, self._sensor = LiveTracker(networks, max_hands=1), FrameDifferencer()
        self._tracker.max_hands = max(bundle.spec.tracker.max_hands for bundle in tracking)
        self._tracker.traces_back = any(bundle.spec.input.reads_clips for bundle in tracking)

    def _trigger_input(self, footage: Footage) -> TriggerInput:
        rgb = footage.media.middle.copy()
        change = self._sensor.sense(rgb, self._clock)
        step = self._tracker.step(change) if self._tracker else TrackedFrame(self._clock, change.blobs)
        footage.hands = [one.hand for one in step.sightings]
        return TriggerInput(footage, change, step, self._tracker)

    def _trigger(self, model: Model) -> Trigger:
        spec = model.bundle.spec
        if (key := (spec.task, spec.input.reads_clips)) not in self._triggers:
            self._triggers[key] = MotionTrigger() if spec.input.reads_clips else PoseTrigger()
        return self._triggers[key]


def _event(model: Model, answer: Answer, seconds: float) -> Event:
    spec = model.bundle.spec
    return Event(
        seconds, answer.label, answer.score, spec.commands.get(answer.label), spec.task, model.version
    )
