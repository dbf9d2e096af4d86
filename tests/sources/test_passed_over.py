"""No file of a source is left out in silence, and none that was used is reported."""

import json
import uuid

import pytest
import trees

from gesture_models.errors import GestureError
from gesture_models.sources.kinds import KINDS, read_source
from gesture_models.sources.listing import Listing
from gesture_models.sources.passed_over import in_words
from gesture_models.sources.sample import Layout

TREES = [
    ("folder", trees.folder_of_stills, False, []),
    ("folder", trees.folder_of_clips, True, []),
    ("jester", trees.jester, True, ["20bn-jester-v1/4/"]),
    ("jester", trees.jester_kaggle, True, [f"Test/3/0000{number}.jpg" for number in (1, 2, 3)]),
    ("smart-tv", trees.smart_tv, True, []),
    ("senz3d", trees.senz3d, False, []),
    ("hagrid", trees.hagrid, False, []),
    ("keypoints", trees.keypoint_table, False, []),
]


def unused(root, kind="folder", **layout):
    found = read_source(kind, Listing.glance(root), Layout(**layout)).unused
    return {cause: files.paths for cause, files in found.items()}


@pytest.mark.parametrize(("kind", "build", "clips", "unlabelled"), TREES)
def test_only_what_gave_no_sample_is_named(tmp_path, kind, build, clips, unlabelled):
    build(tmp_path)
    for companion in ("README.md", "LICENSE", "Thumbs.db", "IMG_1.AAE"):
        (tmp_path / companion).touch()
    strays = ["IMG_1.CR2", "more.zip", "loose.jpg"]
    for stray in strays:
        (tmp_path / stray).touch()
    by_cause = unused(tmp_path, kind, clips=clips)
    assert sorted(path for paths in by_cause.values() for path in paths) == sorted(strays + unlabelled)
    assert by_cause["not a known type of file"] == ["IMG_1.CR2"]
    assert by_cause["an archive; unpack it"] == ["more.zip"]


def test_each_cause_is_told_apart(tmp_path):
    trees.leap(tmp_path / "leap")
    assert list(unused(tmp_path / "leap", "leap")) == ["the archive's second copy"]
    root = tmp_path / "clips"
    trees.folder_of_clips(root)
    trees.picture(root / "wave/cover.jpg")
    assert unused(root, clips=True, pattern="{label}/*.mp4") == {
        "not matched by the pattern {label}/*.mp4": [
            "grab/c.gif",
            "wave/b/1.jpg",
            "wave/b/10.jpg",
            "wave/b/2.jpg",
        ],
        "a picture that is in no folder of frames, and the task takes clips": ["wave/cover.jpg"],
    }
    (root / "index.csv").write_text("wave/a.mp4,wave\nwave/b,wave\n")
    assert unused(root, clips=True, table="index.csv")["not listed in index.csv"] == ["grab/c.gif"]


def test_many_are_counted_and_the_first_named(tmp_path):
    trees.folder_of_stills(tmp_path)
    for number in range(5):
        (tmp_path / f"bo/ok/{number}.raw").touch()
    found = read_source("folder", Listing.glance(tmp_path), Layout()).unused
    assert in_words(found) == {
        "passed over (not a known type of file): bo/ok/0.raw, bo/ok/1.raw, bo/ok/2.raw, ...": 5
    }


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["photos.zip", "photos.tar.gz", "photos.7z.001"])
def test_an_archive_gets_a_hint(tmp_path, kind, name):
    (tmp_path / name).write_bytes(b"PK\3\4\0")
    (tmp_path / "README.txt").touch()
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(GestureError, match=f"{name} is an archive. Unpack it"):
            read_source(kind, Listing.glance(path), Layout())


def test_a_source_with_no_sample_says_what_it_holds(tmp_path):
    (tmp_path / "IMG_1.CR2").touch()
    with pytest.raises(GestureError, match=r"1 passed over \(not a known type of file\): IMG_1.CR2"):
        unused(tmp_path)


def test_hagrid_drops_a_record_of_only_idle_hands_from_its_gesture(tmp_path):
    photo, no_photo, idle_photo, idle = (str(uuid.UUID(int=number)) for number in range(4))
    record = {
        "bboxes": [[0.1, 0.7, 0.2, 0.2]],
        "labels": ["no_gesture"],
        "landmarks": [(trees.hand("idle", 0) / 200).tolist()],
    }
    trees.picture(tmp_path / f"like/{photo}.jpg")
    trees.picture(tmp_path / f"no_gesture/{idle_photo}.jpg")
    (tmp_path / "like.json").write_text(json.dumps({photo: record, no_photo: record}))
    (tmp_path / "no_gesture.json").write_text(json.dumps({idle_photo: record, idle: record}))
    samples, found = read_source("hagrid", Listing.glance(tmp_path), Layout())
    assert [(one.origin, one.label) for one in samples] == [(idle_photo, "no_gesture"), (idle, "no_gesture")]
    ((cause, dropped),) = found.items()
    assert "only no_gesture" in cause and dropped.paths == [f"like/{photo}.jpg", f"like.json#{no_photo}"]


def test_ingest_counts_and_names_them_for_the_data_report(tmp_path):
    trees.frames(tmp_path / "raw", ["1.jpg", "2.jpg"])
    (tmp_path / "raw/3.CR2").touch()
    result = trees.ingested(tmp_path / "raw", ["fist"], label="fist")
    assert list(result.rows["label"]) == ["fist", "fist"]
    assert result.left_out == {"passed over (not a known type of file): 3.CR2": 1}
