"""`gestures evaluate`: models side by side on labelled files, scored by the code that the gate uses."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from gesture_models.dataset.contact_sheets import sample_moments
from gesture_models.dataset.manifest import read_manifest, readable_by
from gesture_models.dataset.splits import ledger
from gesture_models.errors import GestureError
from gesture_models.evaluation.events import as_it_fires, event_figures
from gesture_models.evaluation.metrics import summarise
from gesture_models.evaluation.records import Scores
from gesture_models.evaluation.scoring import latencies, score, timing_files
from gesture_models.evaluation.timed import is_timed
from gesture_models.registry.gate.floors import load_gates
from gesture_models.registry.gate.renames import renamed_bundle
from gesture_models.review.gallery import Card, write_gallery
from gesture_models.review.labelled_files import Files, Read, read_files
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.curve import chosen_level
from gesture_models.runtime.model import Model
from gesture_models.runtime.store.lookup import locate
from gesture_models.workspace.project import Project

MOST_PICTURED = 100


@dataclass(frozen=True)
class Standing:
    model: str
    version: str | None
    scores: Scores
    latency_ms: float | None
    other_labels: dict[str, dict[str, int]]
    """For each of the files' labels that no model has, and that is so in no score: how it was answered."""


@dataclass(frozen=True)
class Said:
    label: str
    score: float
    fired: list[str] | None
    """Its events, where the sample was played as a stream."""


@dataclass(frozen=True)
class Difference:
    path: str
    label: str
    answers: dict[str, Said]


@dataclass
class Comparison:
    models: list[Standing] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    page: str | None = None


def compare(names: Sequence[str], files: Files, project: Project | None, page: Path | None) -> Comparison:
    """Models that read stills are compared with each other, and so are those that read clips."""
    gates = load_gates(project.workspace.gates, project.params.tasks) if project else {}
    models, renamed = {}, dict[str, str]()
    for name in dict.fromkeys(names):
        folder, version = locate(name)
        bundle = Bundle.open(folder)
        if gate := gates.get(bundle.spec.task):
            bundle, renamed = renamed_bundle(bundle, gate.renamed), renamed | gate.renamed
        models[name] = Model(replace(bundle, spec=bundle.spec.awake()), version)
    found, cards = Comparison(), list[Card]()
    counts = Counter(model.bundle.spec.input.reads_clips for model in models.values())
    for clips in counts:
        alike = {name: one for name, one in models.items() if one.bundle.spec.input.reads_clips == clips}
        with read_files(files, [one.bundle for one in alike.values()], project, renamed) as read:
            cards += _add(found, alike, read, project)
    if max(counts.values()) > 1:
        task = next(iter(models.values())).bundle.spec.task
        folder = project.workspace.report(task) if project and task in gates else Path.cwd()
        found.page = str(page or folder / "differences.html")
        note = (
            f"{len(cards):,} of the {len(found.differences):,} samples of {files.path} on which they differ."
        )
        write_gallery(Path(found.page), " against ".join(models), note, cards)
    return found


def _add(found: Comparison, models: dict[str, Model], read: Read, project: Project | None) -> list[Card]:
    rows, specs = read.rows, [model.bundle.spec for model in models.values()]
    for spec in specs:
        rows = readable_by(rows, spec.input)
    is_known = rows["label"].isin({label for spec in specs for label in spec.labels})
    if not is_known.any():
        kinds = " and ".join(dict.fromkeys(spec.input.kind.in_words for spec in specs))
        raise GestureError(f"None of the samples has what {' and '.join(models)} can read: {kinds}")
    left_out = read.left_out | {"left out, since a model cannot read them": len(read.rows) - len(rows)}
    notes = [f"{count:,} {why}" for why, count in left_out.items() if count]
    notes += _learned_from(rows[is_known], {spec.task for spec in specs}, project)
    found.notes += [note for note in notes if note not in found.notes]

    timed = timing_files(rows, read.cache.roots)
    times = latencies(list(models.values()), timed) if timed else [None] * len(models)
    said = {}
    for (name, model), spec, milliseconds in zip(models.items(), specs, times, strict=True):
        answers = as_it_fires(score(model, rows, read.cache), spec).loc[rows.index]
        scored, others = answers[is_known], answers[~is_known].groupby("label")["predicted"]
        scores = summarise(scored)
        # Its own note speaks of a split, and these files have none.
        scores = replace(scores, note=scores.in_words, events=event_figures(scored, spec))
        other_labels = {str(label): dict(Counter(own).most_common()) for label, own in others}
        found.models.append(Standing(name, model.version, scores, milliseconds, other_labels))
        is_played = (answers["seconds"] > 0) & (
            is_timed(rows) | (read.cache.clips & (rows["form"] != "landmarks"))
        )
        level = chosen_level(spec)
        said[name] = [
            Said(label, round(sureness, 4), [one for one, _ in json.loads(fired)[level]] if played else None)
            for label, sureness, fired, played in zip(
                answers["predicted"], answers["score"], answers["fired"], is_played, strict=True
            )
        ]
    differing = _differing(rows, said, read)
    found.differences += differing.values()
    return [
        Card(sample_moments(rows.iloc[[at]], read.cache.roots), one.label, [*_lines(one), one.path])
        for at, one in list(differing.items())[:MOST_PICTURED]
    ]


def _differing(rows: pd.DataFrame, said: dict[str, list[Said]], read: Read) -> dict[int, Difference]:
    """By position. Those of which all the models are surest come first."""
    found = {}
    for at, (source, path, label) in enumerate(rows[["source", "path", "label"]].to_numpy()):
        answers = {name: own[at] for name, own in said.items()}
        if len({(one.label, *(one.fired or ())) for one in answers.values()}) > 1:
            found[at] = Difference(str(read.cache.roots[source] / path), label, answers)
    return dict(sorted(found.items(), key=lambda item: -min(one.score for one in item[1].answers.values())))


def in_words(said: Said) -> str:
    fired = "" if said.fired is None else f", fires {' + '.join(said.fired) or 'nothing'}"
    return f"{said.label} {said.score:.2f}{fired}"


def _lines(difference: Difference) -> list[str]:
    return [f"{name}: {in_words(said)}" for name, said in difference.answers.items()]


def _learned_from(rows: pd.DataFrame, tasks: set[str], project: Project | None) -> list[str]:
    notes = []
    for task in sorted(tasks):
        if project and (file := project.workspace.ledger(task)).exists():
            placed = ledger.opened(read_manifest(file)).query("side != 'test' and not refused")
            if count := rows["digest"].isin(placed["digest"]).sum():
                notes.append(f"{count:,} are on the train or val side of {task}, which flatters its models")
    return notes
