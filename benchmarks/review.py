"""How well `gestures review` finds wrong labels: `python -m benchmarks.review WORKSPACE [SEEDS]`.

WORKSPACE is that of `make real`, and is only read. One label in ten is swapped for another at random, and
the figure is the share of those among as many first suspects. The judge was chosen on seed 0, on the half
of the crops whose digests begin with 0 to 7, and on the clips.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.review.suspects import SUSPECT_FROM, screened, suspicions
from gesture_models.paths import Workspace
from gesture_models.workspace.project import Project

ALONE = {
    "pose": ("hagrid_crops", "sign_digits", "hagrid"),
    "motion": ("airgesture", "utd_mhad", "sign_words"),
}
STARTER = ("starter_poses", "starter_motions")


def found_share(rows: pd.DataFrame, cache: Cache, seed: int) -> float:
    rows, rng = rows.reset_index(drop=True), np.random.default_rng(seed)
    real = rows.index[~rows["synthetic"] & (rows["problem"] == "")]
    swapped = rng.choice(real, len(real) // 10, replace=False)
    labels, names = pd.factorize(rows["label"])
    labels[swapped] = (labels[swapped] + rng.integers(1, len(names), len(swapped))) % len(names)
    ranked = suspicions(screened(rows.assign(label=names[labels]), {}), cache, {}, STARTER)
    return float(ranked.index[: len(swapped)].isin(swapped).mean())


def show_planted(name: str, rows: pd.DataFrame, cache: Cache, seeds: int) -> None:
    shares = [found_share(rows, cache, seed) for seed in range(1, seeds + 1)]
    spread = f"{min(shares):.1%} to {max(shares):.1%}"
    print(f"  {name}: {len(rows):,} samples, {np.mean(shares):.1%} of the swaps found ({spread})")


def show_as_it_is(rows: pd.DataFrame, cache: Cache) -> None:
    rows = screened(rows, {})
    started = time.process_time()
    judged = rows.join(suspicions(rows, cache, {}, STARTER), how="inner")
    print(f"  as it is: {len(judged):,} samples judged in {time.process_time() - started:.1f} s of CPU")
    for source, own in judged.groupby("source"):
        suspects = own[own["doubt"] >= SUSPECT_FROM]
        usual = suspects.groupby(["label", "suggested"]).size().nlargest(3)
        pairs = ", ".join(f"{label} > {other} {count}" for (label, other), count in usual.items())
        print(f"    {source}: {len(suspects):,} suspects of {len(own):,}. {pairs}")


def main(root: Path, seeds: int) -> None:
    project = Project.of(Workspace.at(root))
    for task, alone in ALONE.items():
        print(task)
        cache = project.cache(task)
        sources = {name: read_manifest(project.workspace.manifest(task, name)) for name in cache.roots}
        for name in alone:
            # With the set's own labels, many of which the task takes as `none`.
            show_planted(name, sources[name].assign(label=sources[name]["source_label"]), cache, seeds)
        if task == "pose":
            crops = sources["hagrid_crops"]
            show_planted("the other half of the crops", crops[crops["digest"] >= "8"], cache, seeds)
        show_planted("the whole task", pd.concat(sources.values()), cache, seeds)
        show_as_it_is(pd.concat(sources.values()), cache)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
