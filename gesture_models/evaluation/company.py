"""Models of several tasks in one stream, as an app runs them, on those tasks' test clips and videos."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.manifest import usable
from gesture_models.evaluation.events import outcomes
from gesture_models.evaluation.evidence import evidence
from gesture_models.evaluation.streams import films_among, fired_in
from gesture_models.runtime.events.curve import chosen_level, counted_labels
from gesture_models.runtime.model import Model

MOST_CLIPS_A_TASK = 300


@dataclass(frozen=True)
class Company:
    champions: Mapping[str, Model]
    """By task."""
    data: Mapping[str, tuple[pd.DataFrame, Cache]]
    """Each task's split."""

    def with_model(self, model: Model) -> pd.DataFrame | None:
        """The events with this model in place of its task's champion. None if there is no clip to play."""
        return next(
            iter(replace(self, champions={**self.champions, model.bundle.spec.task: model}).events()), None
        )

    def events(self, cautions: Sequence[float] = (1,)) -> list[pd.DataFrame]:
        """For each factor on every task's own caution, a row for each sample that was played."""
        bundles = (
            model.bundle for model in self.champions.values() if not model.bundle.spec.input.reads_depth
        )
        models = [Model(replace(bundle, spec=bundle.spec.awake())) for bundle in bundles]
        specs = [model.bundle.spec for model in models]
        levels = [[chosen_level(spec, factor) for spec in specs] for factor in cautions]
        parts = []
        for task, (rows, cache) in self.data.items():
            test = evidence(usable(rows[rows["side"] == "test"]))
            films = films_among(test, cache, MOST_CLIPS_A_TASK)
            if task in self.champions and len(films):
                found = fired_in(films, models, cache, levels)
                fired, seconds = zip(*(found[index] for index in films.index), strict=True)
                parts.append(films.assign(fired=list(map(json.dumps, fired)), seconds=seconds))
        if not parts:
            return []
        counted = {label for spec in specs for label in counted_labels(spec)}
        return [outcomes(pd.concat(parts, ignore_index=True), at, counted) for at in range(len(levels))]
