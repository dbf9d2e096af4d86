"""A bundle's answers on raw files, through the code that apps run. Only tracking is cached."""

import statistics
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gesture_models.console import progress
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.dataset.manifest import readable_by
from gesture_models.evaluation.streams import streamed
from gesture_models.evaluation.timed import is_timed
from gesture_models.hands.facing import side_seen
from gesture_models.labels import NONE
from gesture_models.runtime.classifier import Answer
from gesture_models.runtime.model import Model
from gesture_models.vision.media import DEFAULT_FPS, Media
from gesture_models.workers import core_count

KEPT_COLUMNS = ["source", "path", "digest", "near", "origin", "label", "side", "group", "basis"]
KEPT_COLUMNS += ["synthetic", "tracked", "hand_found"]
TIMED_SAMPLES = 9
TIMING_SECONDS = 1.5


def score(model: Model, rows: pd.DataFrame, cache: Cache) -> pd.DataFrame:
    """A row for each sample that holds the kind of data the model reads. A missed hand is answered `none`."""
    classifier, spec = model.classifier, model.bundle.spec
    rows = readable_by(rows, spec.input)
    cache = replace(cache, tracker_spec=spec.tracker)
    has_file = rows["form"] != "landmarks"
    items = items_of(rows[has_file], cache.roots)
    if spec.input.needs_hands:
        cache.fill(items, True, [], "Tracking hands")

    def answer(item: Item) -> Answer:
        return classifier.best(model.answers(cache.footage(item)))

    with ThreadPoolExecutor(core_count() if spec.input.reads_pixels else 1) as pool:
        answers = list(progress(pool.map(answer, items), f"Scoring {spec.name}", len(items)))
    if not has_file.all():
        inputs = load_inputs(rows[~has_file], spec.input, cache)
        answers += map(classifier.decide, inputs.scores(classifier.run))
    rows = pd.concat([rows[has_file], rows[~has_file]])
    answered = rows[KEPT_COLUMNS].assign(
        predicted=[answer.label for answer in answers],
        score=[answer.score for answer in answers],
        hand=[answer.hand.handedness if answer.hand else "" for answer in answers],
        viewpoint=[side_seen(answer.hand) if answer.hand else "" for answer in answers],
        by_folds=False,
    )
    return streamed(model, answered, rows, cache)


def timing_files(rows: pd.DataFrame, roots: Mapping[str, Path]) -> list[tuple[Path | Item, float]]:
    """A span stands for itself, and not for its video. Its `none` is far longer than an app's clips."""
    files = rows[rows["form"] != "landmarks"]
    is_typical = ~is_timed(files) | (files["label"] != NONE)
    files = files[is_typical] if is_typical.any() else files
    spread = files.iloc[:: max(len(files) // TIMED_SAMPLES, 1)].head(TIMED_SAMPLES)
    return [(item if item.span else item.file, item.fps) for item in items_of(spread, roots)]


def latencies(models: Sequence[Model], files: Sequence[tuple[Path | Item, float]]) -> list[float]:
    """Each model's median CPU milliseconds from file to answer, taking turns so that noise hits all alike."""
    times: list[list[float]] = [[] for _ in models]
    for model in models:
        model.predict(_unread(files[0][0]))
    started = time.monotonic()
    for done, (file, fps) in enumerate(files):
        if done >= 3 and time.monotonic() - started > TIMING_SECONDS:
            break
        for model, own in zip(models, times, strict=True):
            before = time.process_time()
            model.predict(_unread(file), fps=fps or DEFAULT_FPS)
            own.append((time.process_time() - before) * 1000)
    return [round(statistics.median(own), 2) for own in times]


def _unread(file: Path | Item) -> Path | Media:
    return file.decode() if isinstance(file, Item) else file
