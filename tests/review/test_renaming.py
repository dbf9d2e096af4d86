import json
import re

import numpy as np
import pytest
from skeletons import KNOWN, add_source, hands, people, run_stages
from workspaces import edit_params

from gesture_models import Recognizer
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.errors import GestureError
from gesture_models.labels import mirror_map
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import register
from gesture_models.recording.recorder import Recorder
from gesture_models.registry.gate.floors import load_gates
from gesture_models.review.renaming import drop_label, rename_label
from gesture_models.sources.kinds import KINDS
from gesture_models.vision.decoding import from_arrays
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import lay_out_workspace

ODDLY_WRITTEN = """\
tasks:
  pose:
    input: stills
    labels: &shared
      - fist  # closed
      # the usual one
      - peace
      # a number
      - 3
      - stop
    commands:
      # media
      peace: play  # of the list
      # the last
      stop: pause
    # how they fire
    events: {repeat: {peace: 0.5}, release: [peace, stop], wake: fist}
    distinct: [[peace, 3]]
  other: {input: stills, labels: *shared}

# our data
sources:
  public: &public
    kind: hagrid
    path: a
    task: pose
    cap: {peace: 5}
  flat: {kind: folder, path: b, task: pose, label: stop}
  # for the other task
  second:
    <<: *public
    task: other

models:
  rules: {task: pose, architecture: finger_rules}
  svm: {task: other, architecture: landmark_svm}
starter: {}
tracker: {}
# the end
"""


@pytest.fixture
def default(tmp_path):
    lay_out_workspace(tmp_path)
    return Workspace.at(tmp_path)


@pytest.fixture
def odd(default):
    default.params.write_text(ODDLY_WRITTEN)
    return default


def comments(file):
    return re.findall(r"#.*", file.read_text())


def meaning(workspace, source, found):
    params = Project.of(workspace).params
    source = params.sources[source]
    return map_labels([found], params.tasks[source.task].labels, source.labels, KINDS[source.kind])[found]


def gate(workspace, task="pose"):
    return load_gates(workspace.gates, Project.of(workspace).params.tasks)[task]


def champion():
    return Recognizer.load("pose").model.bundle.spec


def test_the_next_run_promotes_the_new_labels_and_a_rollback_keeps_its_command(root, gestures):
    add_source(root, "palms", hands({"open_palm": "open_palm"}, people(3, "q")))
    gestures(
        "review",
        "pose",
        "--relabel",
        "first/hands.csv#2",
        "peace",
        "--relabel",
        "first/hands.csv#3",
        "open_palm",
    )
    gestures("labels", "rename", "pose", "Peace", "victory")
    assert "palms shows nothing else" in gestures("labels", "drop", "pose", "open_palm").stderr
    decided = [json.loads(line) for line in (root / "decisions/pose.jsonl").read_text().splitlines()]
    assert {(one["action"], one.get("label")) for one in decided} == {
        ("relabel", "victory"),
        ("exclude", None),
    }

    verdict = run_stages(root)
    assert verdict["promoted"] and "drops open_palm, renames peace to victory" in verdict["reasons"][0]
    assert verdict["contest"]["overall"]["champion"] > 0.85, "it was asked under the new name"
    assert set(champion().labels) == {"fist", "victory", "none"}
    assert champion().commands == {"fist": "pause", "victory": "play"}

    gestures("rollback", "pose")
    register.run(Project.of(Workspace.at(root)), "pose")
    assert set(champion().labels) == set(KNOWN) and champion().commands["peace"] == "play"


def test_everything_that_names_a_label_follows_and_every_comment_stays(odd):
    before, other = (comments(odd.params), comments(odd.gates)), Project.of(odd).params
    rename_label(odd, "pose", "peace", "no: 1")
    rename_label(odd, "pose", "3", "4")
    params = Project.of(odd).params
    task = params.tasks["pose"]
    assert task.labels == ["fist", "no: 1", "4", "stop", "none"] and task.distinct == [("no: 1", "4")]
    assert list(task.commands.items()) == [("no: 1", "play"), ("stop", "pause")]
    assert (task.events.repeat, task.events.release) == ({"no: 1": 0.5}, ["no: 1", "stop"])
    assert params.sources["public"].cap == {"no: 1": 5} and meaning(odd, "public", "peace") == "no: 1"
    assert params.models["rules"].options == {"labels": {"peace": "no: 1"}}
    assert (
        params.tasks["other"] == other.tasks["other"] and params.sources["second"] == other.sources["second"]
    )
    assert set(comments(odd.params)) == set(before[0]) and comments(odd.gates) == before[1]
    assert re.search(r"# our data\nsources:.*# for the other task\n  second:", odd.params.read_text(), re.S)


def test_a_dropped_label_takes_no_other_comment_with_it(odd):
    notes = drop_label(odd, "pose", "stop")
    assert notes == ["No label of pose gives the command pause any more."]
    assert meaning(odd, "public", "stop") is None and gate(odd).allow_dropping == ["stop"]
    assert Project.of(odd).params.tasks["pose"].events.release == ["peace"]
    assert re.search(r"# how they fire\n    events:", odd.params.read_text())


def test_a_rename_in_the_default_params_changes_only_its_own_lines(default):
    before, gates = default.params.read_text().splitlines(), default.gates.read_text()
    assert "names none" in rename_label(default, "motion", "swipe_left", "back")[0]
    rename_label(default, "motion", "stop", "halt")
    lost = [line for line in before if line not in default.params.read_text().splitlines()]
    assert len(lost) == 3 and all("swipe_left" in line or "stop" in line for line in lost)
    assert set(gates.splitlines()) < set(default.gates.read_text().splitlines())
    task = Project.of(default).params.tasks["motion"]
    mirrored = mirror_map(task.labels, task.mirror_pairs, clips=True)
    assert (mirrored["swipe_right"], mirrored["halt"], mirrored["none"]) == ("back", "halt", "none")


def test_the_gate_follows_a_label_through_several_names(default):
    rename_label(default, "pose", "peace", "two")
    rename_label(default, "pose", "two", "victory")
    assert gate(default).renamed == {"peace": "victory", "two": "victory"}
    rename_label(default, "pose", "victory", "peace")
    assert gate(default).renamed == {"two": "peace", "victory": "peace"}
    assert "peace" not in Project.of(default).params.sources["starter_poses"].labels
    drop_label(default, "pose", "peace")
    assert not gate(default).renamed and set(gate(default).allow_dropping) == {"peace", "two", "victory"}
    assert not gate(default, "motion").allow_dropping


def test_a_public_sets_own_word_keeps_its_meaning_when_a_label_takes_it(default):
    edit_params(
        default.root, lambda params: params["sources"]["starter_poses"].update(kind="hagrid", pattern=None)
    )
    rename_label(default, "pose", "stop", "palm")
    assert [meaning(default, "starter_poses", one) for one in ("stop", "palm")] == ["palm", "open_palm"]


def test_a_merged_label_gives_way_and_none_gets_no_command(default):
    rename_label(default, "pose", "thumbs_up", "stop", merge=True)
    rename_label(default, "pose", "thumbs_down", "None", merge=True)
    assert Project.of(default).params.tasks["pose"].commands == {"stop": "pause"}
    assert [meaning(default, "starter_poses", one) for one in ("thumbs_up", "thumbs_down")] == [
        "stop",
        "none",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda workspace: rename_label(workspace, "pose", "peace", "Stop"), "add --merge"),
        (lambda workspace: rename_label(workspace, "pose", "peace", "new", merge=True), "no label 'new'"),
        (lambda workspace: rename_label(workspace, "pose", "peace", " "), "is empty"),
        (lambda workspace: rename_label(workspace, "pose", "none", "idle"), "cannot be renamed"),
        (lambda workspace: drop_label(workspace, "pose", "fist"), "is the wake gesture"),
        (lambda workspace: drop_label(workspace, "poses", "fist"), "tasks has no 'poses'"),
    ],
)
def test_a_refused_change_writes_nothing(odd, change, cause):
    gates = odd.gates.read_text()
    with pytest.raises(GestureError, match=cause):
        change(odd)
    assert (odd.params.read_text(), odd.gates.read_text()) == (ODDLY_WRITTEN, gates)


def test_recordings_count_under_the_new_name_and_the_old_one_can_be_used_again(odd):
    edit_params(odd.root, lambda params: params["models"]["rules"].update(architecture="leap_cnn"))
    recorder, picture = Recorder(odd), from_arrays(np.zeros((32, 32, 3), np.uint8))

    def record(label):
        return recorder.add("pose", label, "ann", picture, mirrored=False)

    def counted():
        return [one.label for one in recorder.task("pose").recordings]

    first = record("peace")
    rename_label(odd, "pose", "peace", "victory")
    recorder.remove("pose", first.id)
    assert "recorded_pose" not in Project.of(odd).params.sources
    assert recorder.restore("pose", first.id).label == record("peace").label == "victory"
    assert counted() == ["victory"] * 2 and "peace" not in recorder.task("pose").labels

    record("3")
    drop_label(odd, "pose", "3")
    record("3")
    assert counted() == ["victory", "victory", "3"]
    assert [meaning(odd, "recorded_pose", one) for one in ("peace", "3", "3 2")] == ["victory", None, "3"]
