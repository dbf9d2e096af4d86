from pathlib import Path

import pytest
import trees
from click.testing import CliRunner
from landmark_tables import saved, stills
from workspaces import edit_params

from gesture_models.cli.main import main
from gesture_models.errors import GestureError
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import init_workspace

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def root(tmp_path, monkeypatch):
    init_workspace(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


@pytest.mark.parametrize("file", [REPOSITORY / "params.yaml", *REPOSITORY.glob("examples/*/params.yaml")])
def test_the_shipped_params_are_valid(file):
    assert load_params(file).models


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("models.deep_cnn.training.epochs", "many", "valid integer.*got 'many'"),
        ("models.deep_cnn.training.epoch", 3, "unknown key"),
        ("models.deep_cnn.input.size", 2, "greater than or equal to 8"),
        ("models.deep_cnn.options", {"filter": 1}, "unknown key"),
        ("models.deep_cnn.architecture", "resnet", "the choices are cnn_gru"),
        ("models.landmark_svm.architecture", "conv3d", "cannot read stills"),
        ("models.deep_cnn.task", "poses", "not one of pose, motion"),
        ("sources.starter_poses.pattern", "{who}/{label}", "unknown field 'who'"),
        ("sources.starter_poses.labels", {"a": "fits"}, "'fits' is not in tasks.pose.labels"),
        ("sources.a;rm", {"kind": "folder", "path": ".", "task": "pose"}, "must start with a letter"),
        ("tasks.pose.labels", ["ok", "OK"], "the same label"),
        ("schedule.cron", "nightly", "not a cron expression"),
    ],
)
def test_an_error_names_its_key(root, key, value, cause):
    def change(block):
        *parents, last = key.split(".")
        for parent in parents:
            block = block[parent]
        block[last] = value

    edit_params(root, change)
    with pytest.raises(GestureError, match=f"params.yaml: {key}.*{cause}"):
        load_params(root / "params.yaml")


def test_init_overwrites_nothing(root):
    (root / "params.yaml").write_text("mine")
    result = CliRunner().invoke(main, ["init", "."])
    assert result.exit_code == 2 and (root / "params.yaml").read_text() == "mine"


def add(*arguments):
    return CliRunner().invoke(main, ["sources", "add", *map(str, arguments), "--no-track-hands"])


def test_adding_a_source_shows_it_and_keeps_every_comment(root):
    trees.folder_of_stills(root / "data/raw/mine")
    trees.picture(root / "data/raw/mine/bo/[red]wave/1.jpg")
    before = (root / "params.yaml").read_text()
    result = add("mine", "data/raw/mine", "--map", "ok=rock")

    assert "5 samples, 2 named people" in result.stdout and "Ingest will take about" in result.stdout
    assert "[red]wave (unmapped, so added to the task)" in result.stdout
    params = load_params(root / "params.yaml")
    source = params.sources["mine"]
    assert (source.path, source.pattern, source.labels) == (
        "data/raw/mine",
        "{person}/{label}/**",
        {"ok": "rock"},
    )
    assert "[red]wave" in params.tasks["pose"].labels
    after = (root / "params.yaml").read_text().splitlines()
    assert [line for line in before.splitlines() if line not in after and "labels: [call" not in line] == []


def test_a_source_can_bring_its_own_task(root, tmp_path):
    trees.jester(tmp_path / "jester")
    assert add("jester", tmp_path / "jester", "--kind", "jester", "--task", "all27").exit_code == 0
    params = load_params(root / "params.yaml")
    assert params.tasks["all27"].labels == ["none", "Swiping Left", "Drumming Fingers", "Thumb Up"]
    assert list(params.models_of("all27")) == ["all27_motion_net"]


def test_a_table_whose_points_make_no_hand_is_not_added(root):
    trees.keypoints(root / "hands/table.csv", ["a", "b"], ["p1", "p2", "p3"])
    result = CliRunner().invoke(main, ["sources", "add", "few", "hands", "--kind=keypoints"])
    assert result.exit_code and "make no hand" in result.stderr and "nothing was added" in result.stderr


def test_a_small_new_task_gets_the_default_recipe_with_epochs_long_enough_to_learn(root):
    saved(root / "hands", stills(takes=12))
    result = CliRunner().invoke(main, ["sources", "add", "few", "hands", "--kind=keypoints", "--task=few"])
    assert result.exit_code == 0, result.output
    params = load_params(root / "params.yaml")
    assert set(params.models_of("few")) == {"few_hand_fusion", "few_landmark_svm"}
    recipe = params.models["few_hand_fusion"]
    assert recipe.training == params.models["hand_fusion"].training and recipe.samples_per_epoch > 1000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["starter_poses"], "already exists"),
        (["mine", "--skip", "fits"], "has no label 'fits'"),
        (["$(x)"], "must start"),
    ],
)
def test_a_refused_source_leaves_params_alone(root, arguments, cause):
    trees.folder_of_stills(root / "mine")
    before = (root / "params.yaml").read_text()
    result = add(arguments[0], "mine", *arguments[1:])
    assert cause in result.stderr and (root / "params.yaml").read_text() == before


@pytest.mark.parametrize(
    ("folder", "count", "options", "advice"),
    [
        ("Thumb Up", 8, [], "is nearly “thumbs_up”. Give --map 'Thumb Up=thumbs_up'"),
        ("two", 8, ["--map", "two=paece"], "“paece” is nearly “peace”. Give --map two=peace"),
        ("New folder (2)", 8, [], "is not named like a gesture. Give --skip 'New folder (2)'"),
        ("holiday", 2, [], "has 2 samples, and training needs 7"),
    ],
)
def test_a_slip_becomes_no_gesture_unless_it_is_meant(root, folder, count, options, advice):
    trees.frames(root / "mine/fist", [f"{number}.jpg" for number in range(8)])
    trees.frames(root / "mine" / folder, [f"{number}.jpg" for number in range(count)])
    before = (root / "params.yaml").read_text()
    assert advice in add("mine", "mine", *options).stderr and (root / "params.yaml").read_text() == before
    label = options[1].partition("=")[2] if options else folder
    assert add("mine", "mine", *options, "--new", label).exit_code == 0
    assert label in load_params(root / "params.yaml").tasks["pose"].labels


def test_a_folder_without_hands_becomes_no_gesture(root):
    trees.frames(root / "mine/garden", [f"{number}.jpg" for number in range(8)])
    assert "shows a hand in 0%" in CliRunner().invoke(main, ["sources", "add", "mine", "mine"]).stderr


def test_labels_that_differ_on_purpose_are_no_slips(root):
    for label in ("three3", "letter_a", "letter_b", "zoom_in", "zoom_out", "no", "go"):
        trees.frames(root / "mine" / label, [f"{number}.jpg" for number in range(8)])
    assert add("mine", "mine").exit_code == 0


def test_stored_params_may_still_ask_for_a_supplement(root):
    edit_params(root, lambda params: params["sources"]["starter_poses"].update(supplement=True))
    assert load_params(root / "params.yaml").sources["starter_poses"].task == "pose"
