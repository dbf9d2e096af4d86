"""Seeded batches of features, prepared ahead on all cores."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesture_models.dataset.loading.stored import Inputs
from gesture_models.dataset.manifest import SUPPLIED
from gesture_models.features.augment.settings import Augmentation
from gesture_models.workers import core_count

Batch = tuple[np.ndarray, np.ndarray]

MOST_THREADS = 8
# Supplied negatives stand for dozens of poses. Balanced as one label, each would weigh next to nothing.
SUPPLIED_COUNT_AS = 0.1


@dataclass(frozen=True)
class Batches:
    inputs: Inputs
    labels: list[str]
    batch_size: int
    augmentation: Augmentation | None = None
    mirrored_labels: Mapping[str, str | None] | None = None
    seed: int = 0
    samples_per_epoch: int | None = None

    def in_order(self) -> Iterator[Batch]:
        """Every sample once, unchanged."""
        order = np.arange(len(self.targets))
        return self._ahead(order, lambda picks, _: (self.inputs.samples.plain(picks), self.targets[picks]))

    def epoch(self, number: int) -> Iterator[Batch]:
        """Shuffled, weighted by source, and varied. The same for a given seed and number."""
        rng = np.random.default_rng([self.seed, number])
        # Going through whole shuffles repeats no sample before its source has run out.
        draws = [
            np.concatenate([rng.permutation(members) for _ in range(count // len(members) + 1)])[:count]
            for members, count in self._draws
        ]
        return self._ahead(
            rng.permutation(np.concatenate(draws)), lambda picks, at: self._batch(picks, number, at)
        )

    @property
    def class_counts(self) -> np.ndarray:
        """How many of each label an epoch holds on average, for balancing the loss."""
        worth = np.where(self.inputs.rows["source"] == SUPPLIED, SUPPLIED_COUNT_AS, 1)
        return np.sum(
            [
                np.bincount(self.targets[members], worth[members], len(self.labels)) * count / len(members)
                for members, count in self._draws
            ],
            axis=0,
        )

    @cached_property
    def targets(self) -> np.ndarray:
        return np.array([self.labels.index(label) for label in self.inputs.rows["label"]], np.int64)

    @cached_property
    def _mirrored_targets(self) -> np.ndarray:
        """For each label, its index in a mirror, or -1 where it must not be mirrored."""
        opposites = [(self.mirrored_labels or {}).get(label) for label in self.labels]
        return np.array([self.labels.index(label) if label in self.labels else -1 for label in opposites])

    @cached_property
    def _draws(self) -> list[tuple[np.ndarray, int]]:
        """A source's share grows with the root of its size, so that a large one cannot drown a small one."""
        rows = self.inputs.rows
        sources = list(rows.groupby("source").indices.values())
        shares = np.array([rows["weight"].iloc[members[0]] * len(members) ** 0.5 for members in sources])
        counts = shares / shares.sum() * (self.samples_per_epoch or len(rows))
        return [(members, max(round(count), 1)) for members, count in zip(sources, counts, strict=True)]

    def _batch(self, picks: np.ndarray, epoch: int, position: int) -> Batch:
        targets = self.targets[picks]
        if self.augmentation is None:
            return self.inputs.samples.plain(picks), targets
        rng = np.random.default_rng([self.augmentation.seed, self.seed, epoch, position])
        opposites = self._mirrored_targets[targets]
        mirror = (rng.random(len(picks)) < 0.5) & (opposites >= 0) & self.augmentation.mirror
        return self.inputs.samples.varied(picks, mirror, self.augmentation, rng), np.where(
            mirror, opposites, targets
        )

    def _ahead(self, order: np.ndarray, prepare: Callable[[np.ndarray, int], Batch]) -> Iterator[Batch]:
        def with_features(picks: np.ndarray, position: int) -> Batch:
            inputs, targets = prepare(picks, position)
            return self.inputs.kind.features(inputs), targets

        # Only whole frames keep a thread out of the interpreter for long enough to gain from several.
        threads = min(core_count(), MOST_THREADS) if self.inputs.kind.crops else 1
        with ThreadPoolExecutor(threads) as pool:
            pending: deque[Future[Batch]] = deque()
            for start in range(0, len(order), self.batch_size):
                pending.append(pool.submit(with_features, order[start : start + self.batch_size], start))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
