"""Carrying out what a person decides about samples, and about inputs that were kept from traffic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gesture_models.dataset.review.decisions import Action, Decision, decided, load_decisions, save_decisions
from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.paths import Workspace
from gesture_models.recording import sources
from gesture_models.recording.kept import KeptInput, KeptInputs
from gesture_models.recording.labelling import label_kept
from gesture_models.review.samples import TaskSamples, is_id_of
from gesture_models.workspace.yaml_draft import YamlDraft

_STAMP = "data/stamps/decisions/${key}"
_DONE = {"relabel": "relabelled", "exclude": "excluded", "confirm": "confirmed", "undo": "undone"}


@dataclass(frozen=True)
class Request:
    action: Action | Literal["undo"]
    name: str
    label: str = ""


def decide(samples: TaskSamples, requests: Sequence[Request]) -> list[str]:
    """Says what was done. If one of them names no sample or no label, none is carried out."""
    params, workspace, task = samples.project.params, samples.project.workspace, samples.task
    labelling, changes, done = dict[KeptInput, str](), dict[str, Decision | None](), []
    for request in requests:
        label = params.label_named(task, request.label) if request.action == "relabel" else ""
        if request.action != "undo" and (kept := samples.kept_named(request.name)):
            if request.action == "confirm":
                label = params.label_named(task, samples.suggested_for(kept))
            labelling[kept] = label
            done.append(f"{request.name}: {f'labelled {label}' if label else 'discarded'}")
        else:
            changes |= (own := _changes(samples, request, label))
            count = f"({len(own):,} samples)" * (len(own) > 1)
            done.append(" ".join(filter(None, (f"{request.name}:", _DONE[request.action], label, count))))
    if changes:
        _store(samples, changes)
    for kept, label in labelling.items():
        if label:
            label_kept(workspace, kept, label)
        else:
            KeptInputs.of(workspace).discard([kept])
    return done


def _changes(samples: TaskSamples, request: Request, label: str) -> dict[str, Decision | None]:
    name, rows = request.name, samples.named(request.name)
    if request.action == "undo":
        # A decision outlives its sample.
        named = {*rows["digest"], *(digest for digest in samples.decisions if is_id_of(name, digest))}
        if undone := named & samples.decisions.keys():
            return dict.fromkeys(undone)
        raise GestureError(f"{name}: nothing was decided about it, so nothing was changed")
    if rows.empty:
        raise GestureError(
            f"{name}: no sample of {samples.task} has this id or path, so nothing was changed. "
            f"A new file is known after `dvc repro validate@{samples.task}`."
        )
    if request.action == "exclude":
        return {digest: Decision(sample=digest, action="exclude") for digest in rows["digest"]}
    rows = rows.assign(label=label) if label else decided(rows, samples.decisions)
    if rows.groupby("digest")["label"].nunique().max() > 1:
        raise GestureError(f"{name}: its copies have several labels. Relabel it with the right one.")
    copies = samples.rows[samples.rows["digest"].isin(rows["digest"])]
    given = copies.groupby("digest")["label"].agg(set)
    # A confirmation never overrules a source, so it lapses if the file is moved to another label.
    return {
        digest: Decision(sample=digest, action="confirm" if given[digest] == {new} else "relabel", label=new)
        for digest, new in rows[["digest", "label"]].to_numpy()
    }


def _store(samples: TaskSamples, changes: dict[str, Decision | None]) -> None:
    workspace = samples.project.workspace
    with sources.locked(workspace):
        _make_stage_depend_on_decisions(workspace)
        # Read again, since somebody else may have decided meanwhile.
        merged = load_decisions(workspace, samples.task, samples.labels) | changes
        save_decisions(workspace, samples.task, {digest: one for digest, one in merged.items() if one})


def _make_stage_depend_on_decisions(workspace: Workspace) -> None:
    """In a workspace from before there were any, DVC would not notice them."""
    stages = YamlDraft(workspace.root / "dvc.yaml")
    if _STAMP not in (deps := stages.document["stages"]["validate"]["do"]["deps"]):
        deps.append(_STAMP)
        write_atomically(stages.file, stages.text())
