"""Running a bundle's model on a scene."""

from dataclasses import dataclass

import numpy as np
import onnxruntime

from gesture_models.errors import MediaError
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import MODEL_FILE, Bundle, BundleError
from gesture_models.vision.features import hand_features
from gesture_models.vision.hands import Hand
from gesture_models.vision.scene import Scene
from gesture_models.vision.track_features import track_features
from gesture_models.vision.trail_features import trail_features
from gesture_models.vision.trails import Trail
from gesture_models.vision.views import View, finish
from gesture_models.workers import core_count

MOST_THREADS = 4


@dataclass(frozen=True)
class Answer:
    label: str
    scores: np.ndarray
    score: float
    hand: Hand | None = None


class Classifier:
    def __init__(self, bundle: Bundle) -> None:
        self.spec = bundle.spec
        options = onnxruntime.SessionOptions()
        # Only whole clips are work enough to pay for waking further threads.
        options.intra_op_num_threads = (
            min(core_count(), MOST_THREADS) if self.spec.input.reads == "clip" else 1
        )
        options.log_severity_level = 4
        # Idle workers would otherwise spin between calls, and an app's camera loop would pay for it.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        model_file = bundle.folder / MODEL_FILE
        try:
            self._session = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise BundleError(f"{model_file}: cannot be loaded ({error})") from error
        self.input_shape = tuple(self._session.get_inputs()[0].shape[1:])
        self._none = self.spec.labels.index(NONE)

    def inputs(self, scene: Scene) -> np.ndarray | None:
        """One row for each hand, or one for the whole scene. None if a needed hand is not seen."""
        spec = self.spec.input
        regions: list[np.ndarray | None] = [None]
        if spec.reads_clips and spec.needs_hands:
            if not scene.track.seen.any():
                return None
            if spec.reads == "track":
                return track_features(scene.track)[None]
            if spec.reads == "trail":
                return trail_features(Trail.stacked([Trail.of(scene.track).framed(scene.track.ongoing)]))
            regions = [scene.track.landmarks[scene.track.seen]]
        elif spec.needs_hands:
            if not scene.hands:
                return None
            if not spec.reads_pixels:
                landmarks = np.stack([hand.landmarks for hand in scene.hands])
                return hand_features(landmarks, spec, [hand.appearance for hand in scene.hands])
            regions = [hand.landmarks for hand in scene.hands]
        media = scene.depth if spec.reads_depth else scene.media
        return np.stack([finish(View.of(spec).cut(media, points), spec) for points in regions])

    def answers(self, scene: Scene) -> list[Answer]:
        """One for each hand, or one for the whole scene."""
        spec = self.spec.input
        if spec.reads_clips and not scene.is_clip:
            cause = f"is one picture, and the {self.spec.task} model reads clips"
            raise MediaError(scene.file or "the given input", cause)
        if (inputs := self.inputs(scene)) is None:
            return []
        per_hand = spec.needs_hands and not spec.reads_clips
        return [
            self.decide(row, scene.hands[at] if per_hand else None) for at, row in enumerate(self.run(inputs))
        ]

    def run(self, inputs: np.ndarray) -> np.ndarray:
        return np.asarray(self._session.run(["scores"], {"input": inputs})[0])

    def decide(self, scores: np.ndarray, hand: Hand | None = None) -> Answer:
        index = int(scores.argmax())
        if scores[index] < self.spec.thresholds.get(self.spec.labels[index], 0):
            index = self._none
        return Answer(self.spec.labels[index], scores, float(scores[index]), hand)

    def best(self, answers: list[Answer]) -> Answer:
        """The surest gesture, so that an idle second hand hides nothing."""
        if not answers:
            return self.decide(np.eye(len(self.spec.labels), dtype=np.float32)[self._none])
        return max(answers, key=lambda answer: (answer.label != NONE, answer.score))
