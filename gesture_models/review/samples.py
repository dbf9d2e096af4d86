"""A task's samples as of its last ingest, and finding those that a person names."""

import os
import re
from functools import cached_property
from pathlib import Path

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.ingest.label_map import labels_today
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.review.decisions import load_decisions
from gesture_models.errors import GestureError
from gesture_models.recording.kept import KeptInput, KeptInputs
from gesture_models.registry.gate.floors import load_gates
from gesture_models.workspace.project import Project

ID_LENGTH, SHORTEST_ID = 10, 6


class TaskSamples:
    """One look at the workspace. Make another once something has been decided."""

    def __init__(self, project: Project, task: str) -> None:
        project.require("tasks", task)
        self.project, self.task = project, task
        self.labels, self.cache = project.params.tasks[task].labels, project.cache(task)
        self.decisions = load_decisions(project.workspace, task, self.labels)
        self._renamed = load_gates(project.workspace.gates, project.params.tasks)[task].renamed

    @cached_property
    def rows(self) -> pd.DataFrame:
        """With the labels that their sources give them under today's params."""
        sources = self.project.params.sources_of(self.task)
        files = {name: self.project.workspace.manifest(self.task, name) for name in sources}
        if lacking := [name for name, file in files.items() if not file.exists()]:
            advice = f"Run `dvc repro validate@{self.task}` to read them."
            if len(lacking) == len(files):
                raise GestureError(f"No source of {self.task} has been read yet. {advice}")
            say(f"Left out, since no run has read them yet: {', '.join(lacking)}. {advice}")
        rows = pd.concat(read_manifest(file) for name, file in files.items() if name not in lacking)
        rows["label"] = labels_today(rows, sources, self.labels)
        return rows.dropna(subset="label").reset_index(drop=True)

    @cached_property
    def kept(self) -> list[KeptInput]:
        return KeptInputs.of(self.project.workspace).waiting(self.task)

    def suggested_for(self, kept: KeptInput) -> str:
        return self._renamed.get(kept.doubt.suggested, kept.doubt.suggested)

    def kept_named(self, name: str) -> KeptInput | None:
        named = [kept for kept in self.kept if is_id_of(name, kept.id) or Path(name).resolve() == kept.path]
        return named[0] if len(named) == 1 else None

    def named(self, name: str) -> pd.DataFrame:
        """By an id or its start, a path, `source/path` as reports give it, or a folder in a source."""
        rows = self.rows
        if len(by_id := rows[rows["digest"].str.startswith(name) & is_id_of(name, name)]):
            if by_id["digest"].nunique() > 1:
                raise GestureError(f"{name}: several samples' ids start so. Give more of it, or the path.")
            return by_id
        is_named = rows["source"] + "/" + rows["path"] == name
        for source, root in self.cache.roots.items():
            # A link may lead to the source, or be one of its files.
            for whole in (os.path.abspath, os.path.realpath) if name else ():
                if Path(whole(root)) in (path := Path(whole(name))).parents:
                    own = path.relative_to(whole(root)).as_posix()
                    is_inside = (rows["path"] == own) | rows["path"].str.startswith(f"{own}/")
                    is_named |= is_inside & (rows["source"] == source)
        return rows[is_named]


def is_id_of(name: str, digest: str) -> bool:
    return digest.startswith(name) and bool(re.fullmatch(f"[0-9a-f]{{{SHORTEST_ID},}}", name))
