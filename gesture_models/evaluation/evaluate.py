"""Everything that is measured and shown of one bundle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gesture_models.dataset.cache import Cache
from gesture_models.dataset.manifest import (
    SUPPLIED,
    fingerprint,
    read_manifest,
    readable_by,
    usable,
    write_manifest,
)
from gesture_models.dataset.sheets import save_samples
from gesture_models.errors import GestureError
from gesture_models.evaluation.evidence import evidence
from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.outputs import ANSWERS_FILE, CARD_FILE, METRICS_FILE, PROBES_FOLDER
from gesture_models.evaluation.plots import plot_confusion, plot_curves
from gesture_models.evaluation.probes import record_probes
from gesture_models.evaluation.scoring import latencies, score, timing_files
from gesture_models.files import read_json, write_json
from gesture_models.labels import NONE
from gesture_models.pages import write_page
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.model import Model
from gesture_models.training.outputs import BUNDLE_FOLDER, FOLDS_FILE, HISTORY_FILE

MISTAKES_SHOWN = 18
_READS = {
    "picture": "pictures",
    "clip": "clips",
    "landmarks": "the landmarks of each hand",
    "fusion": "the landmarks and appearance of each hand",
    "fingers": "each finger's curl and direction",
    "trail": "a hand's landmarks through a clip, and where the picture changes near it",
}


def evaluate(
    trained: Path,
    rows: pd.DataFrame,
    cache: Cache,
    roots: Mapping[str, Path],
    source_notes: Mapping[str, Mapping[str, Any]],
    folder: Path,
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Returns the metrics and the answers on the test side."""
    bundle = Bundle.open(trained / BUNDLE_FOLDER)
    model, spec = Model(bundle), bundle.spec
    answers = score(model, usable(rows[rows["side"].isin(("val", "test"))]), cache, roots)
    timed = timing_files(rows.loc[evidence(answers[answers["side"] == "test"]).index], roots)
    if (trained / FOLDS_FILE).exists():
        answers = pd.concat([answers, read_manifest(trained / FOLDS_FILE)], ignore_index=True)
    val, test = (evidence(answers[answers["side"] == side]) for side in ("val", "test"))
    if val.empty or test.empty:
        raise GestureError(f"the held-out data has nothing for a model that reads {_READS[spec.input.reads]}")
    probes = record_probes(model, folder / PROBES_FOLDER)
    timed = timed or [(probe, 0.0) for probe in probes]
    learned_from = readable_by(usable(rows[rows["side"] != "test"]), spec.input).groupby("source")
    source_notes = {**source_notes, SUPPLIED: {"licence": "Apache-2.0", "credit": ""}}
    sources = {
        str(name): {"samples": len(members), "synthetic": bool(members["synthetic"].any())}
        | {key: source_notes[str(name)][key] for key in ("licence", "credit")}
        for name, members in learned_from
    }
    tested = set(test["label"][~test["synthetic"]])
    learned = readable_by(usable(rows[rows["side"] == "train"]), spec.input)
    rendered_only = learned.groupby("label")["synthetic"].all().drop(NONE, errors="ignore")
    metrics = {
        "data_fingerprint": fingerprint(rows),
        "behaviour": bundle.behaviour,
        "val": summarise(val),
        "test": summarise(test),
        "labels": spec.labels,
        "renders_only": [label for label in spec.labels if label in set(test["label"]) - tested],
        # Landmarks carry over from renders to real hands. Pixels do not.
        "leans_on_renders": spec.input.reads_pixels and bool(rendered_only.any()),
        "latency_ms": latencies([model], timed)[0],
        "size_mb": round(bundle.megabytes, 2),
        "sources": sources,
    }

    plot_curves(read_json(trained / HISTORY_FILE), test, folder / "curves.png")
    plot_confusion(test, spec.labels, folder / "confusion.png", normalised=False)
    plot_confusion(test, spec.labels, folder / "confusion_normalised.png", normalised=True)
    mistakes = test[test["label"] != test["predicted"]]
    # Taken in turns by answer, or missed hands, which score 1 as `none`, would fill the sheet.
    turn = mistakes.groupby("predicted")["score"].rank(method="first", ascending=False)
    worst = (
        mistakes.assign(turn=turn)
        .sort_values(["turn", "score"], ascending=[True, False])
        .head(MISTAKES_SHOWN)
    )
    if len(worst):
        captions = [f"{row.label} > {row.predicted}" for row in worst.itertuples()]
        save_samples(folder / "mistakes.jpg", worst[["source", "path"]].merge(rows), captions, roots)
    card = {"reads": _READS[spec.input.reads], "sources": sources, "has_mistakes": len(worst) > 0}
    write_page(folder / CARD_FILE, "model_card.md", spec=spec, metrics=metrics, **card)
    write_manifest(folder / ANSWERS_FILE, answers)
    write_json(folder / METRICS_FILE, metrics)
    return metrics, test
