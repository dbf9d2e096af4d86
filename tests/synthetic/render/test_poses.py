import numpy as np
from sklearn.linear_model import LogisticRegression

from gesture_models.features.landmarks import pose_features
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.settings import TrackerSpec
from gesture_models.synthetic.render.poses import POSE_LABELS, render_pose, render_poses


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_more_people_leave_the_first_ones_files_unchanged(tmp_path):
    render_poses(tmp_path / "one", people=1, takes=1, seed=0)
    render_poses(tmp_path / "two", people=2, takes=1, seed=0)
    one, two = contents(tmp_path / "one"), contents(tmp_path / "two")

    assert {f"rendered_01/{label}/1.jpg" for label in POSE_LABELS} <= one.keys()
    assert one.items() < two.items()
    assert len(set(two.values())) == 2 * len(one)


def test_the_seed_decides_the_picture():
    np.testing.assert_array_equal(render_pose("fist", seed=1), render_pose("fist", seed=1))
    assert not np.array_equal(render_pose("fist", seed=1), render_pose("fist", seed=2))


def test_tracked_renders_teach_poses_that_hold_for_other_people():
    tracker = HandFinder.of(hand_networks(), TrackerSpec())
    labels = ["fist", "open_palm", "point_up", "thumbs_up", "thumbs_down", "peace"]

    def examples(seeds):
        found = [(tracker.find(render_pose(label, seed)), label) for label in labels for seed in seeds]
        landmarks, truth = zip(*[(hands[0].landmarks, label) for hands, label in found if hands], strict=True)
        assert len(truth) >= 0.9 * len(found)
        return pose_features(np.array(landmarks)), truth

    assert LogisticRegression(max_iter=500).fit(*examples(range(6))).score(*examples(range(6, 10))) >= 0.85
