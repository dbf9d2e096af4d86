import pandas as pd
import pytest

from gesture_models.dataset.columns import COLUMNS
from gesture_models.dataset.manifest import SUPPLIED
from gesture_models.dataset.negatives.supplied import with_supplied


@pytest.mark.parametrize(
    ("upright", "sideways", "is_supplied"), [(88, 12, False), (95, 5, True), (16, 4, False), (18, 2, True)]
)
def test_a_second_way_of_showing_a_gesture_is_not_supplied_as_none(upright, sideways, is_supplied):
    shown = ["peace"] * upright + ["peace sideways"] * sideways
    rows = pd.DataFrame(
        [
            COLUMNS | {"label": "two", "source_label": "two", "hand_found": True, "resembles": one}
            for one in shown
        ]
    )
    rows = with_supplied(rows, clips=False)
    supplied = set(rows["source_label"][rows["source"] == SUPPLIED])
    assert "peace" not in supplied and "fist" in supplied
    assert ("peace sideways" in supplied) == is_supplied
