"""Two-handed signs, with each day held out in turn: `python -m benchmarks.signs WORKSPACE`.

It takes the workspace of `make real`.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.manifest import usable
from gesture_models.dataset.splits.folds import folds
from gesture_models.evaluation.scoring import score
from gesture_models.paths import Workspace
from gesture_models.runtime.model import Model
from gesture_models.training.recipe import Recipe
from gesture_models.training.train import Shortcuts, TaskData, train
from gesture_models.workspace.project import Project

VALIDATION_STRIDE = 7


def learning_from_three(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Every seventh photo of those days validates."""
    for day in sorted(set(rows["recording"]) - {""}):
        is_val = rows.groupby(["recording", "label"]).cumcount() % VALIDATION_STRIDE == VALIDATION_STRIDE - 1
        sides = is_val.map({True: "val", False: "train"})
        yield rows.assign(side=sides.mask(rows["recording"] == day, "test"))


def learning_from_two(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A whole day validates, as in `gestures cross-validate`."""
    return (sides for _, sides in folds(rows.assign(person=rows["recording"]), None))


def held_out(recipe: Recipe, data: TaskData) -> pd.DataFrame:
    test = data.rows[data.rows["side"] == "test"]
    with tempfile.TemporaryDirectory() as folder:
        model = Model(train(recipe.architecture, recipe, data, Path(folder), Shortcuts()))
        answers, alone = score(model, test, data.cache), []
    for item in items_of(test, data.cache.roots):
        footage = data.cache.footage(item)
        footage.look_closely(footage.hands)
        footage.hands = footage.hands[:1]
        alone.append(model.classifier.best(model.classifier.answers(footage)).label)
    touches = ~test["label"].isin(model.bundle.spec.need_both)
    return test.assign(
        right=answers["predicted"] == test["label"], right_alone=(test["label"] == alone).where(touches)
    )


def main(workspace: Path) -> None:
    project = Project.of(Workspace.at(workspace))
    data = project.task_data("signs")
    rows = usable(data.rows)
    pair = next(one for one in project.params.models_of("signs").values() if one.spec.kind.pairs)
    one_hand = Recipe.model_validate(pair.model_dump() | {"architecture": "hand_fusion"})
    days = sorted(set(rows["recording"]) - {""})
    lines = [f"| Model | Days learned from | {' | '.join(days)} | All | With a hand lost |"]
    lines.append("|---" + "|--:" * (len(days) + 3) + "|")
    for recipe in (pair, one_hand):
        for count, sides in ((3, learning_from_three), (2, learning_from_two)):
            answers = pd.concat(held_out(recipe, replace(data, rows=one)) for one in sides(rows))
            shares = [*answers.groupby("recording")["right"].mean(), answers["right"].mean()]
            cells = " | ".join(f"{share:.1%}" for share in (*shares, answers["right_alone"].mean()))
            lines.append(f"| `{recipe.architecture}` | {count} | {cells} |")
    print("", *lines, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
