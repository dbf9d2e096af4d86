import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner
from serve.footage import held
from servers import wait_until
from workspaces import edit_params

from gesture_models import GestureError
from gesture_models.cli.main import main
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.paths import Workspace
from gesture_models.recording import takes
from gesture_models.recording.recorder import Recorder
from gesture_models.serve.retraining import Retraining
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout
from gesture_models.vision.decoding import from_arrays, read_media
from gesture_models.vision.encoding import write_video
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import init_workspace

FRAMES = held("rock", 30)
STILL, CLIP = from_arrays(FRAMES[0]), from_arrays(FRAMES[:6])
AWKWARD = [
    "../x",
    "<b>",
    "=1+1",
    "..",
    ".hidden",
    "a/b\\c",
    "%2F",
    "null",
    "007",
    "a: [b, #c",
    "${x}",
    "__MACOSX",
    "हाथ ✋",
]


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    init_workspace(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return Recorder(Workspace.find())


def files_in(folder):
    return {
        file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and ".dvc" not in file.parts
    }


def labels_as_ingested(workspace, name):
    params = Project.of(workspace).params
    source = params.sources[name]
    task = params.tasks[source.task]
    listing = Listing.glance(workspace.source_path(source.path))
    found = [one.label for one in read_samples(source.kind, listing, Layout(task.clips, source.pattern))]
    mapped = map_labels(found, task.labels, source.labels, KINDS[source.kind])
    return sorted(mapped[label] for label in found)


def test_any_label_or_name_stays_text_and_inside_the_source(recorder, tmp_path):
    before, params = files_in(tmp_path), recorder.workspace.params
    with ThreadPoolExecutor(4) as pool:
        kept = list(pool.map(lambda text: recorder.add("pose", text, text, STILL, False), AWKWARD))
    assert [(one.label, one.person) for one in kept] == [(text, text) for text in AWKWARD]
    assert set(recorder.task("pose").recordings) == set(kept)
    assert labels_as_ingested(recorder.workspace, "recorded_pose") == sorted(AWKWARD)
    changed = {file for file, content in files_in(tmp_path).items() if before.get(file) != content}
    assert {file.parents[2] for file in changed - {params}} == {params.parent / "data/raw/recorded_pose"}
    comments = [line for line in before[params].decode().splitlines() if "#" in line]
    assert set(comments) <= set(params.read_text().splitlines())


def test_a_known_label_keeps_its_spelling_and_mirrored_takes_have_their_own_source(recorder):
    assert recorder.add("pose", " Thumbs Up ", "p1", STILL, True).label == "thumbs_up"
    recorder.add("pose", "none", "p1", from_arrays(np.zeros((48, 64, 3), np.uint8)), False)
    sources = Project.of(recorder.workspace).params.sources
    assert sources["mirrored_pose"].mirrored and not sources["recorded_pose"].mirrored
    assert labels_as_ingested(recorder.workspace, "mirrored_pose") == ["thumbs_up"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("pose", " ", "p1", STILL), "label is empty"),
        (("pose", "a\0b", "p1", STILL), "cannot be shown"),
        (("pose", "new", "/" * 90, STILL), "too long"),
        (("../pose", "new", "p1", STILL), "no task"),
        (("pose", "new", "p1", CLIP), "takes stills"),
        (("motion", "new", "p1", STILL), "takes clips"),
        (("motion", "new", "p1", from_arrays(FRAMES, fps=1)), "lasts 29 s"),
        (("pose", "new", "p1", from_arrays(np.zeros((48, 64, 3), np.uint8))), "No hand"),
    ],
)
def test_a_refused_recording_changes_nothing(recorder, tmp_path, arguments, cause):
    before = files_in(tmp_path)
    with pytest.raises(GestureError, match=cause):
        recorder.add(*arguments, False)
    assert files_in(tmp_path) == before


def test_a_source_of_the_users_own_with_that_name_is_left_alone(recorder):
    own = {"kind": "folder", "path": "elsewhere", "task": "pose"}
    edit_params(recorder.workspace.root, lambda params: params["sources"].update(recorded_pose=own))
    with pytest.raises(GestureError, match=r"sources.recorded_pose.path"):
        recorder.add("pose", "rock", "p1", STILL, False)


def test_deleting_the_last_recording_removes_its_source_and_can_be_undone(recorder):
    params = recorder.workspace.params
    original = params.read_text()
    kept = recorder.add("motion", "stop", "p1", CLIP, False)
    file = recorder.file("motion", kept.id)
    content = file.read_bytes()
    for task, name in (("pose", kept.id), ("motion", "*"), ("motion", "../../../../params")):
        with pytest.raises(GestureError, match="no recording"):
            recorder.remove(task, name)
    recorder.remove("motion", kept.id)
    assert params.read_text() == original and not file.parents[2].exists()
    assert recorder.restore("motion", kept.id) == kept and file.read_bytes() == content
    assert labels_as_ingested(recorder.workspace, "recorded_motion") == ["stop"]

    edit_params(params.parent, lambda params: params["sources"]["recorded_motion"].update(licence="CC0-1.0"))
    recorder.remove("motion", kept.id)
    assert "CC0-1.0" in params.read_text()


def test_a_frozen_picture_is_pointed_out_before_it_stops_a_run(recorder):
    for _ in range(12):
        recorder.add("pose", "horns", "p1", STILL, False)
    first = recorder.task("pose").advice[0]
    assert first.blocks_retraining and "11 of 12 recordings are exact copies" in first.text
    recorder.add("pose", "horns", "p1", from_arrays(FRAMES[9]), False)
    assert not any(one.blocks_retraining for one in recorder.task("pose").advice)


def record(*arguments):
    return CliRunner().invoke(main, ["record", *map(str, arguments), "--person", "p1"])


def test_record_takes_stills_from_a_video_and_says_what_more_is_needed(recorder, tmp_path):
    write_video(video := tmp_path / "take.mp4", [np.zeros_like(FRAMES[0])] * 6 + FRAMES, 10)
    first = record("horns", "--video", video, "--count", 3)
    assert (
        "passed over 2" in first.stderr and "at least 5 more" in first.stderr and "Next" not in first.stderr
    )
    second = record("horns", "--video", video, "--mirrored")
    assert "Kept 10 stills" in second.stderr and "20 stills work better" in second.stderr
    recordings = recorder.task("pose").recordings
    assert [str(recorder.file("pose", one.id)) for one in recordings] == (
        first.stdout + second.stdout
    ).split()
    assert [one.mirrored for one in recordings] == [False] * 3 + [True] * 10


def test_record_cuts_a_video_into_clips_at_its_own_pace(recorder, tmp_path):
    write_video(video := tmp_path / "take.mp4", FRAMES * 5, 30)
    files = record("wave", "--task", "motion", "--video", video, "--seconds", 1.5).stdout.split()
    assert [read_media(recorder.workspace.root / file).seconds for file in files] == pytest.approx(
        [1.45] * 3, abs=0.05
    )


def test_record_takes_a_video_as_one_clip_by_default(recorder, tmp_path):
    write_video(video := tmp_path / "take.mp4", FRAMES * 2, 15)
    [file] = record("wave", "--task", "motion", "--video", video).stdout.split()
    assert len(list(read_media(recorder.workspace.root / file))) == 60


def test_record_names_a_file_that_is_no_video(recorder):
    result = record("horns", "--video", recorder.workspace.params)
    assert result.exit_code == 2 and "not a picture or video" in result.stderr


def test_a_countdown_passes_over_frames_and_leaves_the_feed_open():
    feed = ((np.full((16, 16, 3), index, np.uint8), index / 10) for index in range(100))
    for first in (11, 43):
        takes.skip(feed, 1)
        assert next(next(takes.clips(feed, 2)).at([0]))[0, 0, 0] == first


def test_a_failed_run_gives_its_cause_and_a_stopped_one_ends(recorder):
    def started(*command):
        retraining = Retraining(
            recorder.workspace.root, (sys.executable, "-m", "gesture_models", *command), []
        )
        retraining.start([])
        return retraining

    rendering = started("stage", "render", "motions")
    rendering.stop()
    assert rendering.progress().state == "stopped"
    recorder.workspace.gates.write_text("default: {min_recall: 70}")
    failing = started("stage", "stamp")
    wait_until(lambda: not failing.is_running, 120, "the failure")
    assert failing.progress().state == "failed" and "default.min_recall" in failing.progress().message
