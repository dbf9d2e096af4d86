import pandas as pd
import pytest

from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.records import EventPoint, Events, Metrics, Scores
from gesture_models.registry.gate.floors import Gate, shortfalls


def metrics(missed=0.0, false_commands=0, minutes=60):
    """Right on every sample. Only the point at which the model fires has the given figures."""
    labels = ["a", "none"] * 10
    usual = {
        "source": "s",
        "hand": "",
        "viewpoint": "",
        "basis": "person",
        "synthetic": False,
        "by_folds": False,
        "score": 1.0,
    }
    samples = summarise(pd.DataFrame({"label": labels, "predicted": labels, "group": range(20), **usual}))
    point = EventPoint(0.9, 0.1, missed, false_commands, 60 * false_commands / minutes, 0.5)
    events = Events(10, minutes, [EventPoint(0.1, 0, 1, 9999, 9999, None), point], level=1)
    scores = Scores(**vars(samples) | {"events": events})
    return Metrics("", "", scores, scores, False, 1, 1, {}, ["a", "none"])


@pytest.mark.parametrize(
    ("gate", "most"),
    [({}, 0.3), ({"min_recall": 0.9}, 0.1), ({"max_missed": 0.05}, 0.05), ({"max_missed": 0}, 0)],
)
def test_missed_gestures_have_a_ceiling(gate, most):
    assert shortfalls(metrics(missed=most), Gate(**gate)) == []
    assert shortfalls(metrics(missed=most + 0.01), Gate(**gate)) == [
        f"in streams it misses {most + 0.01:.1%} of gestures, over {most:.0%}"
    ]


@pytest.mark.parametrize(
    ("gate", "most"),
    [
        ({}, 120),
        ({"max_false_fires": 0.01}, 12),
        ({"max_false_commands_an_hour": 24}, 24),
        ({"max_false_commands_an_hour": 24, "max_false_fires": 1}, 24),
    ],
)
def test_false_commands_have_a_ceiling(gate, most):
    assert shortfalls(metrics(false_commands=most), Gate(**gate)) == []
    assert shortfalls(metrics(false_commands=most + 1), Gate(**gate)) == [
        f"{most + 1} false commands an hour are over {most}"
    ]


def test_two_false_commands_in_a_short_test_give_no_rate():
    assert shortfalls(metrics(false_commands=2, minutes=0.5), Gate()) == []
    assert shortfalls(metrics(false_commands=3, minutes=0.5), Gate())
    assert shortfalls(metrics(false_commands=1, minutes=0.5), Gate(max_false_commands_an_hour=0))


def test_limits_on_samples_that_are_turned_off_set_none_on_events():
    assert shortfalls(metrics(1, 5000), Gate(min_recall=0, max_false_fires=1)) == []
