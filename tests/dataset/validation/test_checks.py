import re
import shutil

import pytest
import trees
from PIL import Image

from gesture_models.dataset.columns import FLAGS
from gesture_models.dataset.settings import Source
from gesture_models.dataset.validation import drift
from gesture_models.dataset.validation.checks import sample_suites
from gesture_models.dataset.validation.expectations import run_suites
from gesture_models.dataset.validation.report import sample_tables, write_report
from gesture_models.dataset.validation.screening import screen
from gesture_models.files import read_json


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    root = tmp_path_factory.mktemp("messy") / "raw"
    for number in range(12):
        trees.picture(root / f"fist/{number}.png", size=(96, 64))
    shutil.copy(root / "fist/0.png", root / "fist/copy.png")
    Image.open(root / "fist/1.png").resize((144, 96)).save(root / "fist/resized.jpg", quality=70)
    (root / "<b>").mkdir()
    shutil.copy(root / "fist/2.png", root / "<b>/twin.png")
    trees.picture(root / "fist/huge.png", size=(900, 900))
    trees.picture(root / "fist/tiny.png", size=(8, 8))
    (root / "fist/cut.png").write_bytes((root / "fist/3.png").read_bytes()[:500])
    (root / "none").mkdir()
    for label in ("fist", "none"):
        Image.new("RGB", (96, 64)).save(root / label / "black.png")
    return root, screen(trees.ingested(root, ["fist", "<b>"]).rows)


@pytest.mark.parametrize(
    ("flag", "kept", "quarantined"),
    [
        ("unreadable", set(), {"fist/cut.png"}),
        ("blank", {"none/black.png"}, {"fist/black.png"}),
        ("odd_size", {"fist/huge.png"}, {"fist/tiny.png"}),
        ("near_copy", {"fist/1.png", "fist/resized.jpg"}, set()),
        ("two_labels", set(), {"fist/2.png", "<b>/twin.png"}),
        (
            "exact_copy",
            {"fist/0.png", "fist/copy.png", "none/black.png"},
            {"fist/2.png", "<b>/twin.png", "fist/black.png"},
        ),
    ],
)
def test_each_fault_is_flagged(messy, flag, kept, quarantined):
    flagged = messy[1][messy[1][flag]]
    assert set(flagged["path"][flagged["problem"] == ""]) == kept
    assert set(flagged["path"][flagged["problem"] != ""]) == quarantined


def test_limits_are_per_source_and_the_report_stands_alone(messy, tmp_path):
    root, rows = messy
    source = Source(kind="folder", path=".", task="t", checks={"max_unreadable": 0.01, "max_two_labels": 0.5})
    moved = {"mine": {"brightness": 0.5}}
    failed = run_suites(sample_suites(rows, {"mine": source}, moved), tmp_path / "data_docs")
    write_report(
        tmp_path,
        "t",
        rows,
        list(FLAGS),
        sample_tables(rows, {}, moved, rows["label"]),
        failed,
        {"mine": root},
    )

    stop, notice = failed
    assert stop.stops and re.search(
        r"1 of 20 .* fist/cut.png: damaged.*sources.mine.checks.max_unreadable", stop.finding
    )
    assert not notice.stops and "brightness has drifted by 0.50" in notice.finding
    assert (tmp_path / "two_labels.jpg").exists() and len(read_json(tmp_path / "flagged.json")) == 11
    pages = [page.read_text() for page in tmp_path.rglob("*.html")]
    assert any("unreadable" in page and "mean" in page for page in pages)
    assert not any(re.search(r"<script|<link|src=.http", page) for page in pages)
    assert "<b>/twin" not in (tmp_path / "index.html").read_text()


def test_a_clip_that_lost_many_frames_is_quarantined(tmp_path):
    root = tmp_path / "raw"
    trees.frames(root / "wave/a", [f"{number}.jpg" for number in (1, 2, 3, 4, 6)])
    trees.frames(root / "wave/b", [f"{number}.jpg" for number in (1, 2, 3, 9)])
    rows = screen(trees.ingested(root, ["wave"], clips=True).rows)
    assert rows["lacks_frames"].all() and rows["problem"].tolist() == ["", "5 frames are missing"]


def test_drift_is_zero_for_the_same_data_and_one_for_disjoint(messy):
    rows = messy[1]
    before = drift.profile(rows)
    darker = drift.drift(drift.profile(rows.assign(brightness=rows["brightness"] + 300)), before)["mine"]
    assert (darker["brightness"], darker["contrast"]) == (1, 0)
