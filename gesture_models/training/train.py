"""From a recipe and split data to a bundle."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import pandas as pd

from gesture_models.architectures import ARCHITECTURES
from gesture_models.architectures.backend import keras
from gesture_models.architectures.contract import Network, Solver
from gesture_models.dataset.loading.batches import Batches
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.dataset.manifest import fingerprint, usable, write_manifest
from gesture_models.dataset.negatives.supplied import without_strays
from gesture_models.dataset.negatives.unknown_poses import with_unknown_poses
from gesture_models.dataset.negatives.wrong_pairs import with_pairs
from gesture_models.dataset.two_handed import two_handed_labels
from gesture_models.dataset.validation.drift import PROFILE_FILE, profile
from gesture_models.errors import GestureError
from gesture_models.export.keras_model import to_onnx
from gesture_models.export.tracing import with_features
from gesture_models.features.augment.settings import Augmentation
from gesture_models.files import value_digest, write_json
from gesture_models.hands.networks.download import network_files
from gesture_models.labels import NONE
from gesture_models.runtime.bundle import Bundle, BundleSpec
from gesture_models.runtime.classifier import Classifier
from gesture_models.training.fit import fit
from gesture_models.training.outputs import BUNDLE_FOLDER, HISTORY_FILE, RECIPE_FILE, SEEN_FILE, WEIGHTS_FILE
from gesture_models.training.recipe import Recipe
from gesture_models.training.thresholds import calibrate, usual_score
from gesture_models.training.warm_start import WarmStart

SEEN_COLUMNS = ["digest", "origin", "group"]

# A solver sees its data once, so it gets varied copies instead of epochs. Scarce labels gain most.
SOLVER_COPIES = 6
SOLVER_MOST_ROWS = 100_000


@dataclass(frozen=True)
class TaskData:
    rows: pd.DataFrame
    cache: Cache
    mirrored_labels: Mapping[str, str | None]
    """Every label of the task, in order."""
    augmentation: Augmentation
    two_handed: Collection[str] | None = None
    """As the task states them. If it does not, the samples say."""


@dataclass(frozen=True)
class Shortcuts:
    """What a scheduled run may use to finish in time."""

    deadline: float | None = None
    """Seconds since the epoch, after which no further epoch starts."""
    start: WarmStart | None = None


def model_labels(data: TaskData) -> list[str]:
    """A label with no training sample gets no output, so a model never claims what it has not seen."""
    rows = usable(data.rows)
    present = {NONE, *rows["label"][rows["side"] == "train"]}
    return [label for label in data.mirrored_labels if label in present]


def train(name: str, recipe: Recipe, data: TaskData, folder: Path, shortcuts: Shortcuts) -> Bundle:
    labels = model_labels(data)
    rows = usable(data.rows)
    rows = rows[rows["label"].isin(labels) & (rows["side"] != "test")]
    to_learn, to_validate = (rows[rows["side"] == side] for side in ("train", "val"))
    two_handed = two_handed_labels(rows, data.two_handed)
    to_learn = _with_negatives(to_learn, recipe, two_handed.labels)
    training, validation = (
        Batches(
            load_inputs(part, recipe.spec, data.cache),
            labels,
            recipe.training.batch_size,
            data.augmentation if recipe.augment else None,
            data.mirrored_labels,
            recipe.training.seed,
            recipe.samples_per_epoch,
        )
        for part in (to_learn, to_validate)
    )
    if training.inputs.rows.empty:
        reads = "depth maps" if recipe.spec.reads_depth else recipe.spec.kind.in_words
        raise GestureError(f"models.{name}: no training sample has {reads}")

    architecture = ARCHITECTURES[recipe.architecture]
    folder.mkdir(parents=True, exist_ok=True)
    history: list[dict[str, float]] = []
    if isinstance(architecture, Solver):
        model = _solve(architecture, recipe, training)
    else:
        run = value_digest(name, recipe, fingerprint(rows), replace(data, rows=None))
        network, history = fit(
            partial(_built, architecture, recipe, training, shortcuts.start),
            training.epoch,
            validation.in_order,
            training.class_counts,
            recipe.training,
            data.cache.folder / "checkpoints" / run,
            name,
            shortcuts.deadline,
            partial(_review, training),
        )
        np.savez(folder / WEIGHTS_FILE, *network.get_weights())
        model = to_onnx(network)
    write_json(folder / HISTORY_FILE, history)
    write_json(folder / RECIPE_FILE, recipe.model_dump(mode="json"))
    seen = pd.concat([rows[SEEN_COLUMNS], shortcuts.start and shortcuts.start.seen]).drop_duplicates()
    write_manifest(folder / SEEN_FILE, seen)

    spec = BundleSpec(
        task=recipe.task,
        name=name,
        architecture=recipe.architecture,
        labels=labels,
        input=recipe.spec,
        tracker=data.cache.tracker_spec,
        two_handed=two_handed.labels,
        need_both=two_handed.need_both if recipe.spec.kind.pairs else [],
    )
    write_json(folder / BUNDLE_FOLDER / PROFILE_FILE, profile(usable(data.rows)))
    files = network_files(data.cache.networks_folder) if recipe.spec.needs_hands else []
    graph = with_features(model, training.inputs.kind).SerializeToString()
    bundle = Bundle.write(folder / BUNDLE_FOLDER, spec, graph, files)
    if not recipe.rejects or validation.inputs.rows.empty:
        return bundle
    scores = validation.inputs.scores(Classifier(bundle).run)
    thresholds = calibrate(scores, validation.targets, labels)
    return bundle.amended(thresholds=thresholds, usual_score=usual_score(scores, validation.targets, labels))


def _with_negatives(rows: pd.DataFrame, recipe: Recipe, two_handed: list[str]) -> pd.DataFrame:
    # Half of a pair is no pose of its own: it is often misread, and other poses are not made from it.
    is_pair = rows["label"].isin(two_handed) & recipe.spec.kind.pairs
    rows, pairs = rows[~is_pair], rows[is_pair]
    if not recipe.spec.reads_clips:
        rows = without_strays(rows)
    if recipe.rejects:
        rows = with_unknown_poses(rows, recipe.training.seed)
    # Only augmentation makes wrong pairs of the copies that stand for them.
    return with_pairs(rows, pairs, and_wrong_ones=recipe.augment) if recipe.spec.kind.pairs else rows


def _solve(solver: Solver, recipe: Recipe, training: Batches) -> onnx.ModelProto:
    copies = min(SOLVER_COPIES, SOLVER_MOST_ROWS // len(training.inputs.rows)) if recipe.augment else 0
    batches = [*training.in_order(), *(batch for copy in range(copies) for batch in training.epoch(copy))]
    inputs, targets = map(np.concatenate, zip(*batches, strict=True))
    return solver.solve(inputs, targets, training.labels, recipe.typed_options)


def _review(training: Batches, model: "keras.Model", epoch: int) -> None:
    def chance_of_gesture(inputs: np.ndarray) -> np.ndarray:
        scores = np.asarray(model(training.inputs.kind.features(inputs), training=False))
        return 1 - scores[:, training.labels.index(NONE)]

    if training.augmentation and (review := training.inputs.samples.review):
        review(chance_of_gesture, np.random.default_rng([training.seed, epoch]))


def _built(network: Network, recipe: Recipe, training: Batches, start: WarmStart | None) -> "keras.Model":
    kind = training.inputs.kind
    shape = kind.features(np.zeros((1, *kind.shape), np.float32)).shape[1:]

    def build(classes: int) -> "keras.Model":
        return network.build(shape, classes, recipe.typed_options)

    return start.carried_over(build, training.labels) if start else build(len(training.labels))
