"""Where the samples of timed videos go, and that they stay there."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesture_models.dataset.columns import COLUMNS
from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.sides import split
from gesture_models.evaluation.timed import runs_among
from gesture_models.sources.timed.spans import span_path, tiled

SIDES = {"train", "val", "test"}


def gestures(labels, shift=0):
    return [
        (5.0 * at + 2 + shift, 5.0 * at + 3 + shift, label) for at, label in enumerate(labels) if label != " "
    ]


def run(videos, ledger=None, folder="", named=None):
    rows = pd.DataFrame(
        COLUMNS
        | {"source": "a", "form": "span", "path": span_path(f"{folder}{video}.mp4", span), "label": label}
        | {"video": video, "span": span, "digest": f"{video} {span}"}
        | (named or {}).get(video, {})
        for video, own in videos.items()
        for span, label in tiled(own, 210)
    ).drop(columns=["group", "basis", "side", "pin"])
    return split(rows, {"a": Source(kind="timed", path=".", task="t")}, Split(), ledger)


def sides_by(rows, column):
    return rows.groupby(column)["side"].agg(set).to_dict()


def test_enough_videos_stay_whole_and_each_gesture_is_on_every_side():
    rows, _ = run({f"{label}{take}": gestures(label * 9) for label in "xyz" for take in range(3)})
    assert all(len(sides) == 1 for sides in sides_by(rows, "video").values())
    assert sides_by(rows, "label") == dict.fromkeys([*"xyz", "none"], SIDES)


@pytest.mark.parametrize("column", ["person", "recording"])
def test_the_videos_of_one_person_or_recording_stay_together(column):
    named = {f"v{take}": {column: f"p{take % 3}"} for take in range(9)}
    rows, _ = run(dict.fromkeys(named, gestures("xy" * 5)), named=named)
    assert sorted(map(tuple, sides_by(rows, column).values())) == [("test",), ("train",), ("val",)]


@pytest.mark.parametrize(
    "videos",
    [
        {"v": gestures("xy" * 20)},
        {"v": gestures("x" * 20 + "y" * 20)},
        {"v": gestures("x" * 20), "w": gestures("y" * 20), "u": []},
    ],
)
def test_too_few_videos_are_split_in_stretches(videos):
    rows, _ = run(videos)
    assert sides_by(rows, "label") == dict.fromkeys(["x", "y", "none"], SIDES)
    assert 0.6 < (rows["side"] == "train").mean() < 0.8
    for played in runs_among(rows):
        assert played["label"].iloc[-1] == "none" and (played["label"] != "none").sum() != 1


def test_a_gestures_way_back_is_on_its_side():
    rows, _ = run({"v": [(7.0 * at + 1, 7.0 * at + 2, "x") for at in range(29)]})
    for played in runs_among(rows):
        ends = played["span"].str[1]
        assert (ends.max() - ends[played["label"] == "x"] >= 3).all()


@settings(max_examples=12)
@given(st.text("xy ", min_size=10, max_size=40), st.sampled_from([0, 0.3, -0.6]), st.booleans())
def test_new_rows_new_videos_and_corrected_times_move_nobody(labels, shift, is_renamed):
    before, ledger = run({"v": gestures(labels)})
    later = {"v": gestures(labels.replace(" ", "x"), shift), **{name: gestures("xy" * 5) for name in "abc"}}
    after, _ = run(later, ledger, "moved/" * is_renamed)
    assert set(after["problem"]) == {""}

    def side_at(rows, time):
        own = rows[rows["video"] == "v"]
        return own["side"][(own["span"].str[0] <= time) & (time < own["span"].str[1])].item()

    for start, _, _ in gestures(labels):
        assert side_at(after, start + 0.5 + shift) == side_at(before, start + 0.5)
    assert side_at(after, 209) == side_at(before, 209)


def test_a_video_that_was_one_sample_keeps_its_side():
    whole = {"source": "a", "digest": "d", "person": "", "basis": "recording", "refused": False}
    ledger = pd.DataFrame([whole | {"path": "v.mp4", "group": "a/v.mp4", "side": "test"}])
    rows, _ = run({"v": gestures("xy" * 9), "w": gestures("xy" * 9)}, ledger)
    assert sides_by(rows, "video")["v"] == {"test"}
