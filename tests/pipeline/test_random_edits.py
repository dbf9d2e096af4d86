"""Whatever a user does to their data between runs, nobody changes sides and nothing untested wins."""

import os
import random
import shutil
from collections import defaultdict

import pandas as pd
import pytest
from skeletons import KNOWN, add_source, hands, load, people, run_stages, save, workspace
from workspaces import edit_params

from gesture_models import Recognizer
from gesture_models.dataset.manifest import usable
from gesture_models.errors import GestureError
from gesture_models.registry.gate.floors import Gate
from gesture_models.workspace.params import load_params

SEEDS = range(int(os.environ.get("EDIT_SEEDS", 2)))
RUNS, EDITS_PER_RUN = 6, 3
UNTAUGHT = ("ok", "call", "rock", "thumbs_up", "thumbs_down", "three", "point_up")


class Editor:
    def __init__(self, root, seed):
        self.root, self.rng, self.made = root, random.Random(seed), 0

    def edit(self):
        self.made += 1
        source = self.rng.choice(self.sources)
        edits = [name for name in vars(Editor) if name.startswith(("table_", "source_"))]
        name = self.rng.choice(edits)
        if name.startswith("table_"):
            save(self.root, source, getattr(self, name)(load(self.root, source)))
        else:
            getattr(self, name)(source)

    @property
    def sources(self):
        return list(load_params(self.root / "params.yaml").sources)

    def some(self, table, share):
        return table.sample(frac=share, random_state=self.rng.randrange(2**31)).index

    def anyone(self, table):
        return self.rng.choice(sorted(set(table["person"])))

    def new_hands(self):
        """Of a gesture that may be new, by people who may be."""
        pose = self.rng.choice(UNTAUGHT)
        names = self.rng.sample(people(24), self.rng.choice((1, 3, 8)))
        return hands({pose: pose}, names, takes=24 // len(names), seed=self.made)

    def table_sorted(self, table):
        return table.sort_values(self.rng.choice(["label", "x4", "person"]))

    def table_shuffled(self, table):
        return table.loc[self.some(table, 1)]

    def table_shortened(self, table):
        return table.iloc[len(table) // 10 :]

    def table_without_someone(self, table):
        return table[table["person"] != self.anyone(table)] if table["person"].nunique() > 3 else table

    def table_with_newcomers(self, table):
        return pd.concat([hands(KNOWN, people(2, f"new{self.made}-"), seed=self.made), table])

    def table_with_someone_renamed(self, table):
        return table.replace({"person": {self.anyone(table): f"renamed{self.made}"}})

    def table_with_rows_given_to_another(self, table):
        return table.assign(
            person=table["person"].mask(table.index.isin(self.some(table, 0.03)), self.anyone(table))
        )

    def table_relabelled(self, table):
        return table.assign(label=table["label"].mask(table.index.isin(self.some(table, 0.02)), "fist"))

    def source_added(self, _):
        keys = self.rng.choice([{}, {}, {"group_by": "likeness"}])
        add_source(self.root, f"added{self.made}", self.new_hands(), **keys)

    def source_renamed(self, source):
        name = f"moved{self.made}"
        (self.root / f"data/raw/{source}").rename(self.root / f"data/raw/{name}")
        edit_params(
            self.root,
            lambda params: params["sources"].update(
                {name: {**params["sources"].pop(source), "path": f"data/raw/{name}"}}
            ),
        )

    def source_removed(self, source):
        if len(load(self.root, source)) < 100:
            edit_params(self.root, lambda params: params["sources"].pop(source))
            shutil.rmtree(self.root / f"data/raw/{source}")


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed > 0)) for seed in SEEDS]
)
def test_random_edits(seed, tmp_path, monkeypatch, with_empty_registry):
    monkeypatch.chdir(root := workspace(tmp_path / "work", hands(KNOWN, people(20))))
    with_empty_registry(root)
    editor, sides, finished = Editor(root, seed), defaultdict(set), 0
    for _ in range(RUNS):
        shutil.copytree(root / "data/raw", tmp_path / "raw")
        params = (root / "params.yaml").read_text()
        for _ in range(EDITS_PER_RUN * bool(finished)):
            editor.edit()
        try:
            verdict = run_stages(root)
        except GestureError as stop:
            assert "stopped before training" in str(stop) and "leaks" not in str(stop)
            shutil.rmtree(root / "data/raw")
            (tmp_path / "raw").rename(root / "data/raw")
            (root / "params.yaml").write_text(params)
            continue
        shutil.rmtree(tmp_path / "raw")
        finished += 1

        for row in usable(pd.read_parquet(root / "data/splits/pose.parquet")).itertuples():
            sides[row.digest].add(row.side)
            # Someone who is the only performer is divided, and every score then says so.
            if row.basis == "person" or row.person in sides:
                sides[row.person].add(row.side)
        assert [name for name, seen in sides.items() if len(seen) > 1] == []

        if verdict["promoted"]:
            tested = verdict["metrics"]["test"]["by_label"]
            for label in Recognizer.load("pose").model.bundle.spec.labels:
                assert tested[label]["samples"] >= Gate().min_test_samples
    assert finished >= RUNS / 2
