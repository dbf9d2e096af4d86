"""What each run holds of a person, and taking it out of those that did not learn from them."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from mlflow.entities import Run, ViewType
from mlflow.entities.model_registry import ModelVersion

from gesture_models.dataset.forgetting.person import Person
from gesture_models.dataset.forgetting.settings import lock_without, params_without
from gesture_models.dataset.manifest import parquet_bytes, samples_in
from gesture_models.evaluation.records import ANSWERS_FILE
from gesture_models.files import write_atomically
from gesture_models.registry.forgetting.retirement import retire
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep.integrity import FILES_TAG, FOLDS, RETIRED_TAG
from gesture_models.registry.upkeep.prune import versions_by_run
from gesture_models.runtime.store.locations import local_folder
from gesture_models.training.outputs import SEEN_FILE

LEARNED = "learned from someone who was forgotten"
NAMED = "has a source that is named after someone who was forgotten"

_SEEN, _ANSWERS = f"training/{SEEN_FILE}", f"evaluation/{ANSWERS_FILE}"
_MISTAKES, _LEADERBOARD = "evaluation/mistakes.jpg", "leaderboard.html"
_RECORDS = ("provenance", "verdicts", _SEEN, FOLDS, _ANSWERS, _MISTAKES, _LEADERBOARD)

Edits = dict[str, bytes]
"""A file's new content, by its path in the run. Empty content deletes it."""


@dataclass(frozen=True)
class StoredRun:
    store: TaskStore
    run: Run
    versions: list[ModelVersion]
    """Of any registered model."""
    folder: Path
    """Only to be read."""

    @property
    def split(self) -> pd.DataFrame | None:
        return samples_in(self.folder / f"provenance/{self.store.task}.parquet")

    @property
    def pointers(self) -> list[Path]:
        return sorted(self.folder.glob("provenance/*.dvc"))

    @property
    def is_retired(self) -> bool:
        return any(RETIRED_TAG in version.tags for version in self.versions)

    @property
    def is_unknown(self) -> bool:
        """Its model was made elsewhere, or its records are lost."""
        is_live = self.versions and not self.is_retired
        return bool(is_live) and samples_in(self.folder / _SEEN) is None and self.split is None

    def why_retired(self, person: Person) -> str:
        """Empty if it can stay. What a model has seen includes all that its warm start had."""
        if stated := [one.tags[RETIRED_TAG] for one in self.versions if RETIRED_TAG in one.tags]:
            return str(stated[0])
        split, seen = self.split, samples_in(self.folder / _SEEN)
        if seen is None and split is not None:
            seen = split[split["side"].isin(("train", "val"))]
        if seen is not None and person.among(seen).any():
            return LEARNED
        # A source's name is in the bundle and in the names of metrics, which cannot be changed.
        sources = {key.removeprefix("test_source/") for key in self.run.data.metrics}
        sources |= set() if split is None else set(split["source"])
        return NAMED if any(map(person.is_mentioned_in, sources & person.whole_sources)) else ""

    def edits(self, person: Person, repointed: Callable[[Path], bytes | None]) -> Edits:
        edits: Edits = {}
        if (split := self.split) is not None:
            # A source that is all theirs today may have held others then.
            person = replace(
                person, whole_sources=person.whole_sources - set(split["source"][~person.among(split)])
            )
        # Before the answers, which alone tell whom the sheet shows.
        answers = samples_in(self.folder / _ANSWERS)
        if answers is not None and (person.among(answers) & (answers["label"] != answers["predicted"])).any():
            edits |= {_MISTAKES: b""} if (self.folder / _MISTAKES).exists() else {}
        for name, edit in self._text_edits(person):
            with suppress(FileNotFoundError, ValueError):
                if (edited := edit(text := (self.folder / name).read_text(encoding="utf-8"))) != text:
                    edits[name] = edited.encode()
        for pointer in self.pointers:
            if (content := repointed(pointer)) is not None:
                edits[f"provenance/{pointer.name}"] = content
        for name in (_ANSWERS, FOLDS, _SEEN, f"provenance/{self.store.task}.parquet"):
            if (rows := samples_in(self.folder / name)) is not None and person.is_in(rows):
                edits[name] = parquet_bytes(person.removed_from(rows))
        return edits

    def retire(self, person: Person) -> None:
        self._reword_verdicts(person)
        retire(self.store, self.run, self.versions, self.why_retired(person))

    def has_verdict_on(self, person: Person) -> bool:
        tags = [one.tags for one in self.versions] + [self.run.data.tags] * self._is_active
        return any(person.is_mentioned_in(own.get("verdict", "")) for own in tags)

    def clean(self, person: Person, repointed: Callable[[Path], bytes | None]) -> None:
        self._reword_verdicts(person)
        edits = self.edits(person, repointed)
        client, files = self.store.client, self.store.files_of(self.run)
        # Unsealed first, or repair would take the new files for damaged ones. Its next check seals them.
        for version in self.versions:
            if (sealed := json.loads(version.tags.get(FILES_TAG, "{}"))).keys() & edits.keys():
                rest = json.dumps({name: own for name, own in sealed.items() if name not in edits})
                client.set_model_version_tag(version.name, version.version, FILES_TAG, rest)
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in edits.items():
                self.store.confirm_turn()
                if content:
                    write_atomically(file := Path(scratch) / name, content)
                    files.log_artifact(str(file), name.rpartition("/")[0] or None)
                else:
                    files.delete_artifacts(name)

    @property
    def _is_active(self) -> bool:
        """A deleted run takes no tag."""
        return bool(self.run.info.lifecycle_stage == "active")

    def _reword_verdicts(self, person: Person) -> None:
        client, stated = self.store.client, self.run.data.tags.get("verdict", "")
        if person.is_mentioned_in(stated) and self._is_active:
            client.set_tag(self.run.info.run_id, "verdict", person.redacted(stated))
        for version in self.versions:
            if person.is_mentioned_in(stated := version.tags.get("verdict", "")):
                client.set_model_version_tag(
                    version.name, version.version, "verdict", person.redacted(stated)
                )

    def _text_edits(self, person: Person) -> Iterator[tuple[str, Callable[[str], str]]]:
        def reworded(text: str) -> str:
            reasons = (verdict := json.loads(text))["reasons"]
            if not any(map(person.is_mentioned_in, reasons)):
                return text
            return json.dumps(verdict | {"reasons": list(map(person.redacted, reasons))}, indent=2)

        yield "provenance/params.yaml", lambda text: params_without(text, person)
        yield "provenance/dvc.lock", lambda text: lock_without(text, person)
        yield _LEADERBOARD, lambda text: "" if person.is_mentioned_in(text) else text
        yield from ((f"verdicts/{file.name}", reworded) for file in self.folder.glob("verdicts/*.json"))


def stored_runs(store: TaskStore, scratch: Path) -> list[StoredRun]:
    """Those deleted in MLflow too, which keeps their files."""
    if not (experiment := store.client.get_experiment_by_name(store.name)):
        return []
    holders, found = versions_by_run(store), []
    for run in store.search_runs(experiment.experiment_id, "", ViewType.ALL):
        run_id, own = run.info.run_id, store.address.embedded and local_folder(run.info.artifact_uri)
        folder = own or store.download_of_run(run_id, _RECORDS, scratch / run_id)
        found.append(StoredRun(store, run, holders[run_id], folder))
    return found
