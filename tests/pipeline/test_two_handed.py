"""A task of one-handed and two-handed poses, from `sources add` to events, under the default gates."""

import json
from contextlib import chdir
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML
from skeletons import run_stages
from two_hands import POSES, shown, side_by_side, skeleton, write_records
from workspaces import edit_params

from gesture_models import Recognizer
from gesture_models.cli.main import main
from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.blobs import NO_BLOBS
from gesture_models.hands.tracking.steps import Sighting, Step
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import summary
from gesture_models.runtime.events.listener import Listener
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.runtime.model import Model
from gesture_models.vision.decoding import from_arrays
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import init_workspace

TRIES = [f"try {number}" for number in range(20)]


@pytest.fixture(scope="module")
def root(tmp_path_factory, with_empty_registry):
    init_workspace(root := tmp_path_factory.mktemp("two_handed") / "work")
    with_empty_registry(root)
    write_records(root / "data/raw/mine")
    params = {
        "tasks": {"pose": {"input": "stills", "labels": ["none"], "split": {"folds": 0}}},
        "sources": {"mine": {"kind": "hagrid", "path": "data/raw/mine", "task": "pose", "aspect": 1}},
        "models": {"svm": {"task": "pose", "architecture": "landmark_svm"}},
        "starter": {},
        "tracker": {"max_hands": 4},
    }
    YAML().dump(params, root / "params.yaml")
    with chdir(root):
        added = CliRunner().invoke(main, ["sources", "add", "mine", "data/raw/mine"], catch_exceptions=False)
    assert "gains a hand_pair model" in added.output
    edit_params(root, lambda params: params["models"]["pose_hand_pair"].update(samples_per_epoch=1000))
    run_stages(root)
    return root


@pytest.fixture(scope="module")
def model(root):
    with chdir(root):
        return Recognizer.load("pose").model


def frame_of(model, hands):
    frame = Footage(partial(from_arrays, np.zeros((8, 8, 3), np.uint8)), model.finder)
    frame.hands = hands
    return frame


def share_answered(model, hands_of, *labels):
    answers = (model.classifier.answers(frame_of(model, hands_of(seed))) for seed in TRIES)
    return np.mean([[answer.label for answer in own] == list(labels) for own in answers])


def test_the_champion_reads_pairs_and_the_other_model_is_said_not_to(root, model, capsys):
    spec = model.bundle.spec
    assert (spec.two_handed, spec.need_both) == (["double_peace", "horns"], ["double_peace"])
    assert spec.architecture == "hand_pair"
    summary.run(Project.of(Workspace.at(root)))
    assert "“double_peace”, “horns”. Only one is read by svm" in " ".join(capsys.readouterr().out.split())
    assert "shown with both:** double_peace" in (root / "reports/pose/models/svm/model_card.md").read_text()


@pytest.mark.parametrize("label", POSES)
def test_each_pose_gets_one_answer_whichever_hand_comes_first(model, label):
    assert share_answered(model, partial(shown, label), label) >= 0.9
    assert share_answered(model, lambda seed: shown(label, seed)[::-1], label) >= 0.9


def test_hands_that_touch_are_known_when_one_is_lost(model):
    assert share_answered(model, lambda seed: shown("horns", seed)[1:], "horns") >= 0.9


@pytest.mark.parametrize(
    ("pose", "x", "y", "side", "label"),
    [
        ("fist", 3, 0, "left", "fist"),
        ("peace", 0, 3, "left", "peace"),
        ("peace", 3, 0, "right", "peace"),
        ("peace", 8, 0, "left", "peace"),
        ("hanging", 3, 1, "left", "none"),
    ],
    ids=["another pose", "another place", "two right hands", "out of reach", "idle"],
)
def test_hands_that_are_no_pair_keep_their_own_answers(model, pose, x, y, side, label):
    def hands(seed):
        return [skeleton("peace", seed=seed), skeleton(pose, x, y, side, f"{seed} other")]

    assert share_answered(model, hands, "peace", label) >= 0.9


def test_two_people_show_a_pair_each(model):
    def hands(seed):
        return [skeleton("peace", x, 0, side, f"{seed} {x}") for x, side in places]

    places = (0, "right"), (12, "left"), (3, "left"), (9, "right")
    assert share_answered(model, hands, "double_peace", "double_peace") >= 0.9


def test_a_pair_fires_once_and_is_let_go_once_while_its_hands_come_and_go(model):
    spec = model.bundle.spec.for_app({}, EventSettings(release=["horns"]))
    listener, firings = Listener(), []
    listener.use([Model(replace(model.bundle, spec=spec))])
    hands = dict(enumerate(shown("horns"), 1))
    in_sight = [ids for ids in ((1, 2), (2,), (1, 2), (1,), (2, 1), ()) for _ in range(20)]
    for at, ids in enumerate(in_sight):
        step = Step(at / 10, NO_BLOBS, False, {one: Sighting(one, hands[one], 0, 0) for one in ids})
        firings += [(at // 20, one) for one in listener.hear(step, frame_of(model, []))[0]]
    assert [(part, one.kind, one.shown.hand_id) for part, one in firings] == [
        (0, "start", 1),
        (5, "release", 1),
    ]


def test_a_picture_and_a_stream_name_both_hands(model):
    picture = side_by_side("peace", "peace")
    hands = json.loads(json.dumps(model.predict(picture).to_dict()))["hands"]
    assert [(hand["label"], hand["partner"]) for hand in hands] == [("double_peace", 1), ("double_peace", 0)]
    stream = Recognizer(model).stream()
    (event,) = [event for step in range(24) for event in stream.push(picture, step / 12).events]
    assert event.label == "double_peace"
    assert {event.hand.handedness, event.partner.handedness} == {"left", "right"}
