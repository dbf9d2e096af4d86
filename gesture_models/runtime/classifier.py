"""Running a bundle's model on a picture or clip."""

from dataclasses import dataclass, replace

import numpy as np
import onnxruntime

from gesture_models.errors import MediaError
from gesture_models.features.base import ModelInput
from gesture_models.features.pairs import has_partner
from gesture_models.hands.footage import Footage
from gesture_models.hands.pairs import possible_pairs
from gesture_models.hands.types import Hand
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import FIRST_FORMAT_WITH_FEATURES, MODEL_FILE, Bundle, BundleError
from gesture_models.workers import core_count

MOST_THREADS = 4


@dataclass(frozen=True)
class Answer:
    label: str
    scores: np.ndarray
    score: float
    hand: Hand | None = None
    partner: Hand | None = None
    """The other hand, where the two show the label together."""

    @property
    def hands(self) -> list[Hand]:
        return [hand for hand in (self.hand, self.partner) if hand]


class Classifier:
    def __init__(self, bundle: Bundle) -> None:
        self.spec = bundle.spec
        options = onnxruntime.SessionOptions()
        # Only whole clips are work enough to pay for waking further threads.
        is_heavy = self.spec.input.reads_pixels and self.spec.input.reads_clips
        options.intra_op_num_threads = min(core_count(), MOST_THREADS) if is_heavy else 1
        options.log_severity_level = 4
        # Idle workers would otherwise spin between calls, and an app's camera loop would pay for it.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        model_file = bundle.folder / MODEL_FILE
        try:
            self._session = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise BundleError(f"{model_file}: cannot be loaded ({error})") from error
        self.model_input = ModelInput.of(self.spec.input)
        self._none = self.spec.labels.index(NONE)
        self._need_both = np.isin(self.spec.labels, self.spec.need_both)

    def inputs(self, footage: Footage) -> np.ndarray | None:
        """One for each hand, or one for the whole. None if a needed hand is not seen."""
        spec = self.spec.input
        if spec.needs_hands and not (footage.track.seen.any() if spec.reads_clips else footage.hands):
            return None
        return self.model_input.read(footage)

    def for_graph(self, inputs: np.ndarray) -> np.ndarray:
        is_whole = self.spec.format_version >= FIRST_FORMAT_WITH_FEATURES
        return inputs if is_whole else self.model_input.features(inputs)

    def answers(self, footage: Footage) -> list[Answer]:
        """One for each hand or pair of hands, or one for the whole."""
        spec = self.spec.input
        if spec.reads_clips and not footage.is_clip:
            cause = f"is one picture, and the {self.spec.task} model reads clips"
            raise MediaError(footage.file or "the given input", cause)
        if (inputs := self.inputs(footage)) is None:
            return []
        scores = self.run(inputs)
        if spec.reads_clips or not spec.needs_hands:
            return list(map(self.decide, scores))
        alone = list(map(self.decide, scores, footage.hands))
        return self._paired(alone, scores[len(alone) :], footage.hands) if spec.kind.pairs else alone

    def _paired(self, alone: list[Answer], scores: np.ndarray, hands: list[Hand]) -> list[Answer]:
        """Two hands give up their own answers only for a two-handed label, the surest pairs first."""
        together = map(self.decide, (scores[::2] + scores[1::2]) / 2)
        pairs = sorted(zip(together, possible_pairs(hands), strict=True), key=lambda one: -one[0].score)
        answers = dict(enumerate(alone))
        for answer, (first, second) in pairs:
            is_free = all(answers.get(at) is alone[at] for at in (first, second))
            if is_free and answer.label in self.spec.two_handed:
                answers[first] = replace(answer, hand=hands[first], partner=hands[second])
                del answers[second]
        return list(answers.values())

    def run(self, inputs: np.ndarray) -> np.ndarray:
        scores = np.asarray(self._session.run(["scores"], {"input": self.for_graph(inputs)})[0])
        if self.spec.need_both:
            halves = scores * np.outer(~has_partner(inputs), self._need_both)
            scores -= halves
            scores[:, self._none] += halves.sum(axis=1)
        return scores

    def decide(self, scores: np.ndarray, hand: Hand | None = None, least: float = 0) -> Answer:
        index = int(scores.argmax())
        if scores[index] < max(self.spec.thresholds.get(self.spec.labels[index], 0), least):
            index = self._none
        return Answer(self.spec.labels[index], scores, float(scores[index]), hand)

    def best(self, answers: list[Answer]) -> Answer:
        """The surest gesture, so that an idle second hand hides nothing."""
        if not answers:
            return self.decide(np.eye(len(self.spec.labels), dtype=np.float32)[self._none])
        return max(answers, key=lambda answer: (answer.label != NONE, answer.score))
