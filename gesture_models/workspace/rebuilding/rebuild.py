"""Laying out the workspace: the version's own params, gates, samples and sides."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

import gesture_models
from gesture_models.dataset.ingest.label_map import labels_today
from gesture_models.dataset.manifest import read_manifest, usable, write_manifest
from gesture_models.dataset.review.decisions import Decision, decisions_file, save_decisions
from gesture_models.dataset.splits import ledger
from gesture_models.errors import GestureError
from gesture_models.files import read_json, write_atomically
from gesture_models.paths import Workspace
from gesture_models.registry.controls import ORIGINAL_TAG, controls_of
from gesture_models.registry.gate.floors import DEFAULT
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep.integrity import MODEL, SPEC, is_sound
from gesture_models.runtime.bundle import BundleError
from gesture_models.runtime.controls import Controls
from gesture_models.training.outputs import HISTORY_FILE, RECIPE_FILE, SEEN_FILE
from gesture_models.training.shortcuts import shortcuts_taken
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project
from gesture_models.workspace.rebuilding.original import ORIGINAL_FILE, Original
from gesture_models.workspace.rebuilding.places import places
from gesture_models.workspace.rebuilding.samples import as_read, gather
from gesture_models.workspace.scaffold import commit_workspace, lay_out_workspace

LOST_SAMPLES_SHOWN = 10


@dataclass(frozen=True)
class Stored:
    """A version's records, copied out so that the registry is free while its samples are gathered."""

    original: Original
    folder: Path
    controls: Controls | None
    """Set where they are not those in its params."""

    @classmethod
    def of(cls, store: TaskStore, version: str, scratch: Path) -> "Stored":
        folder = store.download(version, ("provenance", "training", MODEL), scratch)
        needed = [f"provenance/{name}" for name in ("params.yaml", "gates.yaml", f"{store.task}.parquet")]
        for name in (*needed, *(f"training/{one}" for one in (HISTORY_FILE, RECIPE_FILE, SEEN_FILE))):
            if not is_sound(folder / name, None, {}):
                raise BundleError(f"{store.location(version)}/{name}: missing or damaged")
        tags = store.version(version).tags
        original = Original(store.task, version, tags["model"], tags["data_fingerprint"], tags["behaviour"])
        own = controls_of(store, version) if ORIGINAL_TAG in tags else None
        return cls(original, folder, own[1] if own else None)

    @property
    def provenance(self) -> Path:
        return self.folder / "provenance"


def rebuild(stored: Stored, home: Workspace | None, folder: Path) -> list[str]:
    """Fills an empty `folder`. Returns each reason why training there may give another bundle."""
    task, workspace = stored.original.task, Workspace.at(folder)
    rows = usable(read_manifest(stored.provenance / f"{task}.parquet"))
    with _emptied_on_failure(folder):
        laid_out = lay_out_workspace(folder)
        _write_gates(stored, workspace)
        draft = _own_params(stored, home, workspace)
        placed, doubts = _restore_sources(stored, rows, home, draft)
        params_text, project = draft.checked()
        write_atomically(workspace.params, params_text)
        laid_out += _write_decisions(project, task, placed)
        write_manifest(
            workspace.ledger(task), ledger.updated(ledger.opened(None), placed.assign(refused=False))
        )
        stored.original.save(workspace)
        shortcuts = shortcuts_taken(stored.folder / "training", set(rows["digest"]))
        doubts += [f"{shortcut}, and that is not repeated." for shortcut in shortcuts]
        doubts += _other_code(stored, workspace)
        commit_workspace(folder, [*laid_out, ORIGINAL_FILE], f"Rebuild {task}/{stored.original.version}")
    return doubts


@contextmanager
def _emptied_on_failure(folder: Path) -> Iterator[None]:
    existed = folder.exists()
    try:
        yield
    except BaseException:
        for path in folder.glob("*") if existed else [folder]:
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
        raise


def _write_gates(stored: Stored, workspace: Workspace) -> None:
    yaml = YAML()
    gates = yaml.load(stored.provenance / "gates.yaml")
    _keep(gates, (DEFAULT, stored.original.task))
    yaml.dump(gates, workspace.gates)


def _own_params(stored: Stored, home: Workspace | None, workspace: Workspace) -> ParamsDraft:
    """Its run's params, without the tasks and models that are no part of it."""
    shutil.copyfile(stored.provenance / "params.yaml", workspace.params)
    draft, task = ParamsDraft(workspace), stored.original.task
    params = draft.document
    _keep(params["tasks"], [task])
    _keep(params["models"], [stored.original.model])
    _keep(params["sources"], [name for name, source in params["sources"].items() if source["task"] == task])
    (params.get("schedule") or {}).pop("candidates", None)
    # Not today's default, which may be another.
    if (own_input := params["models"][stored.original.model].get("input", {})).get("filter") == "skin":
        own_input["skin_range"] = read_json(stored.folder / SPEC)["input"]["skin_range"]
    if stored.controls:
        params["tasks"][task].pop("events", None)
        params["tasks"][task].update(stored.controls.stated)
    if home and params.get("hand_networks"):
        params["hand_networks"] = str(home.source_path(params["hand_networks"]))
    return draft


def _restore_sources(
    stored: Stored, rows: pd.DataFrame, home: Workspace | None, draft: ParamsDraft
) -> tuple[pd.DataFrame, list[str]]:
    """Gives each source a folder of its own in data/raw, and points `draft` at it."""
    project = draft.checked()[1]
    workspace, clips = project.workspace, project.params.tasks[stored.original.task].clips
    placed, lost, rendered = [], [], {}
    for name, source in project.params.sources.items():
        own, folder = rows[rows["source"] == name], workspace.root / "data/raw" / name
        if own.empty:
            del draft.document["sources"][name]
            continue
        with tempfile.TemporaryDirectory(dir=workspace.root / "data") as scratch:
            where = places(name, source.path, home, stored.provenance, Path(scratch) / "dvc")
            lacking = gather(name, source, clips, own, where, folder, Path(scratch))
            if not lacking:
                draft.document["sources"][name]["path"] = f"data/raw/{name}"
                placed.append(as_read(name, source, clips, own, folder, Path(scratch)))
            elif workspace.starter in (path := workspace.source_path(source.path)).parents:
                shutil.rmtree(folder, ignore_errors=True)
                rendered[name] = path.relative_to(workspace.starter).parts[0]
                placed.append(own)
            else:
                lost += [f"{name}: {source.path}: {sample}" for sample in lacking]
    if lost:
        raise _lost_samples(stored.original, lost)
    draft.document["starter"] = {one: dict(draft.document["starter"][one]) for one in rendered.values()}
    return pd.concat(placed), [f"The files of {name} are gone, and are rendered again." for name in rendered]


def _write_decisions(project: Project, task: str, rows: pd.DataFrame) -> list[str]:
    """A label that is not its source's was given in review. An excluded sample was never gathered."""
    given = labels_today(rows, project.params.sources, project.params.tasks[task].labels)
    mended = rows.loc[rows["label"].to_numpy() != given, ["digest", "label"]].to_numpy()
    decisions = {digest: Decision(sample=digest, action="relabel", label=label) for digest, label in mended}
    if not decisions:
        return []
    save_decisions(project.workspace, task, decisions)
    return [str(decisions_file(project.workspace, task))]


def _lost_samples(original: Original, lost: list[str]) -> GestureError:
    lines = [
        f"{original.task}/{original.version} cannot be rebuilt, so nothing was written. {len(lost):,} of its "
        "samples are gone or changed, and DVC has no copy of them:",
        *lost[:LOST_SAMPLES_SHOWN],
    ]
    if len(lost) > LOST_SAMPLES_SHOWN:
        lines.append("... `gestures provenance --save` lists every sample with its hash")
    return GestureError("\n  ".join(lines))


def _other_code(stored: Stored, workspace: Workspace) -> list[str]:
    """A version holds the package that registered it, as a wheel."""
    installed = Path(gesture_models.__file__).parents[1]
    for wheel in (stored.folder / MODEL).glob("*.whl"):
        if not is_sound(wheel, None, {}):
            return ["The copy of the code that made it is damaged, and cannot be compared."]
        with zipfile.ZipFile(wheel) as archive:
            code = {
                installed / name: archive.read(name) for name in archive.namelist() if name.endswith(".py")
            }
        if not all(file.exists() and file.read_bytes() == content for file, content in code.items()):
            copy = shutil.copyfile(wheel, workspace.root / "data" / wheel.name)
            return [f"It was made by other code than is installed. That code is in {copy}"]
    return []


def _keep(block: dict[str, Any], names: list[str] | tuple[str, ...]) -> None:
    for name in [name for name in block if name not in names]:
        del block[name]
