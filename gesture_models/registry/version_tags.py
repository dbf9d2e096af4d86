"""The tags that say which model a version holds."""

import json
from collections.abc import Mapping
from typing import Any

from gesture_models.evaluation.records import Metrics
from gesture_models.registry.upkeep.integrity import identity
from gesture_models.runtime.bundle import behaviour_of


def bundle_tags(stated: Mapping[str, Any]) -> dict[str, str]:
    """From a bundle.json."""
    return {"identity": identity(stated), "behaviour": behaviour_of(stated)}


def evaluation_tags(metrics: Metrics) -> dict[str, str]:
    return {
        "licences": json.dumps({name: source.licence for name, source in metrics.sources.items()}),
        "test_macro_f1": str(metrics.test.macro_f1),
        "tested_on": metrics.test.note,
    }
