"""A version from before labels were renamed or mended, in today's words. This loads nothing heavy."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from gesture_models.runtime.controls import Controls
from gesture_models.runtime.events.settings import OperatingPoint

if TYPE_CHECKING:
    import pandas as pd

    from gesture_models.runtime.bundle import Bundle

Renamed = Mapping[str, str]
"""A former label to today's."""


def renamed_bundle(bundle: "Bundle", renamed: Renamed) -> "Bundle":
    """The same model, answering with today's labels. Only the copy in memory changes."""

    def point(old: OperatingPoint) -> OperatingPoint:
        false = Counter(renamed.get(label, label) for label in Counter(old.false).elements())
        return old.model_copy(update={"false": dict(false)})

    spec, curve = bundle.spec, bundle.spec.trigger
    changes = {
        key: [renamed.get(label, label) for label in getattr(spec, key)]
        for key in ("labels", "two_handed", "need_both")
    } | {
        "thresholds": {renamed.get(label, label): least for label, least in spec.thresholds.items()},
        "commands": {renamed.get(label, label): name for label, name in spec.commands.items()},
        "trigger": curve and curve.model_copy(update={"points": list(map(point, curve.points))}),
    }
    return replace(bundle, spec=spec.model_copy(update=changes))


def under_todays_labels(answers: "pd.DataFrame", rows: "pd.DataFrame", renamed: Renamed) -> "pd.DataFrame":
    """Stored answers to those of `rows` that they cover, with the labels that those rows have now."""

    def events(fired: str) -> str:
        levels = json.loads(fired)
        return json.dumps([[(renamed.get(label, label), time) for label, time in own] for own in levels])

    labels = dict(zip(rows["digest"], rows["label"], strict=True))
    kept = answers[answers["digest"].isin(labels)]
    return kept.assign(
        label=kept["digest"].map(labels),
        predicted=kept["predicted"].replace(renamed),
        fired=kept["fired"].map(events),
    )


def with_former_labels(controls: Controls, renamed: Renamed) -> Controls:
    """A champion that still has a label's old name keeps that label's command, repeats and release."""
    commands, events = controls.commands, controls.events
    changes = {
        "repeat": {old: events.repeat[new] for old, new in renamed.items() if new in events.repeat}
        | events.repeat,
        "release": events.release + [old for old, new in renamed.items() if new in events.release],
    }
    former = {old: commands[new] for old, new in renamed.items() if new in commands}
    return Controls({**former, **commands}, events.model_copy(update=changes))
