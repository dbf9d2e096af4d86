"""Each pose, rendered from each side: `python -m benchmarks.viewpoints WORKSPACE`.

The people and rooms are not the starter data's. A missed hand counts as an error.
"""

import sys
from collections import Counter
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import pandas as pd

from gesture_models import Recognizer
from gesture_models.console import print_table
from gesture_models.runtime.store.lookup import locate
from gesture_models.synthetic.hand.viewpoints import VIEWPOINTS
from gesture_models.synthetic.render.poses import render_pose
from gesture_models.workers import on_all_cores

TAKES = 20
FIRST_SEED = 1000

loaded = cache(Recognizer.load)


def answers(bundle: Path, view: tuple[int, tuple[str, str]]) -> list[tuple[str, str, str]]:
    number, (label, side) = view
    seeds = range(FIRST_SEED + number * TAKES, FIRST_SEED + (number + 1) * TAKES)
    pictures = (render_pose(label, seed, seed % 2 == 1, side) for seed in seeds)
    return [(label, side, loaded(bundle).predict(picture).label) for picture in pictures]


def main(workspace: Path) -> None:
    with chdir(workspace):
        bundle = locate("pose")[0]
    views = list(enumerate((label, side) for label, sides in VIEWPOINTS.items() for side in sides))
    rows = [row for own in on_all_cores(partial(answers, bundle), views) for row in own]
    table = pd.DataFrame(rows, columns=["label", "side", "answer"]).eval("right = label == answer")
    cells = []
    for label, own in table.groupby("label"):
        sides = own.groupby("side")["right"].mean().sort_values()
        weak = ", ".join(f"{side} {share:.0%}" for side, share in sides[sides < 0.95].items())
        wrong = ", ".join(
            f"{one} {count}" for one, count in Counter(own["answer"][~own["right"]]).most_common(2)
        )
        cells.append((label, len(sides), f"{own['right'].mean():.1%}", weak, wrong))
    headings = ("Pose", "Sides", "Right", "Sides under 95%", "Taken for")
    print_table(f"{TAKES} renders of each side", headings, cells, f"In all: {table['right'].mean():.1%}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
