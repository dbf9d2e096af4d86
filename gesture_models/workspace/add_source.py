"""`gestures sources add`: looking at a dataset, and writing its entry into params.yaml."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from gesture_models.console import printable
from gesture_models.dataset.ingest.estimate import Estimate, estimate, hand_share, takes_two_hands
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.dataset.ingest.rows import capped
from gesture_models.dataset.settings import Source
from gesture_models.errors import GestureError
from gesture_models.labels import NONE, composed, plain
from gesture_models.registry.gate.floors import load_gates
from gesture_models.settings import explain
from gesture_models.sources.folder import guess_layout
from gesture_models.sources.kinds import KINDS, read_source
from gesture_models.sources.landmarks.record import TableSample
from gesture_models.sources.listing import Listing
from gesture_models.sources.passed_over import Unused
from gesture_models.sources.sample import Layout, Sample
from gesture_models.sources.timed.reader import with_table
from gesture_models.workspace.new_labels import FEWEST_HANDS, doubts
from gesture_models.workspace.pair_model import add_pair_model, may_need_pair_model
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import default_params

# Twenty of Jester's labels are `none`. At this cap they add up to about three gestures' worth.
JESTER_NONE_CAP = 600
# The default recipes count epochs, and a few dozen samples would make each a single step.
SHORTEST_EPOCH = 1500
_LABELLING = ("label", "pattern", "table")


@dataclass(frozen=True)
class Request:
    name: str
    path: Path
    kind: str
    task: str
    clips: bool | None = None
    labels: dict[str, str | None] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    meant: tuple[str, ...] = ()
    """New labels that are gestures, however they look."""


@dataclass(frozen=True)
class Survey:
    samples: list[Sample]
    labels: dict[str, str | None]
    new_labels: list[str]
    unused: dict[str, Unused]
    estimate: Estimate
    entry: dict[str, Any]
    remarks: list[str]
    params_text: str


def survey_source(project: Project, request: Request) -> Survey:
    given, request = request.labels, _over_stated(project, request)
    params, kind = project.params, KINDS[request.kind]
    listing = Listing.glance(request.path.resolve())
    task = params.tasks.get(request.task)
    stated = [one for one in (task.clips if task else None, kind.clips, request.clips) if one is not None]
    clips = stated[0] if stated else bool(kind.holds_clips and kind.holds_clips(listing))
    if kind.clips not in (None, clips):
        raise GestureError(
            f"A {request.kind} source cannot join {request.task}, which takes {task and task.input}."
        )
    task_labels = task.labels if task else [NONE]
    entry = {
        "kind": request.kind,
        "path": _portable(request.path, project),
        "task": request.task,
        **request.settings,
    }
    if ":" in str(entry.get("aspect")):
        # YAML 1.1 reads a bare 16:9 as a number in base 60.
        entry["aspect"] = SingleQuotedScalarString(entry["aspect"])
    layout = _stated_layout(project, request.name, entry, clips)
    if request.kind == "folder":
        layout = guess_layout(listing, layout, [*task_labels, *request.labels])
    elif request.kind == "timed":
        layout = with_table(listing, layout)
    entry |= {key: value for key in ("pattern", "table") if (value := getattr(layout, key))}
    samples, unused = read_source(request.kind, listing, layout)
    # Ingest only warns, so that a source which is in use goes on working.
    if doubt := next((one.doubt for one in samples if isinstance(one, TableSample) and one.doubt), None):
        raise GestureError(f"{doubt}, so nothing was added")
    found = dict.fromkeys(sample.label for sample in samples)
    if unknown := set(map(plain, given)) - set(map(plain, found)):
        raise GestureError(f"{request.path} has no label {min(unknown)!r}; it has {', '.join(found)}")
    former = load_gates(project.workspace.gates, params.tasks)[request.task].renamed if task else {}
    labels, new_labels = _labels(request, samples, task_labels, former, is_new_task=task is None)
    if renamed := {
        label: target for label, target in labels.items() if target is None or plain(label) != plain(target)
    }:
        entry["labels"] = renamed
    if request.kind == "jester" and NONE in labels.values():
        entry.setdefault("cap", {NONE: JESTER_NONE_CAP})

    def draft(reads_pairs: bool = False) -> tuple[str, Project]:
        tracked = entry.get("track_hands", kind.trackable)
        models = _first_models(clips, tracked, samples, NONE in labels.values())
        return _edited(
            project, replace(request, clips=clips, settings=entry), new_labels, models, reads_pairs
        )

    _, planned = draft()
    source = planned.params.sources[request.name]
    wanted = capped([sample for sample in samples if labels[sample.label]], source, labels)
    cost = estimate(source, listing, wanted, planned.cache(request.task), planned.crops(request.name))
    remarks = [kind.advice] if kind.advice else []
    counts = Counter(str(labels[sample.label]) for sample in wanted if not sample.problem)
    fewest = planned.params.tasks[request.task].split.min_train_per_label + 2
    asked_for = {plain(target) for target in given.values() if target}
    # A public dataset's own labels are no slips.
    doubted = [label for label in new_labels if not kind.credit or plain(label) in asked_for]
    doubted = [label for label in doubted if plain(label) not in map(plain, request.meant)]
    hands_found: dict[str, float] = {}
    # In a new task where no label shows a hand, the data is of another kind, and no label is at fault.
    if task or (cost.hand_found or 0) >= FEWEST_HANDS:
        for label in doubted:
            own = [sample for sample in wanted if labels[sample.label] == label]
            hands_found[label] = hand_share(source, listing, own, planned.cache(request.task))
    _refuse_slips(request, labels, doubts(doubted, task_labels, counts, fewest, hands_found))
    if scarce := [label for label in new_labels if counts[label] < fewest]:
        remarks.append(
            f"Too few samples to train on, so the run will stop unless skipped: {', '.join(scarce)}."
        )
    if cost.hand_found is not None and cost.hand_found < FEWEST_HANDS:
        if task is None and "track_hands" not in entry:
            entry["track_hands"] = False
        remarks.append(
            f"The tracker saw a hand in {cost.hand_found:.0%} of the samples tried. "
            "Such data needs `track_hands: false` and pixel models that read the whole frame."
        )
    two_handed = None
    if entry.get("track_hands", kind.trackable) and may_need_pair_model(planned.params, request.task):
        two_handed = _first_two_handed(planned, source, listing, wanted, labels, new_labels)
    text, planned = draft(reads_pairs=bool(two_handed))
    if two_handed:
        remarks.append(
            f"“{two_handed}” is shown with both hands, so {request.task} gains a hand_pair model, "
            "which reads both."
        )
    if task is None:
        models = ", ".join(planned.params.models_of(request.task))
        remarks.append(f"{request.task} is a new task, with the models {models}.")
        if not (counts[NONE] or entry.get("track_hands", kind.trackable)):
            remarks.append(
                "With no sample of “none”, false fires cannot be measured, and no model passes the gate. "
                f"Add some, or set `{request.task}: {{max_false_fires: 1}}` in registry/gates.yaml."
            )
    return Survey(samples, labels, new_labels, unused, cost, entry, remarks, text)


def _first_two_handed(
    planned: Project,
    source: Source,
    listing: Listing,
    samples: list[Sample],
    labels: dict[str, str | None],
    new_labels: list[str],
) -> str | None:
    """A label that the task has already was looked at when it came, unless the dataset says more of it."""
    stated, cache = planned.params.tasks[source.task].two_handed, planned.cache(source.task)
    if stated:
        return stated[0]
    for label in dict.fromkeys([*(str(labels[one.label]) for one in samples if one.two_handed), *new_labels]):
        if takes_two_hands(source, listing, [one for one in samples if labels[one.label] == label], cache):
            return label
    return None


def _stated_layout(project: Project, name: str, entry: dict[str, Any], clips: bool) -> Layout:
    try:
        return Source.model_validate(entry).layout(clips)
    except ValidationError as error:
        raise explain(error, project.workspace.params, ("sources", name)) from error


def _over_stated(project: Project, request: Request) -> Request:
    """Adding a source again changes what is given, and keeps the rest of its entry."""
    if (source := project.params.sources.get(request.name)) is None:
        return request
    if project.workspace.source_path(source.path).resolve() != request.path.resolve():
        raise GestureError(
            f"{project.workspace.params}: sources.{request.name} already exists, with the path {source.path}"
        )
    stated = ParamsDraft(project.workspace).document["sources"][request.name]
    keys = ["path", "aspect", "track_hands", "cap"]
    # One way to find the labels replaces another. A pattern that holds none goes with a label.
    keys += _LABELLING if request.settings.keys().isdisjoint(_LABELLING) else ()
    if source.label and "label" in request.settings:
        keys.append("pattern")
    elif source.label and not re.search(r"\{label}|<label>", request.settings.get("pattern", "{label}")):
        keys.append("label")
    # A folder whose table has times is told to come back as timed.
    kind = request.kind if (source.kind, request.kind) == ("folder", "timed") else source.kind
    keys = keys if kind == source.kind else [key for key in keys if key not in ("label", "pattern")]
    kept = {key: stated[key] for key in keys if stated.get(key) is not None}
    given = set(map(plain, request.labels))
    labels = {label: target for label, target in source.labels.items() if plain(label) not in given}
    return replace(
        request,
        kind=kind,
        task=source.task,
        labels=labels | request.labels,
        settings=kept | request.settings,
    )


def _refuse_slips(
    request: Request, labels: dict[str, str | None], doubted: dict[str, tuple[str, str | None]]
) -> None:
    lines = []
    for label, (why, meant) in doubted.items():
        found = next(found for found, target in labels.items() if target == label)
        mend = ["--map", f"{found}={meant}"] if meant else ["--skip", found]
        if "label" in request.settings:
            mend = ["--label", meant or "ANOTHER"]
        lines.append(
            f"  “{label}” {why}. Give {shlex.join(mend)}, or if it is one, {shlex.join(['--new', label])}"
        )
    if lines:
        heading = f"{request.path}: nothing was added, since these may not be gestures:"
        raise GestureError("\n".join([heading, *map(printable, lines)]))


def _labels(
    request: Request,
    samples: list[Sample],
    task_labels: list[str],
    renamed: dict[str, str],
    is_new_task: bool,
) -> tuple[dict[str, str | None], list[str]]:
    """Each found label's meaning, and the labels that the task gains. An unmapped label becomes a new one."""
    found, kind = Counter(sample.label for sample in samples), KINDS[request.kind]
    spelling = {plain(label): label for label in task_labels}
    # Jester in a task of its own keeps all its labels. Other sets' codes, such as G10, get their names.
    kind = replace(kind, labels={}) if is_new_task and request.kind == "jester" else kind
    mapped = map_labels(found, task_labels, request.labels, kind)
    labels = {}
    for label in found:
        target = mapped.get(label, kind.labels.get(label, label))
        if target and label not in mapped and plain(target) not in map(plain, request.meant):
            target = {plain(old): new for old, new in renamed.items()}.get(plain(target), target)
        labels[label] = target and spelling.setdefault(plain(target), composed(target))
    return labels, [label for label in spelling.values() if label not in task_labels]


def _edited(
    project: Project,
    request: Request,
    new_labels: list[str],
    first_models: dict[str, dict[str, Any]],
    reads_pairs: bool,
) -> tuple[str, Project]:
    draft = ParamsDraft(project.workspace)
    if request.task not in project.params.tasks:
        labels = CommentedSeq([NONE])
        labels.fa.set_flow_style()
        draft.add("tasks", request.task, {"input": "clips" if request.clips else "stills", "labels": labels})
        for name, model in first_models.items():
            entry_name = f"{request.task}_{name}"
            draft.add("models", entry_name, {"task": request.task, "architecture": name, **model})
    if reads_pairs:
        add_pair_model(draft, request.task)
    draft.add_labels(request.task, new_labels)
    if request.name in project.params.sources:
        stated = draft.document["sources"][request.name]
        for key in {"labels", *_LABELLING} - request.settings.keys():
            stated.pop(key, None)
        stated.update(request.settings)
    else:
        draft.add("sources", request.name, request.settings)
    return draft.checked()


def _first_models(
    clips: bool, tracked: bool, samples: list[Sample], has_none: bool
) -> dict[str, dict[str, Any]]:
    models: dict[str, dict[str, Any]] = {}
    if tracked:
        name = "track_net" if clips else "hand_fusion"
        models[name] = {"training": default_params()["models"][name]["training"]}
        if len(samples) < SHORTEST_EPOCH:
            models[name]["samples_per_epoch"] = SHORTEST_EPOCH
    if tracked and not clips:
        models["landmark_svm"] = {}
    # Supplied negatives have no pixels, so without a `none` of the task's own, a pixel model cannot pass.
    has_pixels = any(sample.form != "landmarks" for sample in samples) and (has_none or not tracked)
    if has_pixels and clips:
        models["motion_net"] = {}
    elif has_pixels:
        models["deep_cnn"] = {"input": {"size": 64, "region": "hand" if tracked else "frame"}}
    return models


def _portable(path: Path, project: Project) -> str:
    """Relative inside the workspace, so that it can move."""
    path, root = path.absolute(), project.workspace.root
    inside = next(
        (one for one in (path, path.resolve()) if one.is_relative_to(root) and ".." not in one.parts), None
    )
    return inside.relative_to(root).as_posix() if inside else str(path.resolve())
