"""The pose champion's recipe, retrained without a source or a gesture.

`python -m benchmarks.generalising WORKSPACE [MODEL]`, on the workspace of `make real`.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gesture_models import Recognizer
from gesture_models.dataset.manifest import usable
from gesture_models.evaluation.scoring import score
from gesture_models.labels import NONE
from gesture_models.paths import Workspace
from gesture_models.runtime.model import Model
from gesture_models.training.train import Shortcuts, train
from gesture_models.workspace.project import Project

LEFT_OUT_SOURCES = {"senz3d": [f"G{number}" for number in range(1, 10)], "sign_digits": list("123456")}
UNKNOWN_GESTURES = ["rock", "call", "three"]
TAUGHT_FROM = {
    "rock": "hagrid_crops",
    "thumbs_up": "hagrid_crops",
    "stop": "hagrid_crops",
    "ok": "hagrid_crops",
}
TAUGHT_FROM |= {"three": "sign_digits", "three2": "sign_digits"}
# As the default split divides twenty pictures.
TWENTY_SIDES = ["train"] * 14 + ["val"] * 3 + ["test"] * 3
DRAWS = 5


def main(workspace: Path, name: str | None = None) -> None:
    os.chdir(workspace)
    project = Project.of(Workspace.at(Path.cwd()))
    name = name or Recognizer.load("pose").model.bundle.spec.name
    data = project.task_data("pose")
    rows = usable(data.rows)
    frames = rows[(rows["source"] == "hagrid") & (rows["form"] == "file")]

    def answers(training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
        roots = {**data.cache.roots, **{f"new {source}": root for source, root in data.cache.roots.items()}}
        with tempfile.TemporaryDirectory() as folder:
            changed = replace(data, rows=training, cache=replace(data.cache, roots=roots))
            bundle = train(name, project.params.models[name], changed, Path(folder), Shortcuts())
            return score(Model(bundle), test, changed.cache)

    def report(trial: str, hits: pd.Series) -> None:
        print(f"| {trial} | {hits.mean():.1%} | {len(hits)} |", flush=True)

    print(f"\n| `{name}` | Right | Pictures |\n|---|--:|--:|")
    for source, labels in LEFT_OUT_SOURCES.items():
        is_out = rows["source"] == source
        given = answers(rows[~is_out], rows[is_out & rows["source_label"].isin(labels)])
        report(
            f"`{source}` {labels[0]}-{labels[-1]}, left out of training", given["predicted"] == given["label"]
        )

    given = answers(
        rows[~rows["label"].isin(UNKNOWN_GESTURES)], frames[frames["label"].isin(UNKNOWN_GESTURES)]
    )
    report(f"{', '.join(UNKNOWN_GESTURES)} never taught, and answered `none`", given["predicted"] == NONE)

    for gesture, source in TAUGHT_FROM.items():
        pool = rows[(rows["label"] == gesture) & (rows["source"] == source) & (rows["side"] == "train")]
        draws = []
        for seed in range(DRAWS):
            twenty = pool.sample(20, random_state=seed).assign(source=f"new {source}", side=TWENTY_SIDES)
            training = pd.concat([rows[rows["label"] != gesture], twenty])
            draws.append(answers(training, frames[frames["label"] == gesture])["predicted"] == gesture)
        worst = min(hits.mean() for hits in draws)
        report(f"{gesture}, from 20 of `{source}`, {DRAWS} times (worst {worst:.0%})", pd.concat(draws))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
