"""What waits for a person's eye in one task, and what they decide about it."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.contact_sheets import moments_of, sample_moments
from gesture_models.dataset.ingest.label_map import labels_today
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.review.decisions import Action, Decision, decided, load_decisions, save_decisions
from gesture_models.dataset.review.suspects import SUSPECT_FROM, screened, suspicions
from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.recording import sources
from gesture_models.recording.kept import KeptInput, KeptInputs
from gesture_models.recording.labelling import label_kept
from gesture_models.registry.gate.floors import load_gates
from gesture_models.review.gallery import Card, write_gallery
from gesture_models.vision.decoding import read_media
from gesture_models.workspace.project import Project
from gesture_models.workspace.yaml_draft import YamlDraft

ID_LENGTH, SHORTEST_ID = 10, 6
_STAMP = "data/stamps/decisions/${key}"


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


@dataclass(frozen=True)
class Request:
    action: Action | Literal["undo"]
    name: str
    """An id or its start, a sample's path, `source/path` as reports give it, or a folder of samples."""
    label: str | None = None


class Review:
    """One look at a task, as of its last ingest. Make another after `decide`."""

    def __init__(self, project: Project, task: str) -> None:
        project.require("tasks", task)
        self.project, self.task = project, task
        self._workspace, self._labels = project.workspace, project.params.tasks[task].labels
        self._cache, self._kept = project.cache(task), KeptInputs.of(project.workspace)
        self._decisions = load_decisions(self._workspace, task, self._labels)

    def suspects(self, least: float = SUSPECT_FROM) -> list[Entry]:
        """The likeliest wrong label first, from every side."""
        rows = screened(self._samples, self._decisions)
        found = suspicions(
            rows, self._cache, self._decisions, self.project.params.starter_sources(self._workspace)
        )
        return self._entries(found[found["doubt"] >= least].join(rows))

    def waiting(self) -> list[Entry]:
        return [
            Entry(str(kept.path), None, self._suggested(kept), round(kept.doubt.score, 4), kept.id)
            for kept in self._waiting
        ]

    def decided(self) -> list[Entry]:
        rows = decided(self._samples, self._decisions)
        return self._entries(rows[rows["digest"].isin(self._decisions)].assign(suggested=None, doubt=None))

    def pictures(self, entry: Entry) -> list[np.ndarray]:
        """A still, or several moments of a clip."""
        if entry.label is None:
            return moments_of(read_media(Path(entry.path)))
        return sample_moments(self._named(entry.id).head(1), self._cache.roots)

    @property
    def how_to_decide(self) -> str:
        return f"Decide with: gestures review {self.task} --relabel ID LABEL, --exclude ID or --confirm ID"

    def write_page(self, entries: Sequence[Entry]) -> Path:
        def card(one: Entry) -> Card:
            heading = ", but looks like ".join(filter(None, (one.label or "No label", one.suggested)))
            facts = (one.id, one.side, one.decision, f"{one.score:.2f}" if one.score else None)
            return Card(self.pictures(one), heading, [", ".join(filter(None, facts)), one.path])

        page = self._workspace.report(self.task) / "review.html"
        write_gallery(page, f"{self.task}: review", self.how_to_decide, map(card, entries))
        return page

    def decide(self, requests: Sequence[Request]) -> list[str]:
        """Says what was done. If one of them names no sample or no label, none is carried out."""
        labelling, changes, done = {}, dict[str, Decision | None](), []
        for request in requests:
            label = self._label(request.label) if request.action == "relabel" else None
            if request.action != "undo" and (kept := self._kept_named(request.name)):
                labelling[kept] = self._label(self._suggested(kept)) if request.action == "confirm" else label
                done.append(f"{request.name}: {_outcome(labelling[kept], 'labelled', 'discarded')}")
                continue
            own = self._changes(request, label)
            changes |= own
            count = f" ({len(own):,} samples)" * (len(own) > 1)
            words = {"undo": "undone", "confirm": "confirmed"}.get(request.action)
            done.append(f"{request.name}: {words or _outcome(label, 'relabelled', 'excluded')}{count}")
        if changes:
            self._store(changes)
        for kept, label in labelling.items():
            if label:
                label_kept(self._workspace, kept, label)
            else:
                self._kept.discard([kept])
        return done

    @cached_property
    def _samples(self) -> pd.DataFrame:
        """With their sources' labels, under today's params."""
        own = self.project.params.sources_of(self.task)
        files = {name: self._workspace.manifest(self.task, name) for name in own}
        if lacking := [name for name, file in files.items() if not file.exists()]:
            advice = f"Run `dvc repro validate@{self.task}` to read them."
            if len(lacking) == len(files):
                raise GestureError(f"No source of {self.task} has been read yet. {advice}")
            say(f"Left out, since no run has read them yet: {', '.join(lacking)}. {advice}")
        rows = pd.concat(read_manifest(file) for name, file in files.items() if name not in lacking)
        rows["label"] = labels_today(rows, own, self._labels)
        return rows.dropna(subset="label").reset_index(drop=True)

    def _entries(self, rows: pd.DataFrame) -> list[Entry]:
        split, sides = self._workspace.split(self.task), {}
        if split.exists():
            sides = dict(read_manifest(split).query("side != ''")[["digest", "side"]].to_numpy())

        def entry(row: Any) -> Entry:
            path, decision = self._cache.roots[row.source] / row.path, self._decisions.get(row.digest)
            return Entry(
                str(path),
                row.label,
                row.suggested,
                row.doubt and round(row.doubt, 4),
                row.digest[:ID_LENGTH],
                row.source,
                sides.get(row.digest),
                decision.action if decision else None,
            )

        return list(map(entry, rows.itertuples()))

    def _kept_named(self, name: str) -> KeptInput | None:
        is_id, path = _matching_id(name), Path(name).resolve()
        named = [kept for kept in self._waiting if is_id(kept.id) or name == kept.id or path == kept.path]
        return named[0] if len(named) == 1 else None

    @cached_property
    def _waiting(self) -> list[KeptInput]:
        return self._kept.waiting(self.task)

    def _suggested(self, kept: KeptInput) -> str:
        return self._renamed.get(kept.doubt.suggested, kept.doubt.suggested)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return load_gates(self._workspace.gates, self.project.params.tasks)[self.task].renamed

    def _label(self, given: str | None) -> str:
        return self.project.params.label_named(self.task, given or "")

    def _changes(self, request: Request, label: str | None) -> dict[str, Decision | None]:
        rows = self._named(request.name)
        if request.action == "undo":
            # A decision outlives its sample.
            named = {*rows["digest"], *filter(_matching_id(request.name), self._decisions)}
            if undone := named & self._decisions.keys():
                return dict.fromkeys(undone)
            raise GestureError(f"{request.name}: nothing was decided about it, so nothing was changed")
        if rows.empty:
            raise GestureError(
                f"{request.name}: no sample of {self.task} has this id or path, so nothing was changed. "
                f"A new file is known after `dvc repro validate@{self.task}`."
            )
        if request.action == "exclude":
            return {digest: Decision(sample=digest, action="exclude") for digest in rows["digest"]}
        rows = decided(rows, self._decisions)
        if not label and rows.groupby("digest")["label"].nunique().max() > 1:
            raise GestureError(
                f"{request.name}: its copies have several labels. Relabel it with the right one."
            )
        given = (
            self._samples[self._samples["digest"].isin(rows["digest"])].groupby("digest")["label"].agg(set)
        )
        # A confirmation never overrules a source, so it lapses if the file is moved to another label.
        return {
            digest: Decision(
                sample=digest, action="confirm" if given[digest] == {new} else "relabel", label=new
            )
            for digest, new in zip(
                rows["digest"], [label] * len(rows) if label else rows["label"], strict=True
            )
        }

    def _named(self, name: str) -> pd.DataFrame:
        rows = self._samples
        if len(by_id := rows[rows["digest"].map(_matching_id(name)).astype(bool)]):
            if by_id["digest"].nunique() > 1:
                raise GestureError(f"{name}: several samples' ids start so. Give more of it, or the path.")
            return by_id
        is_named = rows["source"] + "/" + rows["path"] == name
        for source, root in self._cache.roots.items():
            for whole in (os.path.abspath, os.path.realpath) if name else ():
                if (path := Path(whole(name))).is_relative_to(base := whole(root)) and path != Path(base):
                    own = path.relative_to(base).as_posix()
                    is_inside = (rows["path"] == own) | rows["path"].str.startswith(f"{own}/")
                    is_named |= is_inside & (rows["source"] == source)
        return rows[is_named]

    def _store(self, changes: dict[str, Decision | None]) -> None:
        with sources.locked(self._workspace):
            self._make_stage_depend_on_decisions()
            # Read again, since somebody else may have decided meanwhile.
            merged = load_decisions(self._workspace, self.task, self._labels) | changes
            save_decisions(self._workspace, self.task, {key: one for key, one in merged.items() if one})

    def _make_stage_depend_on_decisions(self) -> None:
        """In a workspace from before there were any, DVC would not notice them."""
        stages = YamlDraft(self._workspace.root / "dvc.yaml")
        if _STAMP not in (deps := stages.document["stages"]["validate"]["do"]["deps"]):
            deps.append(_STAMP)
            write_atomically(stages.file, stages.text())


def _matching_id(name: str) -> Callable[[str], bool]:
    is_id = bool(re.fullmatch(f"[0-9a-f]{{{SHORTEST_ID},}}", name))
    return lambda digest: is_id and digest.startswith(name)


def _outcome(label: str | None, given: str, otherwise: str) -> str:
    return f"{given} {label}" if label else otherwise
