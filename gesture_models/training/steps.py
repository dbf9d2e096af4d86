"""One pass of Adam, or of scoring, over batches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gesture_models.architectures.backend import keras, tf

Batches = Iterable[tuple[np.ndarray, np.ndarray]]

ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-7


@dataclass(frozen=True)
class Score:
    loss: float
    accuracy: float


class Stepper:
    """Stands in for `Model.fit`, whose start-up and per-step costs exceed a small model's own work."""

    def __init__(self, model: Any, label_weights: np.ndarray, weight_decay: float) -> None:
        self._model = model
        self._label_weights = label_weights.astype(np.float32)
        self._weight_decay = weight_decay
        self._trainable = [variable.value for variable in model.trainable_variables]
        self._means = [tf.Variable(tf.zeros_like(variable)) for variable in self._trainable]
        self._squares = [tf.Variable(tf.zeros_like(variable)) for variable in self._trainable]
        self._step = tf.Variable(0, dtype=tf.int64)
        self._rate = tf.Variable(0.0)
        # A free batch size lets the short last batch use the same trace.
        batch = tf.TensorSpec(model.input_shape, tf.float32), tf.TensorSpec([None], tf.int32)
        self._learn = tf.function(self._learn_batch, input_signature=batch, autograph=False)
        self._score = tf.function(self._score_batch, input_signature=batch, autograph=False)

    @property
    def state(self) -> list[Any]:
        """Every variable that the next step depends on, dropout's seeds included."""
        model_state = [variable.value for variable in self._model.variables]
        return [*model_state, *self._means, *self._squares, self._step]

    def learn(self, batches: Batches, rate: float) -> Score | None:
        self._rate.assign(rate)
        return _run(self._learn, batches)

    def score(self, batches: Batches) -> Score | None:
        return _run(self._score, batches)

    def _score_batch(self, inputs: Any, labels: Any, training: bool = False) -> Any:
        """Sums over the batch: weighted loss, weight, right answers and samples."""
        scores = self._model(inputs, training=training)
        weights = tf.gather(self._label_weights, labels)
        losses = keras.ops.sparse_categorical_crossentropy(labels, scores) * weights
        right = tf.cast(tf.argmax(scores, axis=1, output_type=tf.int32) == labels, tf.float32)
        return tf.reduce_sum(tf.stack([losses, weights, right, tf.ones_like(right)]), axis=1)

    def _learn_batch(self, inputs: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            sums = self._score_batch(inputs, labels, training=True)
            loss = sums[0] / sums[3] + sum(self._model.losses)
        gradients = tape.gradient(loss, self._trainable, unconnected_gradients="zero")
        step = tf.cast(self._step.assign_add(1), tf.float32)
        rate = self._rate.read_value()
        powers = [beta**step for beta in ADAM_BETAS]
        # The update writes in place, so it has to wait for every gradient that reads a weight.
        gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
        with tf.control_dependencies(gradients):
            for variable, mean, square, gradient in zip(
                self._trainable, self._means, self._squares, gradients, strict=True
            ):
                if self._weight_decay and variable.shape.rank > 1:
                    variable.assign_sub(variable * (rate * self._weight_decay))
                # One fused kernel, where Keras's Adam makes a dozen passes over the weights.
                tf.raw_ops.ResourceApplyAdam(
                    var=variable.handle,
                    m=mean.handle,
                    v=square.handle,
                    beta1_power=powers[0],
                    beta2_power=powers[1],
                    lr=rate,
                    beta1=ADAM_BETAS[0],
                    beta2=ADAM_BETAS[1],
                    epsilon=ADAM_EPSILON,
                    grad=gradient,
                )
        return sums


def _run(step: Callable[[np.ndarray, np.ndarray], Any], batches: Batches) -> Score | None:
    """None when there is no sample that counts."""
    totals = np.zeros(4)
    for inputs, labels in batches:
        totals += step(np.asarray(inputs, np.float32), np.asarray(labels, np.int32)).numpy()
        if not np.isfinite(totals[0]):
            return Score(float(totals[0]), 0)
    loss, weight, right, samples = totals.tolist()
    return Score(loss / weight, right / samples) if weight else None
