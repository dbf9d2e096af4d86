"""Folders as people and their tools leave them."""

import unicodedata
from collections import Counter

import pytest
import trees
from PIL import Image

from gesture_models.errors import GestureError
from gesture_models.files import value_digest
from gesture_models.sources.kinds import read_samples, read_source
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, origin_of

TYPED, STORED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


def touch(root, *files):
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()


def read(root, **layout):
    return read_samples("folder", Listing.glance(root), Layout(**layout))


def copy_of(photo, number=0):
    return f"{photo}_jpg.rf.{value_digest(photo, number):0>32}.jpg"


@pytest.mark.parametrize("files", [["a.jpg", "b.jpg"], ["train/a.jpg", "valid/b.jpg"]])
def test_folders_that_name_no_label_need_one(tmp_path, files):
    touch(tmp_path, *files)
    with pytest.raises(GestureError, match="give --label"):
        read(tmp_path)
    sides = ["train", "val"] if "/" in files[0] else ["", ""]
    assert [(one.label, one.official_side) for one in read(tmp_path, label="ok")] == [
        ("ok", s) for s in sides
    ]


def test_a_label_goes_with_a_pattern_that_names_people(tmp_path):
    touch(tmp_path, "ann/1.mp4", "bo/take/1.jpg")
    samples = read(tmp_path, clips=True, label="wave", pattern="{person}/*")
    assert [(one.label, one.person) for one in samples] == [("wave", "ann"), ("wave", "bo")]


@pytest.mark.parametrize(
    "table",
    [
        "filename, fist, ok\n{a}, 1, 0\n{b}, 0, 1\n",
        "\ufeffMy export\r\n\r\nfist;Notes;ok;Filename\r\n1.0;dark;;{a}\r\n;;1,0;{b}\r\n",
        ",filename,fist,ok\n0,{a},TRUE,FALSE\n1,{b},FALSE,TRUE\n,Total,1,1\n",
        "filename,gesture,fist,ok\n{a},0,1,0\n{b},0,0,1\n",
    ],
)
def test_roboflows_tables_give_the_labels_and_its_folders_the_sides(tmp_path, table):
    for side in ("train", "valid", "test"):
        a, b = copy_of(f"{side}1"), copy_of(f"{side}2")
        touch(tmp_path, f"export/{side}/{a}", f"export/{side}/{b}", "export/README.roboflow.txt")
        (tmp_path / f"export/{side}/_classes.csv").write_text(table.format(a=a, b=b))
    samples, unused = read_source("folder", Listing.glance(tmp_path), Layout())
    assert Counter((one.label, one.official_side, one.problem) for one in samples) == {
        (label, side, ""): 1 for label in ("fist", "ok") for side in ("train", "val", "test")
    }
    assert all(("1_jpg" in one.path) == (one.label == "fist") for one in samples) and not unused


def test_a_row_with_no_class_or_several_is_passed_over_by_name(tmp_path):
    touch(tmp_path, *(f"{name}.jpg" for name in "abcd"))
    rows = "filename,Unlabeled,fist,ok\na.jpg,0,1,0\nb.jpg,0,1,1\nc.jpg,0,0,0\nd.jpg,1,0,0\n"
    (tmp_path / "_classes.csv").write_text(rows)
    samples, unused = read_source("folder", Listing.glance(tmp_path), Layout())
    assert [one.path for one in samples] == ["a.jpg"]
    assert {cause: files.paths for cause, files in unused.items()} == {
        "several classes in _classes.csv": ["b.jpg"],
        "no class in _classes.csv": ["c.jpg", "d.jpg"],
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("filename,fist,ok\na.jpg,1,0\nb.jpg,0,2\n", "line 3: expected 0 or 1 under ok, got '2'"),
        ("filename,fist,fist\na.jpg,1,0\n", "line 1: two columns are named fist"),
        ("filename,fist,ok\na.jpg,0,0,1\n", "line 2: expected a file and a 0 or 1 for each class"),
    ],
)
def test_a_doubtful_table_of_marks_names_its_line(tmp_path, rows, cause):
    touch(tmp_path, "a.jpg", "b.jpg")
    (tmp_path / "_classes.csv").write_text(rows)
    with pytest.raises(GestureError, match=cause):
        read(tmp_path)


def test_labels_that_are_numbers_are_not_marks(tmp_path):
    touch(tmp_path, "a.jpg", "b.jpg")
    (tmp_path / "index.csv").write_text("file,label,blurry\na.jpg,0,1\nb.jpg,1.0,0\nTotal,2\n")
    assert [one.label for one in read(tmp_path, table="index.csv")] == ["0", "1"]


def test_a_table_that_lacks_its_label_column_is_not_read_as_marks(tmp_path):
    touch(tmp_path, "a.jpg")
    (tmp_path / "index.csv").write_text("file,recording,blurry\na.jpg,1,1\n")
    with pytest.raises(GestureError, match="the header has no column named label"):
        read(tmp_path, table="index.csv")


def test_roboflows_copies_share_an_origin_within_their_label(tmp_path):
    touch(tmp_path, *(f"train/{label}/{copy_of('1', copy)}" for label in ("fist", "ok") for copy in range(3)))
    samples = read(tmp_path)
    assert {one.official_side for one in samples} == {"train"}
    assert len({one.origin for one in samples}) == len({(one.label, one.origin) for one in samples}) == 2
    again = copy_of(copy_of("1").replace(".", "-"))
    assert origin_of(again, "fist") == samples[0].origin
    uuid = "00000000-0000-0000-0000-000000000001"
    assert origin_of(copy_of(uuid), "fist") == origin_of(f"like/{uuid}.jpg") == uuid


@pytest.mark.parametrize(
    "name", ["#recycle", "@Recycle", "#snapshot", "@eaDir", "$Recycle.Bin", "System Volume Information"]
)
def test_a_housekeeping_folder_is_no_person_and_no_label(tmp_path, name):
    touch(tmp_path, "@ann/fist/1.jpg", "bo/ok/1.jpg", f"{name}/fist/1.jpg", f"bo/{name}/1.jpg")
    samples, unused = read_source("folder", Listing.glance(tmp_path), Layout())
    assert [(one.person, one.label) for one in samples] == [("@ann", "fist"), ("bo", "ok")]
    assert set(unused["a system's housekeeping folder"].paths) == {f"{name}/", f"bo/{name}/"}


def test_either_unicode_form_is_one_label_and_one_person(tmp_path):
    root = tmp_path / "raw"
    for number, form in enumerate((TYPED, STORED)):
        trees.picture(root / f"{form}/{form}/{number}.jpg")
    for labels in ([TYPED], [STORED], [STORED, TYPED]):
        rows = trees.ingested(root, labels, pattern="{person}/{label}/*", cap={TYPED: 5}).rows
        assert rows[["label", "person", "problem"]].to_numpy().tolist() == [[labels[0], TYPED, ""]] * 2


def test_a_table_finds_a_file_in_the_other_unicode_form(tmp_path):
    touch(tmp_path, f"{STORED}.jpg")
    (tmp_path / "index.csv").write_text(f"path,label\n{TYPED}.jpg,{STORED}\n")
    (sample,) = read(tmp_path, table="index.csv")
    assert (sample.label, sample.problem) == (TYPED, "") and (tmp_path / sample.path).exists()


@pytest.mark.parametrize("suffix", ["webp", "png", "avif"])
def test_an_animation_is_a_clip_and_not_a_frame_of_its_folder(tmp_path, suffix):
    root = tmp_path / "raw"
    trees.frames(root / "grab/1", [f"{number}.{suffix}" for number in range(3)])
    trees.picture(root / f"wave/a cover.{suffix}")
    for name in "bc":
        first, *rest = (Image.fromarray(trees.pixels((name, step))) for step in range(4))
        first.save(root / f"wave/{name}.{suffix}", save_all=True, append_images=rest, duration=100)
    rows = trees.ingested(root, ["wave", "grab"], clips=True, pattern="{label}/*").rows
    assert rows[["path", "frames", "problem"]].to_numpy().tolist() == [
        ["grab/1", 3, ""],
        [f"wave/b.{suffix}", 4, ""],
        [f"wave/c.{suffix}", 4, ""],
    ]
