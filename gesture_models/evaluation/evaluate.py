"""Everything that is measured and shown of one bundle."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from gesture_models.dataset import manifest
from gesture_models.dataset.contact_sheets import save_samples
from gesture_models.dataset.loading.cache import Cache
from gesture_models.errors import GestureError
from gesture_models.evaluation import records
from gesture_models.evaluation.events import as_it_fires, event_figures
from gesture_models.evaluation.evidence import evidence
from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.plots import plot_confusion, plot_curves, plot_events
from gesture_models.evaluation.probes import record_probes
from gesture_models.evaluation.scoring import latencies, score, timing_files
from gesture_models.files import read_json, write_json
from gesture_models.hands.facing import SIDES
from gesture_models.labels import NONE
from gesture_models.pages import write_page
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.settings import EventSettings
from gesture_models.runtime.model import Model
from gesture_models.training.outputs import BUNDLE_FOLDER, FOLDS_FILE, HISTORY_FILE

MISTAKES_SHOWN = 18


def evaluate(
    trained: Path,
    rows: pd.DataFrame,
    cache: Cache,
    source_notes: Mapping[str, Mapping[str, Any]],
    folder: Path,
    commands: Mapping[str, str] | None = None,
    events: EventSettings | None = None,
) -> tuple[records.Metrics, pd.DataFrame]:
    """Returns the metrics and the answers on the test side. Events are as its task's settings make them."""
    bundle = Bundle.open(trained / BUNDLE_FOLDER)
    model, spec = Model(bundle), bundle.spec
    answers = score(model, manifest.usable(rows[rows["side"].isin(("val", "test"))]), cache)
    timed = timing_files(rows.loc[evidence(answers[answers["side"] == "test"]).index], cache.roots)
    if (trained / FOLDS_FILE).exists():
        answers = pd.concat([answers, manifest.read_manifest(trained / FOLDS_FILE)], ignore_index=True)
    in_use = spec.for_app(commands or {}, events or EventSettings())
    answers = as_it_fires(answers, in_use)
    val, test = (evidence(answers[answers["side"] == side]) for side in ("val", "test"))
    if val.empty or test.empty:
        raise GestureError(f"the held-out data has nothing for a model that reads {spec.input.kind.in_words}")
    probes = record_probes(model, folder / records.PROBES_FOLDER)
    timed = timed or [(probe, 0.0) for probe in probes]
    learned_from = manifest.readable_by(manifest.usable(rows[rows["side"] != "test"]), spec.input).groupby(
        "source"
    )
    credits = {name: (note["licence"], note["credit"]) for name, note in source_notes.items()}
    credits[manifest.SUPPLIED] = "Apache-2.0", ""
    sources = {
        str(name): records.TrainingSource(len(members), bool(members["synthetic"].any()), *credits[str(name)])
        for name, members in learned_from
    }
    tested = set(test["label"][~test["synthetic"]])
    learned = manifest.readable_by(manifest.usable(rows[rows["side"] == "train"]), spec.input)
    rendered_only = learned.groupby("label")["synthetic"].all().drop(NONE, errors="ignore")
    metrics = records.Metrics(
        manifest.fingerprint(rows),
        bundle.behaviour,
        replace(summarise(val), events=event_figures(val, in_use)),
        replace(summarise(test), events=event_figures(test, in_use)),
        leans_on_renders=spec.input.reads_pixels and bool(rendered_only.any()),
        latency_ms=latencies([model], timed)[0],
        size_mb=round(bundle.megabytes, 2),
        sources=sources,
        labels=spec.labels,
        renders_only=[label for label in spec.labels if label in set(test["label"]) - tested],
        read_by_halves=spec.read_by_halves,
    )

    plot_curves(read_json(trained / HISTORY_FILE), test, folder / "curves.png")
    plot_events({"validation": metrics.val.events, "test": metrics.test.events}, folder / "events.png")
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
        save_samples(folder / "mistakes.jpg", worst[["source", "path"]].merge(rows), captions, cache.roots)
    write_page(
        folder / records.CARD_FILE,
        "model_card.md",
        spec=spec,
        metrics=metrics,
        sides=SIDES,
        has_mistakes=len(worst) > 0,
    )
    manifest.write_manifest(folder / records.ANSWERS_FILE, answers)
    write_json(folder / records.METRICS_FILE, metrics)
    return metrics, test
