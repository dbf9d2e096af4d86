"""Choosing the point on a model's curve at which it fires."""

from collections.abc import Collection

import numpy as np

from gesture_models.features.spec import InputSpec
from gesture_models.runtime.bundle import BundleSpec
from gesture_models.runtime.events.settings import Curve, OperatingPoint

FALSE_AN_HOUR_AS_BAD_AS_MISSING_ALL = 500
"""At a caution of 1. So five false commands an hour weigh as much as missing one gesture in a hundred."""

_STEPS = np.arange(-4, 5)
_USUAL_LOG_ODDS = 1.4
_MOTION_SECONDS, _POSE_SECONDS = 0.35, 0.7
# What is believed before any footage is seen: each step up halves the false commands and doubles the misses.
_USUAL_MISSES = 0.02
_BELIEF_GESTURES, _BELIEF_HOURS = 200, 0.4


def untried_curve(spec: InputSpec) -> Curve:
    """A motion is told mostly by how sure its model is, and a pose by how long it is held."""
    scores = 1 / (1 + np.exp(-(_USUAL_LOG_ODDS + _STEPS / 2)))
    if spec.reads_clips:
        seconds = np.full(len(_STEPS), _MOTION_SECONDS * spec.kind.answers_early)
    else:
        scores, seconds = 0.75 * scores, _POSE_SECONDS + np.minimum(_STEPS, _STEPS / 2) / 8
    pairs = np.column_stack([scores, seconds]).round(2).tolist()
    return Curve(points=[OperatingPoint(score=score, seconds=hold) for score, hold in pairs])


def curve_of(spec: BundleSpec) -> Curve:
    return spec.trigger or untried_curve(spec.input)


def counted_labels(spec: BundleSpec) -> Collection[str]:
    """Those whose false events do harm. A task with no commands leaves all of them to its app."""
    return spec.commands or spec.labels


def chosen_level(spec: BundleSpec, more_cautious: float = 1) -> int:
    curve, counted = curve_of(spec), counted_labels(spec)
    steps = np.linspace(_STEPS[0], _STEPS[-1], len(curve.points))
    missed = np.array([point.missed for point in curve.points])
    false = np.array([sum(point.false.get(label, 0) for label in counted) for point in curve.points])
    usual_false = _USUAL_MISSES * FALSE_AN_HOUR_AS_BAD_AS_MISSING_ALL
    missed = (missed + _BELIEF_GESTURES * _USUAL_MISSES * 2**steps) / (curve.gestures + _BELIEF_GESTURES)
    false = (false + _BELIEF_HOURS * usual_false / 2**steps) / (curve.hours + _BELIEF_HOURS)
    caution = more_cautious * spec.events.caution
    return int(np.argmin(missed + caution * false / FALSE_AN_HOUR_AS_BAD_AS_MISSING_ALL))
