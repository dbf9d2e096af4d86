"""What a new name for a label, or its going, changes in params.yaml."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.comments import CommentedMap

from gesture_models.architectures import finger_rules
from gesture_models.architectures.finger_poses import SHIPPED_POSES
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.dataset.manifest import read_manifest
from gesture_models.dataset.settings import Source, Task
from gesture_models.errors import GestureError
from gesture_models.labels import NONE, composed, mirror_map, opposite, plain
from gesture_models.registry.gate.floors import Gate
from gesture_models.sources.kinds import KINDS, read_samples
from gesture_models.sources.listing import Listing
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project
from gesture_models.workspace.yaml_draft import flow, own, own_or_new, rename_key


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


def changed_params(project: Project, gate: Gate, change: Change) -> tuple[str, list[str]]:
    """The text to write, and what the user should know of it."""
    settings = project.params.tasks[change.task]
    labels = [label for label in dict.fromkeys(map(change.of, settings.labels)) if label]
    if labels == [NONE]:
        raise GestureError(f"{change.old!r} is the last gesture of {change.task}, so nothing was changed")
    draft = ParamsDraft(project.workspace)
    notes = list(_change_task(own(draft.document["tasks"], change.task), settings, labels, change))
    notes += _change_sources(draft, project, labels, gate, change)
    _change_rules(draft, project, change)
    return draft.checked()[0], notes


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
                # A shipped rule whose label is gone answers `none` by itself.
                is_shipped = pose == label and pose in SHIPPED_POSES
                if plain(label) == plain(change.old) and (change.heir(label) or not is_shipped):
                    stated = own_or_new(own(draft.document["models"], name), "options", {})
                    block = own_or_new(stated, "labels", {})
                    block[next((key for key in block if plain(str(key)) == pose), pose)] = change.new or NONE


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
