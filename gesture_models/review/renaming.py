"""Renaming, merging and dropping a task's labels, everywhere that names them. Raw data is only read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.comments import CommentedMap

from gesture_models.architectures import finger_rules
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.review.decisions import Decision, load_decisions, save_decisions
from gesture_models.dataset.settings import Source, Task
from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.labels import NONE, composed, mirror_map, opposite, plain
from gesture_models.paths import Workspace
from gesture_models.recording import sources
from gesture_models.recording.layout import checked_text
from gesture_models.registry.gate.floors import Gate, load_gates
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import Listing
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project
from gesture_models.workspace.yaml_draft import YamlDraft, flow, own, own_or_new, rename_key


@dataclass(frozen=True)
class Change:
    task: str
    old: str
    new: str | None
    """None drops the label. One that the task has takes its samples in."""

    def of(self, label: Any) -> str | None:
        return self.new if composed(str(label)) == composed(self.old) else label

    def heir(self, label: Any) -> str | None:
        """The label that gets this one's settings, unless it has its own. `none` gets none."""
        return None if self.of(label) == NONE != label else self.of(label)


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
    labels = [label for label in dict.fromkeys(map(change.of, settings.labels)) if label]
    if labels == [NONE]:
        raise GestureError(f"{change.old!r} is the last gesture of {change.task}, so nothing was changed")
    draft = ParamsDraft(workspace)
    notes = list(_change_task(own(draft.document["tasks"], change.task), settings, labels, change))
    notes += _change_sources(draft, project, labels, gate, change)
    _change_rules(draft, project, change)
    params, gates = draft.checked()[0], _with_consent(workspace, gate, change)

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


def _change_task(stated: Any, settings: Task, labels: list[str], change: Change) -> Iterator[str]:
    if settings.events.wake == change.old and not change.heir(change.old):
        raise GestureError(
            f"{change.old!r} is the wake gesture, and without one every gesture would fire, so nothing was "
            f"changed. First change or remove tasks.{change.task}.events.wake in params.yaml."
        )
    for key in ("labels", "two_handed"):
        _change_list(stated, key, change)
    _change_keys(stated, "commands", change)
    for key in ("mirror_pairs", "distinct"):
        _change_pairs(stated, key, change)
    if stated.get("events"):
        events = own(stated, "events")
        _change_keys(events, "repeat", change)
        _change_list(events, "release", change)
        if settings.events.wake == change.old:
            events["wake"] = change.new
    if (command := settings.commands.get(change.old)) and command not in stated["commands"].values():
        yield f"No label of {change.task} gives the command {command} any more."
    if change.new and change.new not in settings.labels:
        _keep_mirror_image(stated, settings, labels, change)
        if settings.clips and opposite(change.old) and not opposite(change.new):
            yield (
                "A stream waits longer for a hand to come back if the labels of the two strokes differ only "
                f"by a direction, such as left and right. “{change.new}” names none."
            )


def _keep_mirror_image(stated: Any, settings: Task, labels: list[str], change: Change) -> None:
    """The old name may have said what the gesture is in a mirror, where the new one does not."""
    pairs = [(str(change.of(first)), str(change.of(second))) for first, second in settings.mirror_pairs]
    before = mirror_map(settings.labels, settings.mirror_pairs, settings.clips)[change.old]
    if before and mirror_map(labels, pairs, settings.clips)[str(change.new)] != change.of(before):
        own_or_new(stated, "mirror_pairs", []).append(flow([change.new, change.of(before)]))


def _change_sources(
    draft: ParamsDraft, project: Project, labels: list[str], gate: Gate, change: Change
) -> Iterator[str]:
    before = project.params.tasks[change.task].labels
    for name, source in project.params.sources_of(change.task).items():
        kind, stated = KINDS[source.kind], own(draft.document["sources"], name)
        # Any folder may hold the old name, now or later. A public set has its own words for it too.
        possible = [source.label] if source.label else [*source.labels, *kind.labels, change.old]
        meant = map_labels(possible, before, source.labels, kind)
        wanted = {found: label and change.of(label) for found, label in meant.items()}
        if change.new is None and _has_nothing_else(project, name, source, change.old):
            if gate.target_source == name:
                raise GestureError(
                    f"{project.workspace.gates}: target_source is {name}, which shows only {change.old!r}, "
                    "so nothing was changed"
                )
            del draft.document["sources"][name]
            yield f"{name} shows nothing else, and is no source any more. Its files stay in {source.path}."
            continue
        if isinstance(source.cap, dict):
            _change_keys(stated, "cap", change)
        chosen = {found: label and change.of(label) for found, label in source.labels.items()}
        for found, label in wanted.items():
            if map_labels([found], labels, chosen, kind).get(found, "") != label:
                chosen[found] = label
        _state_labels(stated, source.labels, chosen)


def _state_labels(stated: Any, before: dict[str, str | None], chosen: dict[str, str | None]) -> None:
    changed = {found: label for found, label in chosen.items() if (found, label) not in before.items()}
    for found, label in changed.items():
        mapping = own_or_new(stated, "labels", {})
        key = next((key for key in mapping if str(key) == found), found)
        # A label that has its first name back needs no entry.
        if found == label:
            mapping.pop(key, None)
        else:
            mapping[key] = label
    if changed and not stated["labels"]:
        del stated["labels"]


def _has_nothing_else(project: Project, name: str, source: Source, label: str) -> bool:
    """Ingest would stop at a source whose every label is skipped."""
    workspace, task = project.workspace, project.params.tasks[source.task]

    def is_all(found: set[str]) -> bool:
        meant = map_labels(found, task.labels, source.labels, KINDS[source.kind])
        return len(meant) == len(found) and set(meant.values()) - {None} == {label}

    manifest = workspace.manifest(source.task, name)
    # This spares listing a large source again.
    if manifest.exists() and not is_all(set(read_manifest(manifest)["source_label"])):
        return False
    with suppress(GestureError):
        listing = Listing.glance(workspace.source_path(source.path))
        return is_all({one.label for one in read_samples(source.kind, listing, source.layout(task.clips))})
    return manifest.exists()


def _change_rules(draft: ParamsDraft, project: Project, change: Change) -> None:
    """A finger rule answers the label of its own name, unless it is given another."""
    for name, recipe in project.params.models_of(change.task).items():
        if isinstance(options := recipe.typed_options, finger_rules.Options):
            poses = finger_rules.rule_labels(options.model_copy(update={"labels": {}}))
            for pose, label in zip(poses, finger_rules.rule_labels(options), strict=True):
                if plain(label) == plain(change.old):
                    block = own_or_new(
                        own_or_new(own(draft.document["models"], name), "options", {}), "labels", {}
                    )
                    block[next((key for key in block if plain(str(key)) == pose), pose)] = change.new or NONE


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


def _change_list(block: CommentedMap, key: str, change: Change) -> None:
    for at, label in reversed(list(enumerate(block.get(key) or ()))):
        if (new := change.heir(label)) is label:
            continue
        if new is None or new in map(str, block[key]):
            del own(block, key)[at]
        else:
            own(block, key)[at] = new


def _change_keys(block: CommentedMap, key: str, change: Change) -> None:
    for label in list(block.get(key) or ()):
        if (new := change.heir(label)) is label:
            continue
        if new is None or new in map(str, block[key]):
            del own(block, key)[label]
        else:
            rename_key(own(block, key), label, new)


def _change_pairs(block: CommentedMap, key: str, change: Change) -> None:
    for at, pair in reversed(list(enumerate(block.get(key) or ()))):
        if None in (new := list(map(change.heir, pair))):
            del own(block, key)[at]
        elif new != list(pair):
            own(block, key)[at] = flow(new)
