"""What `gestures sources add` stores for each way to label a folder."""

import unicodedata

import pytest
import trees
from click.testing import CliRunner
from workspaces import edit_params

from gesture_models.cli.main import main
from gesture_models.errors import GestureError
from gesture_models.recording import layout
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import init_workspace

TYPED, STORED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.fixture
def root(tmp_path, monkeypatch):
    init_workspace(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def add(*options):
    return CliRunner().invoke(main, ["sources", "add", "mine", "mine", *options, "--no-track-hands"])


def stored(root):
    return load_params(root / "params.yaml").sources["mine"]


def test_a_flat_folder_asks_for_its_label_and_keeps_it(root):
    trees.frames(root / "mine", ["IMG_1.jpg", "IMG_2.jpg", "DSC0003.jpg", "Screenshot 2024-01-02 at 3.png"])
    (root / "mine/IMG_4.CR2").touch()
    assert "--label" in add().stderr
    assert "Give --label thumbs_up" in add("--label", "thumb_up").stderr
    shown = add("--label", "Thumbs Up").stdout
    assert "4 samples" in shown and "1 passed over (not a known type of file): IMG_4.CR2" in shown
    assert add("--weight", "2").exit_code == 0
    assert (stored(root).label, stored(root).pattern, stored(root).weight) == ("Thumbs Up", None, 2)


def test_one_label_is_not_put_on_the_folders_of_others_unless_that_is_meant(root):
    trees.folder_of_stills(root / "mine")
    assert "its folder ok is named for another label than fist" in add("--label", "fist").stderr
    assert add("--label", "fist", "--pattern", "**").exit_code == 0


def test_a_roboflow_export_is_read_by_its_tables_and_one_way_replaces_another(root):
    for side in ("train", "valid"):
        trees.frames(root / "mine" / side, ["a.jpg", "b.jpg"])
        (root / "mine" / side / "_classes.csv").write_text("filename, fist, ok\na.jpg, 1, 0\nb.jpg, 0, 1\n")
    before = load_params(root / "params.yaml").tasks["pose"].labels
    assert "Labels are read from _classes.csv" in add().stdout
    assert load_params(root / "params.yaml").tasks["pose"].labels == before
    assert (stored(root).table, stored(root).pattern) == ("_classes.csv", None)
    assert add("--label", "fist").exit_code == 0
    assert (stored(root).table, stored(root).pattern, stored(root).label) == (None, "{split}/**", "fist")


def test_a_new_label_is_added_once_whatever_its_unicode_form(root):
    for person, form in (("ann", TYPED), ("bo", STORED)):
        trees.frames(root / "mine" / person / form, [f"{number}.jpg" for number in range(4)])
    assert add("--map", f"{STORED}=fist").exit_code == 0
    assert stored(root).labels == {TYPED: "fist"}
    assert add("--map", f"{TYPED}={STORED}").exit_code == 0
    labels = load_params(root / "params.yaml").tasks["pose"].labels
    assert TYPED in labels and STORED not in labels


def test_params_may_name_a_label_in_either_unicode_form(root):
    def change(params):
        params["tasks"]["pose"]["labels"] += [TYPED, STORED]
        params["tasks"]["pose"].update(commands={STORED: "brew"}, distinct=[[STORED, "fist"]])
        params["sources"]["starter_poses"].update(
            labels={"ok": STORED}, cap={STORED: 3}, people={STORED: "val"}, person=STORED
        )

    edit_params(root, change)
    params = load_params(root / "params.yaml")
    task, source = params.tasks["pose"], params.sources["starter_poses"]
    assert (task.commands, task.distinct) == ({TYPED: "brew"}, [(TYPED, "fist")])
    assert (source.cap_for(TYPED), source.people, source.person) == (3, {TYPED: "val"}, TYPED)


def test_the_recorder_keeps_one_folder_for_both_unicode_forms(tmp_path):
    assert layout.folder_name(layout.checked_text(STORED, "label")) == TYPED
    found = layout.recording_at(tmp_path / STORED / STORED / "1.jpg", mirrored=False)
    assert (found.label, found.person) == (TYPED, TYPED)


@pytest.mark.parametrize("given", ["16:9", "1280x720", "1280 X 720", 1.7778])
def test_an_aspect_is_read_as_people_write_it(root, given):
    entry = {"kind": "keypoints", "path": "mine", "task": "pose", "aspect": given}
    edit_params(root, lambda params: params["sources"].update(mine=entry))
    assert stored(root).layout(clips=False).aspect == pytest.approx(16 / 9, abs=1e-3)
    edit_params(root, lambda params: params["sources"]["mine"].update(aspect=16 * 60 + 9))
    with pytest.raises(GestureError, match=r"sources\.mine\.aspect: 969 .*in quotes"):
        stored(root)


def test_a_folder_whose_table_gains_times_is_added_again_as_timed(root):
    trees.timed_videos(root / "mine")
    times = (root / "mine/times.csv").read_text()
    (root / "mine/times.csv").write_text("path,label\nann/long.mp4,stop\n")
    assert add("--task", "motion", "--table", "times.csv").exit_code == 0
    (root / "mine/times.csv").write_text(times.replace("wave", "stop").replace("grab", "swipe_up"))
    assert "--kind timed" in add().stderr
    assert "7 samples" in add("--kind", "timed").stdout
    assert (stored(root).kind, stored(root).task, stored(root).table) == ("timed", "motion", "times.csv")
