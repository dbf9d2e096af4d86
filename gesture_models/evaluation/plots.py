"""A model's charts."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gesture_models.evaluation.metrics import reliability
from gesture_models.evaluation.records import Events

# Labels are users' text: `$` in one must not start a formula.
matplotlib.rcParams.update({"text.parse_math": False, "font.size": 9, "savefig.dpi": 90})


def plot_curves(history: list[dict[str, float]], answers: pd.DataFrame, path: Path) -> None:
    """Accuracy and loss by epoch, where the model has epochs, and calibration."""
    table = pd.DataFrame(history)
    measures = ("accuracy", "loss") if history else ()
    figure = Figure((4 * (len(measures) + 1), 3.4))
    *curves, calibration = figure.subplots(1, len(measures) + 1, squeeze=False)[0]
    figure.subplots_adjust(left=0.17 / (len(measures) + 1), right=0.98, bottom=0.14, wspace=0.25)
    for axes, measure in zip(curves, measures, strict=True):
        for column, name in ((measure, "training"), (f"val_{measure}", "validation")):
            if column in table:
                axes.plot(table["epoch"], table[column], marker=".", label=name)
        axes.set(title=measure.capitalize(), xlabel="epoch")
        axes.legend(loc="center right")
    bands = reliability(answers)
    calibration.plot([0, 1], [0, 1], color="lightgrey")
    calibration.scatter(bands["score"], bands["right"], s=10 + 200 * bands["samples"] / len(answers))
    calibration.set(title="Calibration on test data", xlabel="score", ylabel="share right")
    figure.savefig(path)


def plot_events(sides: Mapping[str, Events | None], path: Path) -> None:
    """Misses against false commands, and the delay, along the curve. A ring marks the chosen point."""
    figure = Figure((8, 3.4))
    misses, delays = figure.subplots(1, 2, sharex=True)
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.14, wspace=0.25)
    for name, events in ((name, events) for name, events in sides.items() if events):
        false = [point.false_an_hour for point in events.curve]
        for axes, values in (
            (misses, [100 * point.missed for point in events.curve]),
            (delays, [np.nan if point.delay is None else point.delay for point in events.curve]),
        ):
            (line,) = axes.plot(false, values, marker=".", label=name)
            axes.plot(
                false[events.level], values[events.level], "o", ms=11, mfc="none", color=line.get_color()
            )
    misses.set(title="Missed gestures", xlabel="false commands an hour", ylabel="%")
    delays.set(title="Median delay", xlabel="false commands an hour", ylabel="seconds")
    misses.legend()
    figure.savefig(path)


def plot_confusion(answers: pd.DataFrame, labels: list[str], path: Path, normalised: bool) -> None:
    labels = list(dict.fromkeys([*labels, *answers["label"]]))
    counts = pd.crosstab(answers["label"], answers["predicted"])
    counts = counts.reindex(index=labels, columns=labels, fill_value=0).to_numpy()
    shown = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) if normalised else counts
    side = 2.6 + 0.32 * len(labels)
    figure = Figure((side, side))
    axes = figure.add_axes((1.6 / side, 1.6 / side, 1 - 2 / side, 1 - 2 / side))
    axes.imshow(shown, cmap="Blues", vmin=0)
    for row, column in zip(*np.nonzero(counts), strict=True):
        value = shown[row, column]
        color = "white" if value > shown.max() / 2 else "black"
        text = f"{value:.0%}" if normalised else str(value)
        axes.text(column, row, text, ha="center", va="center", color=color, fontsize=7)
    axes.set_xticks(range(len(labels)), labels, rotation=90)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(
        xlabel="answer", ylabel="true label", title="Share of each label" if normalised else "Test samples"
    )
    figure.savefig(path)
