import pandas as pd
import pytest
import trees

from gesture_models.dataset.loading.stored import StoredRows
from gesture_models.dataset.manifest import SUPPLIED, UNLIKE_ANY
from gesture_models.dataset.negatives.supplied import with_supplied
from gesture_models.dataset.validation.resemblance import resemblances
from gesture_models.dataset.validation.twins import twins
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.settings import TrackerSpec
from gesture_models.synthetic.catalogue import motion_skeletons
from gesture_models.synthetic.render.poses import render_pose


def judged(shown, cache):
    """`shown` gives the stored landmarks of each (source, label)."""
    rows = pd.DataFrame(
        {"source": source, "label": label, "source_label": label, "landmarks": one, "digest": one.hex()}
        for (source, label), stored in shown.items()
        for one in stored
    ).assign(form="landmarks", hand_found=True, synthetic=False, problem="", path="", files="", box=None)
    rows = rows.assign(fps=0.0, mirrored=False)
    return rows.assign(resembles=resemblances(rows, cache))


def test_tracked_hands_are_named_and_scattered_points_are_not(tmp_path):
    tracker, poses = HandFinder.of(hand_networks(), TrackerSpec()), ["thumbs_down", "peace", "ok"]
    shown = {("a", pose): [tracker.find(render_pose(pose, 3))[0].landmarks.tobytes()] for pose in poses}
    shown["a", "noise"] = [trees.hand("noise", 0).astype("f4").tobytes()]
    assert judged(shown, trees.cache_beside(tmp_path))["resembles"].tolist() == [*poses, UNLIKE_ANY]


@pytest.fixture(scope="module")
def motions(tmp_path_factory):
    names = {("public", "swipe_left"): "swipe_left", ("own", "next"): "swipe_left", ("own", "hello"): "wave"}
    shown = {
        key: [
            track.packed().tobytes()
            for track in motion_skeletons(name, 40 if key[0] == "own" else 90, key[1])
        ]
        for key, name in names.items()
    }
    cache = trees.cache_beside(tmp_path_factory.mktemp("motions"), clips=True)
    return judged(shown, cache), cache


def test_a_known_motion_under_a_new_name_is_a_twin(motions):
    assert [(one.suspect.label, one.known.label) for one in twins(motions[0], [])] == [("next", "swipe_left")]


def test_a_task_of_motions_is_supplied_with_all_but_its_own(motions):
    rows, cache = motions
    supplied = with_supplied(rows, clips=True).query("source == @SUPPLIED", local_dict={"SUPPLIED": SUPPLIED})
    names = set(supplied["source_label"])
    assert {"swipe_right", "push"} <= names and not {"swipe_left", "wave"} & names
    assert all(track.points.shape[1] == 21 for track in StoredRows(supplied, cache).tracks())
