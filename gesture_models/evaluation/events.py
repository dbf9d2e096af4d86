"""Missed gestures, false commands and delay, from what a model fired in streams."""

import json
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from gesture_models.evaluation.records import EventPoint, Events
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import BundleSpec
from gesture_models.runtime.events.curve import (
    FALSE_AN_HOUR_AS_BAD_AS_MISSING_ALL,
    chosen_level,
    counted_labels,
    curve_of,
)
from gesture_models.runtime.events.settings import Curve


def outcomes(answers: pd.DataFrame, level: int, counted: Collection[str]) -> pd.DataFrame:
    """Adds `missed`, `false_commands` and `delay`. A sample's own gesture is right only the first time."""
    found = [
        _outcome(label, fired, level) for label, fired in zip(answers["label"], answers["fired"], strict=True)
    ]
    delays = np.array([delay for delay, _ in found], float)
    return answers.assign(
        missed=(answers["label"] != NONE) & (answers["seconds"] > 0) & np.isnan(delays),
        false_commands=[sum(label in counted for label in false) for _, false in found],
        delay=delays,
    )


def as_it_fires(answers: pd.DataFrame, spec: BundleSpec) -> pd.DataFrame:
    return outcomes(answers, chosen_level(spec), counted_labels(spec))


def fitted_curve(answers: pd.DataFrame, spec: BundleSpec) -> Curve:
    """By label, so that it holds whatever commands the model is given later."""
    played, points = answers[answers["seconds"] > 0], []
    for level, point in enumerate(curve_of(spec).points):
        false = Counter(
            one
            for label, fired in played[["label", "fired"]].to_numpy()
            for one in _outcome(label, fired, level)[1]
        )
        missed = int(outcomes(played, level, ())["missed"].sum())
        points.append(point.model_copy(update={"missed": missed, "false": dict(sorted(false.items()))}))
    return Curve(points=points, gestures=_gestures(played), hours=round(_hours(played), 5))


def event_figures(answers: pd.DataFrame, spec: BundleSpec) -> Events:
    curve = [
        figures_of(outcomes(answers, level, counted_labels(spec)), point.score, point.seconds)
        for level, point in enumerate(curve_of(spec).points)
    ]
    return events_in(answers, curve, chosen_level(spec))


def events_in(answers: pd.DataFrame, curve: list[EventPoint], level: int) -> Events:
    return Events(_gestures(answers), round(60 * _hours(answers), 2), curve, level)


def figures_of(played: pd.DataFrame, score: float = 0, seconds: float = 0) -> EventPoint:
    false, delays = int(played["false_commands"].sum()), played["delay"].dropna()
    return EventPoint(
        score,
        seconds,
        missed=round(float(played["missed"].sum()) / max(_gestures(played), 1), 4),
        false_commands=false,
        false_an_hour=round(false / max(_hours(played), 1e-9), 1),
        delay=round(float(delays.median()), 2) if len(delays) else None,
    )


def event_costs(played: pd.DataFrame, caution: float) -> pd.Series:
    """Each sample's part in one figure for misses and false commands, as a share of all gestures."""
    a_false_one = caution / FALSE_AN_HOUR_AS_BAD_AS_MISSING_ALL / max(_hours(played), 1e-9)
    return played["missed"] / max(_gestures(played), 1) + a_false_one * played["false_commands"]


def _outcome(label: str, fired: str, level: int) -> tuple[float, list[str]]:
    """The delay of the sample's own gesture, and every other label that fired."""
    events = json.loads(fired)[level]
    own = next((event for event in events if event[0] == label), None)
    return own[1] if own else np.nan, [event[0] for event in events if event is not own]


def _gestures(answers: pd.DataFrame) -> int:
    return int(((answers["label"] != NONE) & (answers["seconds"] > 0)).sum())


def _hours(answers: pd.DataFrame) -> float:
    return float(answers["seconds"].sum()) / 3600
