"""Through the default gate, with real bundles that tell tiny clips apart by their colour."""

import numpy as np
import pytest
import trees
from onnx import TensorProto

from gesture_models import Recognizer
from gesture_models.architectures.onnx_graph import INPUT, Graph
from gesture_models.dataset.manifest import fingerprint, write_manifest
from gesture_models.dataset.validation.drift import PROFILE_FILE
from gesture_models.evaluation.evaluate import evaluate
from gesture_models.files import write_json
from gesture_models.registry.candidate import Candidate, Provenance
from gesture_models.registry.gate.floors import Gate
from gesture_models.registry.register import Registration
from gesture_models.runtime.bundle import Bundle, BundleSpec
from gesture_models.runtime.controls import Controls
from gesture_models.training.outputs import BUNDLE_FOLDER, HISTORY_FILE, RECIPE_FILE, SEEN_FILE
from gesture_models.training.recipe import Recipe
from gesture_models.training.train import SEEN_COLUMNS

LABELS = ["swipe", "wave", "none"]
# Each colour's label and number of test clips. Its place here, in three bits, is its red, green and blue.
CLIPS = {
    "black": ("none", 20),
    "blue": ("wave", 20),
    "green": ("swipe", 20),
    "cyan": ("swipe", 6),
    "red": ("swipe", 18),
}
SCORES = {
    # Sure of every answer, and wrong on the cyan clips.
    "sure": {"cyan": [0, 0, 1]},
    # Right on every clip, but too unsure of the red ones to fire.
    "unsure": {"red": [0.4, 0.3, 0.3]},
}
RECIPE = Recipe(task="pose", architecture="conv3d", input={"size": 16, "frames": 4, "region": "frame"})


def clip(colour, seed):
    """A square crosses a plain background."""
    background = 40 + 170 * np.unpackbits(np.uint8(list(CLIPS).index(colour)))[-3:]
    frames = np.full((8, 32, 48, 3), background, np.uint8)
    for step, frame in enumerate(frames):
        frame[10:22, 4 * step : 4 * step + 12] = trees.pixels(seed, (12, 12))
    return list(frames)


def graph(answers):
    table = [answers.get(colour, np.eye(3)[LABELS.index(label)]) for colour, (label, _) in CLIPS.items()]
    made = Graph("colours", RECIPE.spec.pixel_shape)
    mean = made.add("ReduceMean", INPUT, (1, 2, 3), keepdims=0)
    number = made.add(
        "Cast", made.add("MatMul", made.add("Round", mean), (4.0, 2.0, 1.0)), to=TensorProto.INT64
    )
    scores = made.add("Gather", np.array([*table, *np.eye(3)[[2] * (8 - len(table))]], float), number)
    return made.finish(scores, 3).SerializeToString()


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    root = tmp_path_factory.mktemp("colours") / "clips"
    for colour, (label, count) in CLIPS.items():
        for index, side in enumerate(["train", "val"] + ["test"] * count):
            trees.video(root / label / f"{side}-{colour}-{index}.mp4", clip(colour, (colour, index)))
    rows = trees.ingested(root, LABELS, clips=True).rows
    sides = rows["path"].str.extract("(train|val|test)-")[0]
    rows = rows.assign(side=sides, group=rows["path"], basis="person", near="", origin="", resembles="")
    cache, made = trees.cache_beside(root, clips=True), {}
    for name, answers in SCORES.items():
        trained, evaluated = root.parent / name / "trained", root.parent / name / "evaluated"
        spec = BundleSpec(task="pose", name=name, architecture="conv3d", labels=LABELS, input=RECIPE.spec)
        Bundle.write(trained / BUNDLE_FOLDER, spec, graph(answers))
        write_json(trained / BUNDLE_FOLDER / PROFILE_FILE, {})
        write_json(trained / HISTORY_FILE, [])
        write_json(trained / RECIPE_FILE, RECIPE.model_dump(mode="json"))
        write_manifest(trained / SEEN_FILE, rows.loc[sides != "test", SEEN_COLUMNS])
        evaluate(trained, rows, cache, {"mine": {"licence": "CC0-1.0", "credit": ""}}, evaluated)
        made[name] = Candidate(name, RECIPE, trained, evaluated)
    return rows, cache, made


@pytest.mark.parametrize("events", [{}, {"wake": "wave"}])
def test_a_model_that_is_better_on_clips_and_worse_on_events_is_refused(store, filmed, events):
    rows, cache, candidates = filmed
    controls = Controls.of({"events": events})
    provenance = Provenance({"data_fingerprint": fingerprint(rows)}, controls.stated, [])
    registration = Registration(store, Gate(), provenance, controls, rows, cache)
    (first,), (second,) = (registration.run([candidates[name]], False) for name in ("sure", "unsure"))

    assert first.promoted, first.reasons
    clips, streams = second.contest.overall, second.contest.events
    assert clips.challenger == 1 > clips.champion and clips.p_better <= Gate().significance
    assert (streams.challenger.missed, streams.champion.missed) == pytest.approx((18 / 64, 6 / 64), abs=1e-3)
    assert not second.promoted and second.reasons[1].startswith("worse in streams")
    assert Recognizer.load("pose").model.bundle.spec.name == "sure"
