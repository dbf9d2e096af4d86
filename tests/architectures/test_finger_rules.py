import json
from dataclasses import asdict

import numpy as np
import pytest
from pydantic import ValidationError

from gesture_models import GestureError
from gesture_models.architectures.finger_poses import SHIPPED_POSES
from gesture_models.architectures.finger_rules import Options, solve
from gesture_models.features.fingers import finger_features
from gesture_models.hands.fingers import read_fingers

LABELS = [*SHIPPED_POSES, "mute", "none"]
FOLDED = None
KNUCKLES = [-0.3 - 0.95j, -0.08 - 1j, 0.13 - 0.95j, 0.33 - 0.87j]
THUMBS = {
    "in": [-0.2 - 0.2j, -0.35 - 0.45j, -0.25 - 0.7j, -0.05 - 0.85j],
    "beside": [-0.2 - 0.2j, -0.4 - 0.45j, -0.5 - 0.7j, -0.55 - 0.95j],
    "out": [-0.2 - 0.2j, -0.5 - 0.4j, -0.8 - 0.55j, -1.1 - 0.7j],
    "pinch": [-0.2 - 0.2j, -0.4 - 0.4j, -0.45 - 0.6j, -0.4 - 0.75j],
}


def hand(thumb, *leans, turn=0):
    """Flat landmarks with the thumb to image-left. Angles are degrees clockwise from up."""
    points = [0, *THUMBS[thumb]]
    for knuckle, lean in zip(KNUCKLES, leans, strict=True):
        along = -1j * np.exp(1j * np.radians(lean or 0))
        lengths = (0, 0.25, 0.05, -0.15) if lean is FOLDED else (0, 0.4, 0.65, 0.85)
        points += [knuckle + length * along for length in lengths]
    pixels = np.array(points) * np.exp(1j * np.radians(turn)) * 80 + (300 + 200j)
    return np.stack([pixels.real, pixels.imag], axis=1)


HANDS = {
    "thumbs_up": hand("out", FOLDED, FOLDED, FOLDED, FOLDED, turn=70),
    "thumbs_down": hand("out", FOLDED, FOLDED, FOLDED, FOLDED, turn=-110),
    "fist": hand("in", FOLDED, FOLDED, FOLDED, FOLDED),
    "call": hand("out", FOLDED, FOLDED, FOLDED, 20, turn=60),
    "point_up": hand("in", 0, FOLDED, FOLDED, FOLDED),
    "peace": hand("in", -15, 12, FOLDED, FOLDED),
    "two_up": hand("in", 0, 0, FOLDED, FOLDED),
    "three": hand("in", -15, 0, 15, FOLDED),
    "three2": hand("out", -15, 12, FOLDED, FOLDED),
    "four": hand("in", -15, -3, 8, 28),
    "open_palm": hand("out", -15, -3, 8, 28),
    "stop": hand("beside", 0, 0, 0, 0),
    "spock": hand("out", -15, -15, 18, 18),
    "ok": hand("pinch", FOLDED, 0, 12, 28),
    "rock": hand("in", -5, FOLDED, FOLDED, 10),
    "i_love_you": hand("out", -5, FOLDED, FOLDED, 10),
}


@pytest.fixture
def answer(scores_of):
    def run(landmarks, task=LABELS, **options):
        model = solve(np.empty((0, 0)), np.empty(0), task, Options(**options))
        (scores,) = scores_of(model, finger_features(landmarks[None]))
        assert scores.sum() == pytest.approx(1)
        return task[scores.argmax()]

    return run


@pytest.mark.parametrize("pose", SHIPPED_POSES)
def test_each_shipped_pose_with_either_hand_at_any_size(answer, pose):
    assert answer(HANDS[pose]) == pose
    assert answer(HANDS[pose] * (-0.1, 0.1)) == pose


def test_a_hanging_hand_is_none(answer):
    assert answer(hand("beside", 0, 0, 0, 0, turn=180)) == "none"


def test_thumbs_down_scores_nothing_on_thumbs_up(scores_of):
    model = solve(np.empty((0, 0)), np.empty(0), LABELS, Options())
    assert scores_of(model, finger_features(HANDS["thumbs_down"][None]))[0, LABELS.index("thumbs_up")] == 0


def test_a_perfectly_straight_vertical_finger():
    landmarks = HANDS["point_up"].copy()
    landmarks[5:9, 0] = landmarks[0, 0]
    index = read_fingers(landmarks)[1]
    assert (index.finger, index.curl, index.angle, index.direction) == ("index", "none", 180, "up")


def test_left_is_the_performers():
    towards_image_right = hand("in", 0, FOLDED, FOLDED, FOLDED, turn=90)
    assert read_fingers(towards_image_right)[1].direction == "left"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, np.nan])
def test_collapsed_landmarks_give_plain_finite_readings(value):
    json.dumps([asdict(reading) for reading in read_fingers(np.full((21, 2), value))], allow_nan=False)


def test_no_hands_give_no_rows():
    assert finger_features(np.empty((0, 21, 2))).shape == (0, 70)


def test_a_pose_outside_the_task_is_none_and_labels_match_by_plain_name(answer):
    labels = ["none", "Open Palm"]
    assert answer(HANDS["open_palm"], labels) == "Open Palm"
    assert answer(HANDS["spock"], labels) == "none"


def test_a_user_adds_replaces_and_removes_poses(answer):
    pointing = hand("in", 0, FOLDED, FOLDED, FOLDED, turn=90)
    rule = {
        "index": {"curl": "none", "direction": {"left": 0.8, "up_left": 0.5}},
        "middle": {"curl": ["full"]},
    }
    assert answer(pointing, ["point_left", "none"], poses={"point_left": rule}) == "point_left"
    assert answer(pointing, ["point_left", "none"], poses={"point_left": rule}, threshold=0.95) == "none"
    assert answer(HANDS["point_up"], poses={"point_up": rule}) == "none"
    assert answer(HANDS["fist"], poses={"fist": None}) == "none"


def test_several_poses_share_a_label(answer):
    for pose in ("three", "three2"):
        assert answer(HANDS[pose], ["3", "none"], labels={"three": 3, "three2": 3}) == "3"


def test_mistakes_in_rules_are_explained(answer):
    with pytest.raises(GestureError, match=r"'wave'.*Labels: thumbs_up"):
        answer(HANDS["fist"], poses={"wave": {"index": {"curl": "none"}}})
    with pytest.raises(GestureError, match="unknown pose 'fsit'"):
        answer(HANDS["fist"], labels={"fsit": "fist"})
    with pytest.raises(ValidationError, match="'none', 'half' or 'full'"):
        Options(poses={"wave": {"index": {"curl": "straight"}}})
    with pytest.raises(ValidationError, match="at least one finger"):
        Options(poses={"wave": {}})
