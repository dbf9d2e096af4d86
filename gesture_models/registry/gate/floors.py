"""registry/gates.yaml: what a model must meet to become a version, and to replace the champion."""

import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field, PositiveInt, ValidationError

from gesture_models.dataset.settings import Task
from gesture_models.errors import GestureError
from gesture_models.evaluation.records import Metrics
from gesture_models.labels import NONE
from gesture_models.settings import Fraction, Settings, explain, read_yaml

DEFAULT = "default"
SAMPLES_AN_HOUR = 1200
"""Clips of three seconds. Where a gate states no limit on events, its limit on samples gives one."""
# In a minute of test clips, two would be 120 an hour.
FEWEST_FALSE_COMMANDS = 3


class Gate(Settings):
    min_macro_f1: Fraction = 0.85
    min_recall: Fraction = 0.7
    max_false_fires: Fraction = 0.1
    max_missed: Fraction | None = None
    max_false_commands_an_hour: float | None = Field(None, ge=0)
    min_test_samples: PositiveInt = 5
    max_latency_ms: float = Field(2000, gt=0)
    max_size_mb: float = Field(250, gt=0)
    forbidden_licences: list[str] = []
    significance: float = Field(0.05, gt=0, lt=0.5)
    regression_margin: Fraction = 0.05
    cheaper_by: float = Field(2, gt=1)
    synthetic_margin: Fraction = 0.25
    target_source: str | None = None
    allow_dropping: list[str] = []
    renamed: dict[str, str] = {}

    @property
    def most_missed(self) -> float:
        return 1 - self.min_recall if self.max_missed is None else self.max_missed

    @property
    def most_false_an_hour(self) -> float:
        if self.max_false_commands_an_hour is not None:
            return self.max_false_commands_an_hour
        return math.inf if self.max_false_fires == 1 else self.max_false_fires * SAMPLES_AN_HOUR


def load_gates(path: Path, tasks: Mapping[str, Task]) -> dict[str, Gate]:
    """Each task's gate: its own block laid over `default`."""
    blocks = {name: block or {} for name, block in read_yaml(path).items()}
    gates = {}
    for name in (DEFAULT, *blocks, *tasks):
        if name != DEFAULT and name not in tasks:
            raise GestureError(f"{path}: {name}: not a task; the tasks are {', '.join(tasks)}")
        if not isinstance(blocks.get(name, {}), dict):
            raise GestureError(f"{path}: {name}: expected keys and values")
        try:
            gates[name] = Gate.model_validate(blocks.get(DEFAULT, {}) | blocks.get(name, {}))
        except ValidationError as error:
            raise explain(error, path, (name,)) from error
    return {name: _for_labels(gates[name], task.labels) for name, task in tasks.items()}


def _for_labels(gate: Gate, labels: list[str]) -> Gate:
    """A name that is in use again is no former one."""
    renamed = {old: new for old, new in gate.renamed.items() if old not in labels}
    return gate.model_copy(update={"renamed": renamed})


def shortfalls(metrics: Metrics, gate: Gate) -> list[str]:
    """Every floor or ceiling that a model misses on the test side."""
    test = metrics.test
    missed = _untested(metrics, gate)
    if test.macro_f1 < gate.min_macro_f1:
        missed.append(f"macro-F1 {test.macro_f1:.1%} is under {gate.min_macro_f1:.0%}")
    weak = [
        f"{label} {part.accuracy:.0%}"
        for label, part in test.by_label.items()
        if label != NONE and part.accuracy < gate.min_recall
    ]
    if weak:
        missed.append(f"recall is under {gate.min_recall:.0%} for {', '.join(weak)}")
    if (test.false_fires or 0) > gate.max_false_fires:
        missed.append(f"false fires {test.false_fires:.1%} are over {gate.max_false_fires:.0%}")
    if point := test.events and test.events.point:
        if point.missed > gate.most_missed + 1e-9:
            missed.append(f"in streams it misses {point.missed:.1%} of gestures, over {gate.most_missed:.0%}")
        is_enough = (
            point.false_commands >= FEWEST_FALSE_COMMANDS or gate.max_false_commands_an_hour is not None
        )
        if point.false_an_hour > gate.most_false_an_hour and is_enough:
            missed.append(
                f"{point.false_an_hour:.0f} false commands an hour are over {gate.most_false_an_hour:g}"
            )
    if metrics.latency_ms > gate.max_latency_ms:
        missed.append(f"latency {metrics.latency_ms:.0f} ms is over {gate.max_latency_ms:g}")
    if metrics.size_mb > gate.max_size_mb:
        missed.append(f"size {metrics.size_mb:.1f} MB is over {gate.max_size_mb:g}")
    for name, source in metrics.sources.items():
        if any(forbidden.casefold() in source.licence.casefold() for forbidden in gate.forbidden_licences):
            missed.append(f"{name} has the forbidden licence {source.licence}")
    return missed


def _untested(metrics: Metrics, gate: Gate) -> list[str]:
    """What was not tested has not passed. Only a limit that is turned off needs less."""
    samples = Counter({label: part.samples for label, part in metrics.test.by_label.items()})
    fewest = gate.min_test_samples if gate.min_recall else 1
    missed = []
    if few := [f"{one} ({samples[one]})" for one in metrics.labels if one != NONE and samples[one] < fewest]:
        missed.append(f"too few test samples of {', '.join(few)}: each gesture needs {fewest}")
    if gate.max_false_fires < 1 and samples[NONE] < gate.min_test_samples:
        missed.append(
            f"false fires cannot be measured on {samples[NONE]} test samples of “none”: "
            "add some that show no gesture, or accept any with `max_false_fires: 1`"
        )
    return missed
