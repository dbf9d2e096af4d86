import pytest
import trees

from gesture_models.errors import GestureError
from gesture_models.sources import tables
from gesture_models.sources.kinds import read_samples
from gesture_models.sources.listing import Listing
from gesture_models.sources.patterns import compile_pattern, guess_pattern
from gesture_models.sources.sample import Layout


def read(folder, kind, name, content, **layout):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_samples(kind, Listing.glance(folder), Layout(**layout))


@pytest.mark.parametrize(
    "content",
    [
        "1;Thumb Up\n2;Stop Sign\n",
        "\ufeff1,Thumb Up\r\n\r\n2,Stop Sign\r\n,\r\n",
        "Jester labels, part 1\n\n1\tThumb Up\n2\tStop Sign",
        'sep=;\n"1"; "Thumb Up"\n2.0;Stop Sign ;;\n',
        "Export;;\nLABEL;Notes;Video ID\nThumb Up;a,b;1\nStop Sign;;2\nLABEL;Notes;Video ID\n",
        ";1;Thumb Up\n;2;Stop Sign\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    samples = read(tmp_path, "jester", "train.csv", content)
    assert [(sample.path, sample.label) for sample in samples] == [
        ("train/1", "Thumb Up"),
        ("train/2", "Stop Sign"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1;Thumb Up\n2;\n", "train.csv, line 2: expected a clip and its label"),
        ("1;Thumb Up\n1;Stop Sign\n", "line 2: clip 1 is already listed as Thumb Up"),
        ("1;Thumb Up\n".encode("utf-16"), "train.csv: not UTF-8"),
        ("video_id,what\n1,Thumb Up\n", "line 1: the header has no column named label"),
    ],
)
def test_a_doubtful_table_names_the_line_and_cause(tmp_path, content, cause):
    with pytest.raises(GestureError, match=cause):
        read(tmp_path, "jester", "train.csv", content)


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "train.csv").open("wb") as file:
        file.truncate(tables.MAX_TABLE_BYTES + 1)
    with pytest.raises(GestureError, match="over the limit of 512 MB"):
        read_samples("jester", Listing.glance(tmp_path), Layout())


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[" * 200_000, "nested too deeply"), ("9" * 5000, "a number too long")],
    ids=["deep", "long"],
)
def test_json_that_python_cannot_hold_is_named(tmp_path, content, cause):
    with pytest.raises(GestureError, match=rf"ok\.json: .*{cause}"):
        read(tmp_path, "hagrid", "ok.json", content)


def test_a_folder_can_be_labelled_by_a_table(tmp_path):
    trees.picture(tmp_path / "shots/A.jpg")
    content = "File;Gesture;Subject;Split\nshots\\a.JPG;ok;ann;Validation\ngone.jpg;ok;bo;\n"
    found, gone = read(tmp_path, "folder", "index.csv", content, table="index.csv")
    assert (found.path, found.person, found.official_side, found.problem) == ("shots/A.jpg", "ann", "val", "")
    assert "the file is missing" in gone.problem


def test_a_bad_hagrid_record_is_named(tmp_path):
    with pytest.raises(GestureError, match=r"ok\.json: abc\.labels: Field required"):
        read(tmp_path, "hagrid", "ok.json", '{"abc": {"bboxes": []}}')


@pytest.mark.parametrize(
    ("paths", "pattern"),
    [
        (["fist/1.jpg", "ok/1.jpg"], "{label}/**"),
        (["ann/wave/1.jpg", "bo/grab/1.jpg"], "{person}/{label}/**"),
        (["fist/ann/1.jpg", "ok/bo/1.jpg"], "{label}/{person}/**"),
        (["Train/wave/01/1.jpg", "Test/grab/02/1.jpg"], "{split}/{label}/{recording}/**"),
        (["all/peace1.png", "all/stop_12.png"], "**/{label}{number}.*"),
    ],
)
def test_guessed_patterns(paths, pattern):
    assert guess_pattern(paths, ["fist", "ok"]) == pattern
    assert all(map(compile_pattern(pattern).fullmatch, paths))
