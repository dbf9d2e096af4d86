import cv2
import numpy as np
import pytest

from gesture_models.synthetic.hand.skeleton import Proportions, hand_joints, orientation
from gesture_models.synthetic.motion.acting import Act
from gesture_models.synthetic.motion.commands import COMMANDS
from gesture_models.synthetic.motion.distractions import DISTRACTIONS
from gesture_models.synthetic.render.motions import MOTION_LABELS, render_motion, render_motions


def performed(script, seed, entry_and_exit=False):
    """Steps x 21 x (x, y, z) in palms, with y up."""
    rng = np.random.default_rng(seed)
    act, proportions = Act((3.5, 2), rng), Proportions.random(rng)
    script(act)
    if entry_and_exit:
        act.add_entry_and_exit()
    stances = [act.at(time) for time in np.linspace(0, act.times[-1], 15)]
    return np.array(
        [
            (hand_joints(proportions, s.shape) - (0, act.pivot, 0)) @ orientation(*s.angles).T + s.place
            for s in stances
        ]
    )


def test_every_label_gets_playable_clips(tmp_path):
    render_motions(tmp_path, people=1, takes=1, seed=0)
    clips = list(tmp_path.glob("rendered_01/*/*.mp4"))
    assert {clip.parent.name for clip in clips} == set(MOTION_LABELS)
    assert len({clip.read_bytes() for clip in clips}) == len(clips)
    for clip in clips:
        video = cv2.VideoCapture(str(clip))
        assert video.read()[0]
        assert 0.9 < video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) < 6


@pytest.mark.parametrize(
    ("label", "direction"),
    [("swipe_left", (1, 0)), ("swipe_right", (-1, 0)), ("swipe_up", (0, 1)), ("swipe_down", (0, -1))],
)
def test_every_style_of_swipe_takes_the_index_finger_its_way(label, direction):
    for script in COMMANDS[label]:
        for seed in range(20):
            travel = performed(script, seed)[:, 8, :2] @ direction
            assert (travel - np.minimum.accumulate(travel)).max() > 0.5


@pytest.mark.parametrize(("label", "sign"), [("thumbs_up", 1), ("thumbs_down", -1)])
def test_the_thumb_points_its_way_from_any_viewpoint(label, sign):
    for seed in range(30):
        hand = performed(COMMANDS[label][0], seed)[-1]
        x, y, _ = hand[4] - hand[2]
        assert sign * y > abs(x)


def test_every_distraction_can_be_performed():
    for script in DISTRACTIONS:
        for seed in range(5):
            assert np.isfinite(performed(script, seed, entry_and_exit=True)).all()


def test_the_seed_decides_the_clip():
    np.testing.assert_array_equal(render_motion("stop", seed=1)[0], render_motion("stop", seed=1)[0])
