import pandas as pd

from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.folds import scarce_folds
from gesture_models.dataset.splits.sides import split


def test_inputs_kept_for_being_hard_test_only_a_label_that_nothing_else_shows():
    kinds = [("mine", "fist"), ("traffic_pose", "fist"), ("traffic_pose", "horns")]
    rows = pd.DataFrame(kinds * 8, columns=["source", "label"])
    names = [chr(ord("a") + index) for index in rows.index]
    rows = rows.assign(path=names, digest=names, form="file", frames=1, synthetic=False)
    rows[["person", "recording", "origin", "official_side", "near", "problem"]] = ""
    sources = {name: Source(kind="folder", path=".", task="pose", side="train") for name, _ in kinds}
    parts = pd.concat(scarce_folds(split(rows, sources, Split(), None)[0], 3))
    tested = parts[parts["side"] == "test"].value_counts(["source", "label"])
    assert tested.to_dict() == {("mine", "fist"): 8, ("traffic_pose", "horns"): 8}
