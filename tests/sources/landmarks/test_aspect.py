import numpy as np
import pytest
import trees
from landmark_tables import COORDINATES, POSES, hands, read, saved, stills

from gesture_models.dataset.manifest import landmarks_of, usable
from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.sides import split
from gesture_models.dataset.validation.screening import screen
from gesture_models.errors import GestureError
from gesture_models.sources.landmarks.record import write_table

WIDE = (1280, 720)


def ingested(tmp_path, table, **settings):
    return trees.ingested(saved(tmp_path / "raw", table), POSES, kind="keypoints", **settings).rows


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({}, {"aspect": "16:9"}),
        ({"Image Width": 1280, "Image Height": 720}, {}),
        ({"width": 1280, "height": 720}, {"aspect": "4:3"}),
        ({"aspect": "16:9"}, {}),
        # A box around the hand, not the picture.
        ({"width": 0.2, "height": 0.4}, {"aspect": "16:9"}),
    ],
)
def test_fractions_of_a_picture_get_their_shape_back(tmp_path, columns, settings):
    rows = ingested(tmp_path, stills(WIDE).assign(**columns), **settings)
    np.testing.assert_allclose(landmarks_of(rows) * 720, hands()[1], atol=0.01)


def test_pixels_are_never_stretched(tmp_path):
    rows = ingested(tmp_path, stills().assign(width=1280, height=720), aspect="16:9")
    np.testing.assert_allclose(landmarks_of(rows), hands()[1], atol=0.01)


@pytest.mark.parametrize("aspect", [16 / 9, 1, 9 / 16])
@pytest.mark.parametrize("scaled", [False, True])
def test_several_gestures_show_the_aspect(tmp_path, capsys, aspect, scaled):
    table = stills((1500 * aspect, 1500) if aspect > 1 else (1500, 1500 / aspect), takes=20)
    if scaled:
        points = table[COORDINATES].to_numpy() - np.tile(table[["x0", "y0"]], 21)
        table[COORDINATES] = points / np.abs(points).max(axis=1, keepdims=True)
    (found,) = {sample.aspect for sample in read(saved(tmp_path, table))}
    assert found == (1 if scaled and aspect == 1 else pytest.approx(aspect, rel=0.2))
    assert (f"aspect is about {found}" in capsys.readouterr().err) == (not scaled or aspect != 1)


def test_one_gesture_does_not_so_it_is_asked_for(tmp_path):
    with pytest.raises(GestureError, match=r"hands\.csv: .*fractions.*--aspect 16:9"):
        read(saved(tmp_path, stills(WIDE, takes=20).query("label == 'ok'")))


def placed(rows, ledger=None):
    return split(screen(rows), {"mine": Source(kind="keypoints", path=".", task="t")}, Split(), ledger)


def test_another_aspect_moves_no_row_to_another_side(tmp_path):
    before, ledger = placed(ingested(tmp_path, stills(WIDE), aspect=1))
    after, again = placed(ingested(tmp_path, stills(WIDE), aspect="16:9"), ledger)
    assert (before["landmarks"] != after["landmarks"]).all() and again.equals(ledger)


def test_a_table_whose_every_number_is_rewritten_keeps_its_sides(tmp_path):
    _, ledger = placed(ingested(tmp_path, stills()[:18]))
    before, ledger = placed(ingested(tmp_path, stills()), ledger)
    after, _ = placed(ingested(tmp_path, stills().round()), ledger)
    assert set(before["digest"]).isdisjoint(after["digest"])
    assert usable(after)[["group", "side"]].equals(before[["group", "side"]])


def test_new_recordings_in_a_table_of_the_old_length_stay_whole(tmp_path):
    _, ledger = placed(ingested(tmp_path, stills().assign(recording=[*"abcdef"] * 6)))
    after, _ = placed(ingested(tmp_path, stills().round().assign(recording=[*"xxyyzz"] * 6)), ledger)
    assert after.groupby("recording")["group"].nunique().tolist() == [1, 1, 1]


def test_written_rows_keep_the_aspect_that_their_table_showed(tmp_path):
    samples = read(saved(tmp_path, stills(WIDE, takes=20)))[:3]
    write_table(tmp_path / "hands.csv", samples)
    assert read(tmp_path) == samples
