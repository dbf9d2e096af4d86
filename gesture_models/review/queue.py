"""What waits for a person's eye in one task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gesture_models.dataset.contact_sheets import moments_of, sample_moments
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.review.decisions import Action, decided
from gesture_models.dataset.review.suspects import SUSPECT_FROM, screened, suspicions
from gesture_models.review.gallery import Card, write_gallery
from gesture_models.review.samples import ID_LENGTH, TaskSamples
from gesture_models.vision.decoding import read_media


@dataclass(frozen=True)
class Entry:
    path: str
    label: str | None
    """None for an input that was kept from traffic."""
    suggested: str | None
    score: float | None
    """The chance that its label is wrong. For a kept input, the champion's score for the suggestion."""
    id: str
    source: str | None = None
    side: str | None = None
    decision: Action | None = None


def suspects(samples: TaskSamples, least: float = SUSPECT_FROM) -> list[Entry]:
    """The likeliest wrong label first, from every side."""
    project, rows = samples.project, screened(samples.rows, samples.decisions)
    trusted = project.params.starter_sources(project.workspace)
    found = suspicions(rows, samples.cache, samples.decisions, trusted)
    return _entries(samples, found[found["doubt"] >= least].join(rows))


def waiting(samples: TaskSamples) -> list[Entry]:
    return [
        Entry(str(one.path), None, samples.suggested_for(one), round(one.doubt.score, 4), one.id[:ID_LENGTH])
        for one in samples.kept
    ]


def settled(samples: TaskSamples) -> list[Entry]:
    rows = decided(samples.rows, samples.decisions)
    return _entries(samples, rows[rows["digest"].isin(samples.decisions)].assign(suggested=None, doubt=None))


def pictures(samples: TaskSamples, entry: Entry) -> list[np.ndarray]:
    """A still, or several moments of a clip."""
    if entry.label is None:
        return moments_of(read_media(Path(entry.path)))
    return sample_moments(samples.named(entry.id).head(1), samples.cache.roots)


def write_page(samples: TaskSamples, entries: Sequence[Entry], note: str) -> Path:
    def card(one: Entry) -> Card:
        heading = ", but looks like ".join(filter(None, (one.label or "No label", one.suggested)))
        facts = (one.id, one.side, one.decision, f"{one.score:.2f}" if one.score else None)
        return Card(pictures(samples, one), heading, [", ".join(filter(None, facts)), one.path])

    page = samples.project.workspace.report(samples.task) / "review.html"
    write_gallery(page, f"{samples.task}: review", note, map(card, entries))
    return page


def _entries(samples: TaskSamples, rows: pd.DataFrame) -> list[Entry]:
    split, sides = samples.project.workspace.split(samples.task), {}
    if split.exists():
        sides = dict(read_manifest(split).query("side != ''")[["digest", "side"]].to_numpy())

    def entry(row: Any) -> Entry:
        decision = samples.decisions.get(row.digest)
        return Entry(
            str(samples.cache.roots[row.source] / row.path),
            row.label,
            row.suggested,
            row.doubt and round(row.doubt, 4),
            row.digest[:ID_LENGTH],
            row.source,
            sides.get(row.digest),
            decision.action if decision else None,
        )

    return list(map(entry, rows.itertuples()))
