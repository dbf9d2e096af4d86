"""Long videos and their table, from the reader through ingest to a rebuilt copy."""

import shutil
from itertools import pairwise

import pandas as pd
import pytest
import trees
from hypothesis import given
from hypothesis import strategies as st

from gesture_models.dataset.ingest.estimate import estimate
from gesture_models.dataset.loading import items
from gesture_models.dataset.settings import Source
from gesture_models.dataset.validation.screening import screen
from gesture_models.errors import GestureError
from gesture_models.evaluation.scoring import timing_files
from gesture_models.sources.kinds import read_samples
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout
from gesture_models.sources.timed.spans import tiled
from gesture_models.workspace.rebuilding.samples import as_read, gather

TABLE = "path,start,end,label\ntake/a.mp4,2,3.5,wave\ntake/a.mp4,64,65.25,grab\n"
GESTURES = [("take/a.mp4#t=1.5,3.75", "wave", 3.5), ("take/a.mp4#t=63.5,65.5", "grab", 65.25)]


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Seventy seconds of a still scene, which are not worth starting workers for."""
    monkeypatch.setattr("gesture_models.dataset.loading.cache.FRAMES_WORTH_WORKERS", 10_000)
    trees.video(tmp_path / "raw/take/a.mp4", [trees.pixels("room")] * 280, fps=4)
    (tmp_path / "raw/times.csv").write_text(TABLE)
    return tmp_path / "raw"


def read(root, text=None, **layout):
    if text:
        (root / "times.csv").write_text(text)
    return read_samples("timed", Listing.glance(root), Layout(clips=True, **layout))


def ingested(root, clips=True, **settings):
    return trees.ingested(root, ["wave", "grab"], kind="timed", clips=clips, **settings)


@given(st.lists(st.tuples(st.integers(0, 20_000), st.integers(1, 4000)), max_size=8), st.integers(1, 9000))
def test_samples_tile_a_video(gaps_and_lengths, rest):
    gestures, end = [], 0
    for gap, length in gaps_and_lengths:
        gestures.append(((end + gap) / 1000, (end := end + gap + length) / 1000, "wave"))
    spans, labels = zip(*tiled(gestures, (end + rest) / 1000), strict=True)
    assert (spans[0].start, spans[-1].end) == (0, (end + rest) / 1000)
    assert all(earlier.end == later.start for earlier, later in pairwise(spans))
    assert [(*span[2:], one) for span, one in zip(spans, labels, strict=True) if one != "none"] == gestures
    for span, label in zip(spans, labels, strict=True):
        assert 0 <= span.labelled_start - span.start <= 1 and 0 <= span.end - span.labelled_end < 0.76
        assert label != "none" or not gestures or 0.499 < span.end - span.start <= 7


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "Takes\n\nFile;Gesture;Start (s);End (s)\ntake\\A.MP4;grab;64,0;65,25\n\n./take/a.mp4;wave;2;3,5\n",
        "video,start_time,stopTime,class\na,0:02,0:03.5,wave\na.mp4,0:01:04,00:01:05.250,grab\n",
        'from,to,label\n2 s,"0:03,5",wave,a note\n1:04,6.525E+01,grab\n2,3.5,wave\n10,50,None\nTotal,,3\n',
        "path,start_frame,end_frame,start,end,label\na.mp4,8,14,2,3.5,wave\na.mp4,256,261,64,65.25,grab\n",
    ],
)
def test_any_way_to_write_the_table_gives_the_same_samples(root, table):
    samples = read(root, table)
    assert [
        (one.path, one.label, one.span.labelled_end) for one in samples if one.label != "none"
    ] == GESTURES
    assert len(samples) == 16 and samples[-1].path == "take/a.mp4#t=66,70"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("path,start_frame,end_frame,label\na.mp4,8,14,wave", "line 1: start_frame is in frames"),
        ("path,start (ms),end (ms),label\na.mp4,8,14,wave", r"line 1: start \(ms\) is in milliseconds"),
        ("path,start,end,label", "has no rows"),
        ("path,start,end\na.mp4,1,2", "line 1: the header has no column named label"),
        ("path,start,length,label\na.mp4,1,2,wave", "no header names the columns start and end"),
        (TABLE + "a.mp4,9,8,wave", "line 4: the end, 8, is not after the start, 9"),
        (TABLE + "a.mp4,69,72,wave", "line 4: ends at 72 s, but take/a.mp4 lasts 70 s"),
        (TABLE + "a.mp4,3,5,grab", "line 4: grab starts at 3 s, and so overlaps wave of line 2"),
        (TABLE + "a.mp4,2,3.5,grab", "line [24]: .* overlaps"),
        (TABLE + "a.mp4,0:75,80,wave", "line 4: the start, '0:75', is not a time"),
        (TABLE + "a.mp4,,,wave", "line 4: the start, '', is not a time"),
        (TABLE + "a.mp4,7,5,8,5,wave", "line 4: has more cells than the header"),
        (TABLE + "a.mp4,7,8", "line 4: expected a label"),
        (TABLE + "b.mp4,7,8,wave", "line 4: there is no video b.mp4"),
        ("start,end,label,person\n1,2,wave,ann\n3,4,wave,bo", "line 3: the person of take/a.mp4 is bo"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(root, table, cause):
    with pytest.raises(GestureError, match=rf"times\.csv(, |: ){cause}"):
        read(root, table)


def test_the_table_is_never_guessed_among_several_nor_done_without(root):
    shutil.copy(root / "times.csv", root / "old.csv")
    with pytest.raises(GestureError, match=r"give --table, since it holds both old\.csv and times\.csv"):
        read(root)
    assert len(read(root, table="old.csv")) == 16
    (root / "old.csv").unlink()
    (root / "times.csv").unlink()
    with pytest.raises(GestureError, match="give --label none"):
        read(root)
    assert {sample.label for sample in read(root, label="none")} == {"none"}


@pytest.mark.parametrize("named", [None, "times.csv"])
def test_a_folder_source_does_not_ignore_times(root, named):
    with pytest.raises(GestureError, match=r"times\.csv.* a start and an end.* --kind timed"):
        read_samples("folder", Listing.glance(root), Layout(clips=True, table=named))


@pytest.mark.parametrize("clips", [True, False])
def test_a_still_scene_is_kept_whole_and_hashed_once(root, clips, monkeypatch):
    hashed, digest = [], items.file_digest
    monkeypatch.setattr(items, "file_digest", lambda file: hashed.append(file) or digest(file))
    rows = screen(ingested(root, clips).rows)
    assert set(rows["problem"]) == {""} and not rows["near_copy"].any()
    assert rows["frames"][rows["label"] != "none"].tolist() == ([9, 8] if clips else [1, 1])
    assert len(hashed) == 1


def test_a_still_is_from_the_middle_of_what_is_labelled(tmp_path):
    trees.video(
        tmp_path / "raw/a.mp4", [trees.pixels("room") * 0 + 200 * (at in (20, 21)) for at in range(40)], 10
    )
    (tmp_path / "raw/times.csv").write_text("start,end,label\n2,2.2,wave")
    rows = ingested(tmp_path / "raw", clips=False).rows
    assert (rows["brightness"] > 100).tolist() == [False, True, False]


def test_a_new_row_decodes_only_the_samples_beside_it(root):
    ingested(root)
    (root / "times.csv").write_text(TABLE + "take/a.mp4,32,33,wave")
    assert ingested(root).decoded == 3


def test_every_file_is_accounted_for(root):
    shutil.copy(root / "take/a.mp4", root / "take/a copy.mp4")
    trees.picture(root / "cover.jpg")
    (root / "broken.mp4").write_text("no video")
    result = ingested(root, label_map={"grab": None})
    assert result.left_out == {
        "skipped as labelled grab": 1,
        "passed over (a picture, and a timed source takes videos): cover.jpg": 1,
        "passed over (a copy of take/a.mp4): take/a copy.mp4": 1,
    }
    assert result.rows["path"][result.rows["fault"] == "unreadable"].tolist() == ["broken.mp4#t=0,1"]
    assert not any(start < 65 and end > 64 for start, end, *_ in result.rows["span"])


def test_only_spans_are_tried_and_timed(root, monkeypatch):
    source = Source(kind="timed", path=".", task="t", track_hands=False)
    timed = timing_files(ingested(root).rows, {"mine": root})
    assert [item.decode().seconds for item, _ in timed] == [2.25, 2]
    monkeypatch.setattr(items, "file_digest", None)
    cost = estimate(source, Listing.glance(root), read(root), trees.cache_beside(root, True), [])
    assert cost.seconds > 0 and cost.cache_bytes > 0


def test_what_was_left_out_stays_out_of_a_rebuilt_copy(root, tmp_path):
    settings = {"label_map": {"grab": None}, "cap": {"none": 4}}
    then, again = ingested(root, **settings).rows, tmp_path / "again/raw"
    (root / "take/a.mp4").rename(root / "renamed.mp4")
    source = Source(kind="timed", path=".", task="t")
    assert gather("mine", source, True, then, [root], again, tmp_path / "scratch") == []
    assert len(as_read("mine", source, True, then, again, tmp_path)) == 5
    pd.testing.assert_frame_equal(ingested(again, **settings).rows, then)
