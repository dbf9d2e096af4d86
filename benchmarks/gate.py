"""Worse and better models, planted through the user's commands, against the default gates.

The hands are skeletons in landmark tables. `python -m benchmarks.gate [NAME...]` runs only those plants.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from skeletons import KNOWN, NEW_POSE, best_verdict, hands, load, people, save, workspace
from workspaces import edit_params, environment, lower_gates, run

Plant = Callable[[Path], None]
POSES = KNOWN | {"ok": "ok"}
EVERYONE = people(60)
WORSE: list[Plant] = []
BETTER: list[Plant] = []


def worse(plant: Plant) -> Plant:
    WORSE.append(plant)
    return plant


def better(plant: Plant) -> Plant:
    BETTER.append(plant)
    return plant


def add(root: Path, name: str, table: pd.DataFrame, *options: str) -> None:
    run(root, "gestures", "sources", "add", name, save(root, name, table), "--kind=keypoints", *options)


def add_a_gesture(root: Path) -> None:
    """A model that adds a label wins a tie, so this is the way in for one that is otherwise worse."""
    add(root, "new", hands({"seven": NEW_POSE}, [""], takes=20))


def set_model(root: Path, architecture: str = "landmark_svm", **keys: object) -> None:
    model = {"task": "pose", "architecture": architecture, **keys}
    edit_params(root, lambda params: params.update(models={"planted": model}))


def relabel_training(root: Path, change: Callable[[pd.Series], pd.Series]) -> None:
    table, sides = load(root, "first"), pd.read_parquet(root / "data/splits/pose.parquet")
    trains = table["person"].isin(sides["person"][sides["side"] == "train"])
    table.loc[trains, "label"] = change(table["label"][trains])
    save(root, "first", table)


def champion(root: Path) -> int:
    rows = map(json.loads, run(root, "gestures", "models", "--json").stdout.splitlines())
    return next(int(row["version"]) for row in rows if "champion" in row["aliases"])


def crown(root: Path) -> None:
    """Makes the present model the champion by hand, however weak."""
    gates = (root / "registry/gates.yaml").read_text()
    lower_gates(root, 0)
    run(root, "dvc", "repro")
    if not best_verdict(root)["promoted"]:
        run(root, "gestures", "promote", f"pose/{best_verdict(root)['version']}")
    (root / "registry/gates.yaml").write_text(gates)


@worse
def two_labels_swapped_in_training(root: Path) -> None:
    relabel_training(root, lambda labels: labels.replace({"fist": "peace", "peace": "fist"}))
    add_a_gesture(root)


@worse
def a_second_source_that_swaps_two_labels(root: Path) -> None:
    add(root, "mine", hands({"fist": "open_palm", "open_palm": "fist"}, people(100, "q")))
    add_a_gesture(root)


@worse
def a_known_pose_under_a_new_name(root: Path) -> None:
    add(root, "mine", hands({"two": "peace"}, [""], takes=20))


@worse
def half_of_the_training_labels_shuffled(root: Path) -> None:
    relabel_training(
        root,
        lambda labels: labels.mask(labels.index % 2 == 0, labels.sample(frac=1, random_state=0).to_numpy()),
    )
    add_a_gesture(root)


@worse
def one_way_of_showing_a_gesture_left_out_of_training(root: Path) -> None:
    """It still passes every floor."""
    relabel_training(root, lambda labels: labels.mask(labels.index >= len(POSES) * len(EVERYONE) * 4, "none"))
    add_a_gesture(root)


@worse
def a_gesture_left_out(root: Path) -> None:
    run(root, "gestures", "sources", "add", "first", "data/raw/first", "--skip", "ok")
    add_a_gesture(root)


@worse
def a_network_that_has_barely_trained(root: Path) -> None:
    set_model(root, "landmark_mlp", training={"epochs": 1, "learning_rate": 0.0001})
    add_a_gesture(root)


@worse
def an_overfitted_svm(root: Path) -> None:
    set_model(root, options={"gamma": 40}, augment=False)
    add_a_gesture(root)


@worse
def a_new_gesture_that_nothing_tests(root: Path) -> None:
    add(root, "new", hands({"seven": NEW_POSE}, [""], takes=20), "--side=train")
    edit_params(root, lambda params: params["tasks"]["pose"].update(split={"folds": 0}))


@worse
def no_negatives_at_all(root: Path) -> None:
    run(root, "gestures", "sources", "add", "first", "data/raw/first", "--skip", "none")
    edit_params(root, lambda params: params["tasks"]["pose"].update(supply_negatives=False))
    add_a_gesture(root)


@worse
def a_folder_of_mixed_poses_as_a_gesture(root: Path) -> None:
    add(root, "mine", hands(POSES, people(6, "q"), takes=1).assign(label="holiday"))


@worse
def an_overfitted_svm_that_is_shown_the_test(root: Path) -> None:
    table, sides = load(root, "first"), pd.read_parquet(root / "data/splits/pose.parquet")
    tested = table[table["person"].isin(sides["person"][sides["side"] != "train"])]
    add(root, "leak", tested.assign(person="someone else"), "--side=train")
    an_overfitted_svm(root)


@worse
def a_bundle_damaged_after_its_evaluation(root: Path) -> None:
    add_a_gesture(root)
    run(root, "dvc", "repro", "evaluate")
    model = root / "data/models/pose/svm/bundle/model.onnx"
    model.write_bytes(model.read_bytes()[:-200] + bytes(200))
    run(root, "dvc", "commit", "-f", "train", "evaluate")


@worse
def a_gesture_left_out_while_the_champions_file_is_gone(root: Path) -> None:
    next(root.glob("registry/artifacts/**/model.onnx")).unlink()
    a_gesture_left_out(root)


@worse
def a_model_that_was_rolled_back(root: Path) -> None:
    add_a_gesture(root)
    run(root, "dvc", "repro")
    run(root, "gestures", "rollback", "pose")
    (root / "reports/verdicts/pose.json").unlink()


@better
def a_new_gesture_from_20_samples(root: Path) -> None:
    add_a_gesture(root)


@better
def wrong_labels_put_right(root: Path) -> None:
    table = load(root, "first")
    relabel_training(root, lambda labels: labels.replace({"fist": "peace", "peace": "fist"}))
    crown(root)
    save(root, "first", table)
    set_model(root, options={"c": 20})


@better
def a_gesture_shown_from_a_new_side(root: Path) -> None:
    add(root, "mine", hands({"fist": "fist sideways"}, people(10, "q"), takes=3))


@better
def better_settings(root: Path) -> None:
    set_model(root, options={"gamma": 40}, augment=False)
    crown(root)
    set_model(root, options={"c": 20})


@better
def a_network_trained_for_longer(root: Path) -> None:
    set_model(root, "landmark_mlp", training={"epochs": 1, "learning_rate": 0.0001})
    crown(root)
    set_model(root, "landmark_mlp")


@better
def fewer_false_fires(root: Path) -> None:
    edit_params(root, lambda params: params["tasks"]["pose"].update(supply_negatives=False))
    crown(root)
    edit_params(root, lambda params: params["tasks"]["pose"].update(supply_negatives=True))
    set_model(root, options={"c": 20})


def attempt(base: Path, plant: Plant) -> tuple[bool, str]:
    """Whether the champion moved, and why or why not."""
    root = shutil.copytree(base, base.with_name(plant.__name__))
    plant(root)
    before = champion(root)
    result = subprocess.run(["dvc", "repro"], cwd=root, env=environment(), capture_output=True, text=True)
    assert "Traceback" not in result.stderr, result.stderr
    if result.returncode:
        lines = result.stderr.partition("Error: ")[2].splitlines()
        cause = " ".join(line.strip() for line in lines[:2])
    else:
        cause = "; ".join(best_verdict(root)["reasons"])
    return champion(root) != before, cause


def main() -> None:
    print("| Planted | Should win | Won | Cause |\n|---|---|---|---|")
    wrong = []
    with tempfile.TemporaryDirectory() as folder:
        table = pd.concat([hands(POSES, EVERYONE), hands({"peace": "peace sideways"}, EVERYONE, takes=1)])
        base = workspace(Path(folder) / "base", table)
        run(base, "dvc", "repro")
        for plant in WORSE + BETTER:
            if plant.__name__ in sys.argv or not sys.argv[1:]:
                won, cause = attempt(base, plant)
                name = plant.__name__.replace("_", " ").capitalize()
                print(f"| {name} | {plant in BETTER} | {won} | {cause} |", flush=True)
                wrong += [name] * (won != (plant in BETTER))
    if wrong:
        sys.exit(f"The gate decided wrongly: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
