"""An episode: a stream's steps from when something stirred, which a clip model reads as one clip."""

from collections import deque
from dataclasses import replace

import numpy as np

from gesture_models.vision.blobs import AREA
from gesture_models.vision.geometry import palm_size
from gesture_models.vision.hands import Track
from gesture_models.vision.live import FollowedHand, Step
from gesture_models.vision.runs import LEAST_ACTIVITY, Run, activity, is_near, track_of

LONGEST_SECONDS = 3.0

_LEAD_IN_SECONDS = 0.2
_LEAST_SHARE = 0.001
_LEAST_SQUARE_PALMS = 0.5
_STIR_PALMS = 0.3
_LEAST_TRAVEL_PALMS = 0.6


class Episode:
    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self.stirred_at: float | None = None
        """When something last moved, or None if nothing has."""
        self._anchors: dict[FollowedHand, np.ndarray] = {}

    def add(self, step: Step, frame: np.ndarray) -> None:
        if self._stirs(step, frame):
            self.stirred_at = step.time
        self.steps.append(step)
        kept = _LEAD_IN_SECONDS if self.stirred_at is None else LONGEST_SECONDS
        while step.time - self.steps[0].time > kept:
            self.steps.popleft()

    def end(self) -> None:
        self.steps.clear()
        self.stirred_at = None

    def track(self, frame: np.ndarray) -> Track:
        """A hand that only rests gives the scale, and is not `read`: the other may be too blurred to find."""
        steps = list(self.steps)
        runs: dict[FollowedHand, Run] = {}
        for index, step in enumerate(steps):
            for one, sighting in step.sightings.items():
                runs.setdefault(one, Run()).landmarks[index] = sighting.landmarks
        for one, run in runs.items():
            hands = np.array(list(run.landmarks.values()))
            has_arrived = one.arrived_at is not None and one.arrived_at >= steps[0].time
            if has_arrived or np.ptp(hands, axis=0).max() > _LEAST_TRAVEL_PALMS * palm_size(hands).mean():
                changes = (steps[index].sightings[one].change for index in run.landmarks)
                run.activity = LEAST_ACTIVITY + activity(hands, changes) + 0.01 * len(hands)
        times = np.array([step.time for step in steps]) - steps[0].time
        track = track_of(list(runs.values()), times, [step.blobs for step in steps], frame)
        if any(run.activity for run in runs.values()):
            return track
        return replace(track, read=np.zeros_like(track.read))

    def _stirs(self, step: Step, frame: np.ndarray) -> bool:
        if not step.sightings:
            return bool(step.blobs[:, AREA].sum() > _LEAST_SHARE * frame.shape[0] * frame.shape[1])
        hands = np.array([sighting.landmarks for sighting in step.sightings.values()])
        sizes = palm_size(hands)
        anchors, self._anchors = self._anchors, {}
        for one, hand, size in zip(step.sightings, hands, sizes, strict=True):
            stayed = one in anchors and np.abs(hand - anchors[one]).max() < _STIR_PALMS * size
            self._anchors[one] = anchors[one] if stayed else hand
        if any(anchor is not anchors.get(one) for one, anchor in self._anchors.items()):
            return True
        moving = step.blobs[is_near(step.blobs, hands), AREA].sum() if len(step.blobs) else 0
        return bool(moving > _LEAST_SQUARE_PALMS * sizes.mean() ** 2)
