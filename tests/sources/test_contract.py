"""What holds for every reader."""

from collections import Counter

import pytest
import trees

from gesture_models.errors import GestureError
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout

LAYOUTS = [
    ("folder", trees.folder_of_stills, False, 2),
    ("folder", trees.folder_of_clips, True, 0),
    ("jester", trees.jester, True, 0),
    ("jester", trees.jester_kaggle, True, 0),
    ("smart-tv", trees.smart_tv, True, 0),
    ("leap", trees.leap, False, 2),
    ("senz3d", trees.senz3d, False, 2),
    ("hagrid", trees.hagrid, False, 1),
    ("keypoints", trees.keypoint_table, False, 0),
    ("timed", trees.timed_videos, True, 1),
    ("timed", trees.timed_videos, False, 1),
]


def test_every_kind_is_covered():
    assert {layout[0] for layout in LAYOUTS} == set(KINDS)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(("kind", "build", "clips", "people"), LAYOUTS)
def test_a_tree_ingests_whole_unchanged_and_once(tmp_path, kind, build, clips, people):
    root = tmp_path / "raw é"
    counts = build(root)
    before = contents(root)

    first = trees.ingested(root, counts, kind=kind, clips=clips)
    again = trees.ingested(root, counts, kind=kind, clips=clips)

    rows = first.rows
    assert Counter(rows["label"]) == counts
    assert rows["path"].is_unique and rows["digest"].is_unique
    assert set(rows["problem"]) == {""}
    assert rows["person"][rows["person"] != ""].nunique() == people
    assert ((rows["frames"] > 1) == clips).all()
    assert again.decoded == 0 and again.rows.to_parquet() == rows.to_parquet()
    assert contents(root) == before


@pytest.mark.parametrize("kind", KINDS)
def test_the_wrong_folder_is_named_with_what_was_expected(tmp_path, kind):
    (tmp_path / "notes.md").write_text("nothing here")
    with pytest.raises(GestureError, match=f"{tmp_path}: found no .* `{kind}` source holds"):
        read_samples(kind, Listing.glance(tmp_path), Layout())


def test_an_unmapped_label_stops_ingest_and_a_skipped_one_is_counted(tmp_path):
    root = tmp_path / "raw"
    trees.folder_of_stills(root)
    with pytest.raises(GestureError, match=r"sources.mine.labels: .* no label for 'ok' \(2\)"):
        trees.ingested(root, ["fist"])
    result = trees.ingested(root, ["fist"], label_map={"ok": None})
    assert result.left_out == {"skipped as labelled ok": 2}


def test_a_cap_is_per_dataset_label_and_decodes_only_what_it_keeps(tmp_path):
    root = tmp_path / "raw"
    for label in ("a", "b", "fist"):
        trees.frames(root / label, [f"{number}.jpg" for number in range(5)])
    result = trees.ingested(root, ["fist"], label_map={"a": "none", "b": "none"}, cap={"none": 2})
    assert Counter(result.rows["source_label"]) == {"a": 2, "b": 2, "fist": 5}
    assert (result.decoded, result.left_out) == (9, {"over the cap": 6})


def test_jester_can_keep_its_own_labels(tmp_path):
    trees.jester(tmp_path / "raw")
    labels = ["swiping_left", "drumming_fingers", "thumb_up"]
    assert list(trees.ingested(tmp_path / "raw", labels, kind="jester", clips=True).rows["label"]) == labels


def test_annotations_without_frames_parse_and_say_so(tmp_path):
    (tmp_path / "train.csv").write_text("clip a;Stop_new;2\n")
    (sample,) = read_samples("smart-tv", Listing.glance(tmp_path), Layout(clips=True))
    assert (sample.missing_frames, sample.problem) == (30, "listed in train.csv, but its frames are missing")


def test_frames_sort_by_number_and_gaps_are_counted(tmp_path):
    trees.frames(tmp_path / "wave/1", [f"{number}.jpg" for number in (0, 5, 10, 15, 30, 100, 105)])
    (sample,) = read_samples("folder", Listing.glance(tmp_path), Layout(clips=True))
    assert sample.files[2:] == ("10.jpg", "15.jpg", "30.jpg", "100.jpg", "105.jpg")
    assert sample.missing_frames == 2 + 13


def test_hagrid_takes_the_gesturing_hand_not_the_idle_one(tmp_path):
    trees.hagrid(tmp_path)
    first, unrecorded, without_photo = read_samples("hagrid", Listing.glance(tmp_path), Layout())
    assert (first.box, first.official_side) == ((0.5, 0.2, 0.3, 0.4), "val")
    assert (unrecorded.person, unrecorded.origin[-1]) == ("", "2")
    assert (without_photo.form, len(without_photo.landmarks)) == ("landmarks", 42)


def test_a_link_back_to_a_parent_is_walked_once(tmp_path):
    trees.picture(tmp_path / "fist/1.jpg")
    (tmp_path / "fist/loop").symlink_to(tmp_path)
    assert list(Listing.glance(tmp_path).files()) == ["fist/1.jpg"]
