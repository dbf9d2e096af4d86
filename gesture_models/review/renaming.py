"""Renaming, merging and dropping a task's labels, with the gate's consent. Raw data is only read."""

from typing import Any

from ruamel.yaml.comments import CommentedMap

from gesture_models.dataset.review.decisions import Decision, load_decisions, save_decisions
from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.labels import NONE, plain
from gesture_models.paths import Workspace
from gesture_models.recording import sources
from gesture_models.recording.layout import checked_text
from gesture_models.registry.gate.floors import Gate, load_gates
from gesture_models.review.label_change import Change, changed_params
from gesture_models.workspace.project import Project
from gesture_models.workspace.yaml_draft import YamlDraft, flow, own


def rename_label(workspace: Workspace, task: str, old: str, new: str, merge: bool = False) -> list[str]:
    """Returns what the user should know beyond that it was done."""
    with sources.locked(workspace):
        project = Project.of(workspace)
        old, new = _gesture(project, task, old), checked_text(new, "new label")
        others = {plain(label): label for label in project.params.tasks[task].labels if label != old}
        if new == old or not plain(new):
            raise GestureError(f"{new!r} is no new name for {old!r}, so nothing was changed")
        if plain(new) in others and not merge:
            raise GestureError(
                f"{task} already has the label {others[plain(new)]!r}, so nothing was changed. "
                f"To make the samples of {old!r} part of it, add --merge."
            )
        new = project.params.label_named(task, new) if merge else new
        return _apply(project, Change(task, old, new))


def drop_label(workspace: Workspace, task: str, label: str) -> list[str]:
    with sources.locked(workspace):
        project = Project.of(workspace)
        return _apply(project, Change(task, _gesture(project, task, label), None))


def _gesture(project: Project, task: str, label: str) -> str:
    project.require("tasks", task)
    if (label := project.params.label_named(task, label)) == NONE:
        raise GestureError("Every task has “none”, so it cannot be renamed or dropped")
    return label


def _apply(project: Project, change: Change) -> list[str]:
    workspace, settings = project.workspace, project.params.tasks[change.task]
    gate = load_gates(workspace.gates, project.params.tasks)[change.task]
    decisions = load_decisions(workspace, change.task, settings.labels)
    (params, notes), gates = changed_params(project, gate, change), _with_consent(workspace, gate, change)
    # The consent first: until params.yaml is written, it changes nothing, and the command can be repeated.
    write_atomically(workspace.gates, gates)
    write_atomically(workspace.params, params)
    if any(decision.label == change.old for decision in decisions.values()):
        changed = {sample: _changed(decision, change) for sample, decision in decisions.items()}
        save_decisions(workspace, change.task, changed)
    return notes


def _changed(decision: Decision, change: Change) -> Decision:
    if decision.label != change.old:
        return decision
    return Decision(
        sample=decision.sample, action=decision.action if change.new else "exclude", label=change.new
    )


def _with_consent(workspace: Workspace, gate: Gate, change: Change) -> str:
    """The champion may have any earlier name of the label."""
    names = {old: change.of(new) for old, new in gate.renamed.items()} | {change.old: change.new}
    dropped = [*gate.allow_dropping, *(old for old, new in names.items() if new is None)]
    consent: dict[str, Any] = {
        "renamed": {old: new for old, new in names.items() if new and old != change.new},
        "allow_dropping": [label for label in dict.fromkeys(dropped) if label != change.new],
    }
    gates = YamlDraft(workspace.gates)
    if not gates.document.get(change.task):
        gates.document[change.task] = CommentedMap()
    for key, value in consent.items():
        if value != getattr(gate, key):
            own(gates.document, change.task)[key] = flow(value)
    return gates.text()
