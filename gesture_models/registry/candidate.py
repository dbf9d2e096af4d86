"""A trained and evaluated model on its way into MLflow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mlflow.entities import DatasetInput

from gesture_models.dataset.manifest import read_manifest
from gesture_models.evaluation.records import ANSWERS_FILE, METRICS_FILE, Metrics
from gesture_models.files import read_json, read_record, value_digest
from gesture_models.registry.gate.contest import Entrant
from gesture_models.registry.store import TaskStore
from gesture_models.runtime.bundle import Bundle
from gesture_models.training.outputs import BUNDLE_FOLDER, HISTORY_FILE, SEEN_FILE, TIMING_FILE
from gesture_models.training.recipe import Recipe


@dataclass(frozen=True)
class Provenance:
    """What made this run's models."""

    tags: dict[str, str]
    params: dict[str, Any]
    files: list[Path]
    datasets: Sequence[DatasetInput] = ()


@dataclass(frozen=True)
class Candidate:
    name: str
    recipe: Recipe
    trained: Path
    evaluated: Path
    failure: str = ""

    @cached_property
    def bundle(self) -> Bundle:
        return Bundle.open(self.trained / BUNDLE_FOLDER)

    @cached_property
    def metrics(self) -> Metrics:
        return read_record(self.evaluated / METRICS_FILE, Metrics)

    @cached_property
    def entrant(self) -> Entrant:
        return Entrant(
            read_manifest(self.evaluated / ANSWERS_FILE),
            read_manifest(self.trained / SEEN_FILE),
            self.bundle.spec.labels,
            self.metrics.leans_on_renders,
            self.metrics.latency_ms,
            self.metrics.size_mb,
            read_in_pairs=self.bundle.spec.read_in_pairs,
        )

    @property
    def seconds(self) -> float:
        """Of training and evaluating it."""
        files = (folder / TIMING_FILE for folder in (self.trained, self.evaluated))
        return float(sum(read_json(file)["seconds"] for file in files if file.exists()))

    def log(self, store: TaskStore, provenance: Provenance) -> str:
        settled = {"input": self.recipe.spec.model_dump(), "options": self.recipe.typed_options.model_dump()}
        params = _flattened(self.recipe.model_dump() | settled | provenance.params)
        outcome = self.failure or (self.metrics.behaviour, self.metrics.sources)
        key = value_digest(self.name, params, provenance.tags["data_fingerprint"], outcome)
        tags = provenance.tags | {"model": self.name, "architecture": self.recipe.architecture}
        artifacts, metrics = {"provenance": provenance.files}, []
        if not self.failure:
            artifacts["evaluation"] = [self.evaluated]
            artifacts["training"] = [path for path in self.trained.iterdir() if path.is_file()]
            tags["tested_on"], metrics = self.metrics.test.note, self._mlflow_metrics()
        return store.log_run(
            key,
            self.name,
            params,
            metrics,
            tags,
            artifacts,
            provenance.datasets,
            self.seconds,
            bool(self.failure),
        )

    def _mlflow_metrics(self) -> list[tuple[str, float, int]]:
        test = self.metrics.test
        figures: dict[str, float | None] = {
            "latency_ms": self.metrics.latency_ms,
            "size_mb": self.metrics.size_mb,
        }
        for side, scores in (("val", self.metrics.val), ("test", test)):
            for key in ("accuracy", "macro_f1", "false_fires", "calibration_error", "samples"):
                figures[f"{side}_{key}"] = getattr(scores, key)
            for key in ("missed", "false_an_hour", "delay") if scores.events else ():
                figures[f"{side}_{key}"] = getattr(scores.events and scores.events.point, key)
        for prefix, shares in (("recall", test.by_label), ("source", test.by_source), ("hand", test.by_hand)):
            figures |= {f"test_{prefix}/{_key(name)}": own.accuracy for name, own in shares.items()}
        curves = [
            (f"epoch/{key}", value, int(row["epoch"]))
            for row in read_json(self.trained / HISTORY_FILE)
            for key, value in row.items()
            if key != "epoch"
        ]
        return [(key, value, 0) for key, value in figures.items() if value is not None] + curves


def _key(text: object) -> str:
    """MLflow allows few characters in a name, and labels may hold any."""
    plain = re.sub(r"[^A-Za-z0-9_ -]", "_", str(text))
    return plain if plain == str(text) else f"{plain}_{value_digest(text)[:4]}"


def _flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        nests = isinstance(value, dict) and not prefix
        flat |= _flattened(value, f"{_key(key)}.") if nests else {prefix + _key(key): value}
    return flat
