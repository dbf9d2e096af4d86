import pandas as pd

from gesture_models.dataset.manifest import SUPPLIED
from gesture_models.evaluation.evidence import evidence
from gesture_models.evaluation.metrics import summarise

USUAL = {"source": "own", "synthetic": False, "hand_found": True, "tracked": True, "by_folds": False}
USUAL |= {"group": "g", "basis": "person", "hand": "", "viewpoint": "", "score": 1.0, "predicted": "none"}


def answers(*parts):
    return pd.DataFrame([USUAL | fields for count, fields in parts for _ in range(count)])


def test_renders_count_for_just_those_labels_that_lack_real_samples():
    real = [(10, {"label": "enough"}), (9, {"label": "few"}), (50, {"label": "none", "hand_found": False})]
    rendered = [(5, {"label": label, "synthetic": True}) for label in ("enough", "few", "absent", "none")]
    kept = evidence(answers(*real, *rendered))
    assert kept["label"].value_counts().to_dict() == {"enough": 10, "few": 14, "absent": 5, "none": 55}


def test_supplied_negatives_hide_no_false_fire_on_a_users_own():
    supplied = {"label": "none", "source": SUPPLIED, "synthetic": True}
    given = answers((10, {"label": "none"}), (10, {"label": "none", "predicted": "fist"}), (200, supplied))
    summary = summarise(evidence(given))
    assert (summary.false_fires, summary.real, summary.rendered) == (0.5, 20, 200)
