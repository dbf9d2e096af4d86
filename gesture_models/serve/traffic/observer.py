"""Looks at inputs on a thread of its own, after their answers have gone. When it is behind, it skips them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from queue import SimpleQueue

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from gesture_models.console import say
from gesture_models.labels import NONE
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.memory import DecodingMemory
from gesture_models.serve.metrics import Metrics
from gesture_models.serve.traffic.answered import Answered
from gesture_models.serve.traffic.challengers import Challengers
from gesture_models.serve.traffic.keeper import Keeper
from gesture_models.serve.traffic.tally import Tally, TaskTraffic

# Each one that waits holds its decoded frames.
MOST_PICTURES_WAITING, MOST_CLIPS_WAITING = 8, 2
SECONDS_BETWEEN_TIDYING = 60
# Of the service's CPU time, while answers need every core. A challenger may read hands more closely.
BUSY_SHARE = 0.05


class Observer(Collector):
    def __init__(
        self,
        catalogue: Catalogue,
        metrics: Metrics,
        memory: DecodingMemory,
        is_busy: Callable[[], bool],
        challengers: Challengers,
        keeper: Keeper | None,
    ) -> None:
        self._catalogue, self._metrics, self._memory = catalogue, metrics, memory
        self._challengers, self._keeper = challengers, keeper
        self._waiting: SimpleQueue[tuple[Answered, ExitStack] | None] = SimpleQueue()
        self._tallies: dict[str, Tally] = {}
        self._troubles: dict[str, str] = {}
        self._is_busy, self._rested_at = is_busy, 0.0
        self._stopped = threading.Event()
        metrics.registry.register(self)

    def start(self) -> None:
        self._challengers.start()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()
        threading.Thread(target=self._keep_tidying, daemon=True).start()

    def stop(self) -> None:
        self._challengers.stop()
        self._stopped.set()
        self._waiting.put(None)
        self._thread.join()

    async def observe(self, answered: Answered, files: ExitStack) -> None:
        """Returns at once. `files` are what the footage reads, and are closed when it is done with."""
        most = MOST_CLIPS_WAITING if answered.footage.is_clip else MOST_PICTURES_WAITING
        is_resting = self._is_busy() and (time.process_time() < self._rested_at or not self._waiting.empty())
        if self._waiting.qsize() < most and not is_resting:
            self._waiting.put((answered, files))
        else:
            files.close()
            self._metrics.skipped.labels(answered.task).inc()

    def report(self) -> dict[str, TaskTraffic]:
        return {
            task: self._tally(task, recognizer.model).report(
                self._challengers.models.get(task), self._kept(task)
            )
            for task, recognizer in self._catalogue.recognizers.items()
        }

    def collect(self) -> Iterator[GaugeMetricFamily]:
        drift = GaugeMetricFamily(
            "gestures_drift", "From the training data: 0 to 1.", labels=["task", "measure"]
        )
        kept = GaugeMetricFamily("gestures_kept_inputs", "Waiting for a label.", labels=["task"])
        for task, traffic in self.report().items():
            for measure, gap in traffic.drift.items():
                drift.add_metric([task, measure], gap)
            if traffic.kept is not None:
                kept.add_metric([task], traffic.kept)
        yield from (drift, kept)

    def _work(self) -> None:
        for answered, files in iter(self._waiting.get, None):
            started = time.thread_time()
            with self._trouble_reported(f"learn from {answered.task}'s traffic"), files:
                self._look_at(answered)
            self._rested_at = time.process_time() + (time.thread_time() - started) / BUSY_SHARE
            # Or its pixels would stay in memory until the next input.
            del answered

    def _look_at(self, answered: Answered) -> None:
        task, model, footage = answered.task, answered.model, answered.footage
        tally = self._tally(task, model)
        # A picture has been decoded, but a large clip is decoded again for each reader.
        with self._memory.reserved_for(footage.media) if footage.is_clip else nullcontext():
            answers = answered.answers()
            answer = model.classifier.best(answers) if answers else None
            tally.drift.sample(footage)
            other = self._shadowed(answered, answer, tally)
            try:
                if self._keeper and answer:
                    self._keeper.consider(answered, answer, other or answer.label)
            finally:
                self._count(answered, answer, tally)

    def _shadowed(self, answered: Answered, answer: Answer | None, tally: Tally) -> str | None:
        """The challenger's label, if it gave one."""
        if not (challenger := self._challengers.models.get(answered.task)):
            return None
        comparison = tally.comparison_with(challenger)
        try:
            others = answered.answers_of(challenger)
        except Exception as error:  # A model fails in as many ways as its runtime and its decoders.
            comparison.failed, comparison.problem = comparison.failed + 1, str(error)
            self._metrics.shadowed.labels(answered.task, "failed").inc()
            return None
        # Agreeing that a picture is empty says nothing about either model.
        if not (answer or others):
            return None
        served, other = answer.label if answer else NONE, challenger.classifier.best(others).label
        comparison.labels[served, other] += 1
        self._metrics.shadowed.labels(answered.task, "agreed" if served == other else "disagreed").inc()
        return other

    def _count(self, answered: Answered, answer: Answer | None, tally: Tally) -> None:
        labels = answered.task, answered.via
        self._metrics.no_hand.labels(*labels).inc(answer is None)
        if answer:
            self._metrics.scores.labels(*labels).observe(answer.score)
        self._metrics.inputs.labels(*labels).inc()
        tally.add(answer.score if answer else None)

    def _tally(self, task: str, model: Model) -> Tally:
        if not (tally := self._tallies.get(task)) or tally.model is not model:
            tally = self._tallies[task] = Tally(model)
        return tally

    def _kept(self, task: str) -> int | None:
        if self._keeper:
            with self._trouble_reported("list the kept inputs"):
                return len(self._keeper.store.waiting(task))
        return None

    def _keep_tidying(self) -> None:
        while self._keeper and not self._stopped.wait(SECONDS_BETWEEN_TIDYING):
            with self._trouble_reported("delete old inputs"):
                self._keeper.tidy()

    @contextmanager
    def _trouble_reported(self, work: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A full disk, say. The answers go on.
            cause = getattr(error, "strerror", None) or str(error)
            if self._troubles.get(work) != cause:
                say(f"Could not {work}: {cause}")
            self._troubles[work] = cause
