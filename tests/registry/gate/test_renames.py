import json

import pandas as pd

from gesture_models.evaluation.events import outcomes
from gesture_models.registry.gate.renames import under_todays_labels


def test_stored_answers_are_judged_by_mended_labels_and_new_names():
    stored = pd.DataFrame({"digest": ["mended", "renamed", "excluded"], "label": ["fist", "peace", "fist"]})
    stored = stored.assign(predicted="peace", fired=json.dumps([[["peace", 0.7]]]), seconds=5.0)
    today = pd.DataFrame({"digest": ["mended", "renamed"], "label": "victory"})
    played = outcomes(under_todays_labels(stored, today, {"peace": "victory"}), 0, ["victory"])
    assert played["predicted"].tolist() == played["label"].tolist() == ["victory"] * 2
    assert not played["missed"].any() and not played["false_commands"].any()
