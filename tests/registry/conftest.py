"""Real bundles, evaluations and MLflow, on landmark tables so that a model takes a second."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import trees

from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.dataset.manifest import fingerprint
from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.sides import split
from gesture_models.dataset.validation.screening import screen
from gesture_models.evaluation.evaluate import evaluate
from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.base import ModelInput
from gesture_models.registry.candidate import Candidate, Provenance
from gesture_models.registry.gate.floors import Gate
from gesture_models.registry.register import Registration
from gesture_models.registry.store import TaskStore, open_registry
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.controls import Controls
from gesture_models.training.recipe import Recipe
from gesture_models.training.train import Shortcuts, TaskData, train

LABELS = ["fist", "ok", "none"]


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, parts = tmp_path_factory.mktemp("data"), []
    for name, people in (("big", 100), ("small", 20)):
        for label in LABELS:
            # Each source shows a label in its own way, so a model can know one and not the other.
            table = folder / name / f"{label}.csv"
            trees.keypoints(table, [f"{name} {label}"], [f"{name}{index}" for index in range(people)], 2)
        mapping = {f"{name} {label}": label for label in LABELS}
        parts.append(
            trees.ingested(folder / name, LABELS, kind="keypoints", name=name, label_map=mapping).rows
        )
    sources = dict.fromkeys(("big", "small"), Source(kind="keypoints", path=".", task="pose"))
    rows, _ = split(screen(pd.concat(parts)), sources, Split(), None)
    return TaskData(
        rows.assign(resembles=""),
        replace(trees.cache_beside(folder / "big"), roots=dict.fromkeys(sources, folder)),
        dict.fromkeys(LABELS),
        Augmentation(),
    )


def always_fist(bundle):
    shape = ModelInput.of(bundle.spec.input).shape
    graph, values = Graph("constant", list(shape)), int(np.prod(shape))
    flat = graph.add("Reshape", INPUT, (-1, values))
    scores = graph.add("Add", graph.add("MatMul", flat, np.zeros((values, 3))), np.eye(3)[0])
    networks = (bundle.folder / "hand_networks").iterdir()
    return Bundle.write(bundle.folder, bundle.spec, graph.finish(scores, 3).SerializeToString(), networks)


@pytest.fixture(scope="session")
def candidates(data, tmp_path_factory):
    def relabelled(source, label, as_label):
        rows = data.rows
        wrong = (rows["side"] == "train") & rows["source"].isin(source) & rows["label"].isin(label)
        return rows.assign(label=rows["label"].mask(wrong, as_label))

    lessons = {
        "good": data.rows,
        "twin": data.rows.drop(data.rows.index[data.rows["side"] == "train"][:6]),
        "weak": relabelled(["big"], ["ok"], "none"),
        "lopsided": relabelled(["small"], ["ok"], "none"),
        "one_class": data.rows,
    }
    recipe = Recipe(task="pose", architecture="landmark_svm", augment=False)
    notes = {name: {"licence": "CC-BY-NC-4.0", "credit": ""} for name in data.cache.roots}
    made = {}
    for name, rows in lessons.items():
        folder = tmp_path_factory.mktemp(name)
        bundle = train(name, recipe, replace(data, rows=rows), folder / "trained", Shortcuts())
        if name == "one_class":
            always_fist(bundle)
        evaluate(folder / "trained", data.rows, data.cache, notes, folder / "evaluated")
        made[name] = Candidate(name, recipe, folder / "trained", folder / "evaluated")
    return made


@pytest.fixture
def store(with_empty_registry, tmp_path, monkeypatch):
    workspace = with_empty_registry(tmp_path / "work space é")
    workspace.params.touch()
    monkeypatch.chdir(workspace.root)
    with open_registry(workspace) as (client, address):
        pass
    return TaskStore(client, address, "pose", workspace)


@pytest.fixture
def register(store, data, candidates):
    """Registers one candidate. The floors are low unless given, so that the contest is what decides."""

    def run(candidate, commands=None, experiment=False, events=None, **gate):
        gate = Gate(**{"min_macro_f1": 0.3, "min_recall": 0, "max_false_fires": 0.4} | gate)
        tags = {"data_fingerprint": fingerprint(data.rows), "git_commit": "abc123"}
        controls = Controls.of({"commands": commands or {}, "events": events or {}})
        provenance = Provenance(tags, controls.stated, [])
        registration = Registration(store, gate, provenance, controls, data.rows, data.cache)
        return registration.run(
            [candidates[candidate] if isinstance(candidate, str) else candidate], experiment
        )[0]

    return run
