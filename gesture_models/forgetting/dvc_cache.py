"""DVC's cache, which holds earlier states of the raw folders and of every stage's outputs.

Raw data cannot be made again, so each state of it is kept, less what is theirs. A model or a contact sheet
does not say whom it holds, so of the outputs only those stay that dvc.lock still names afterwards.
"""

import hashlib
import json
import re
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gesture_models.dataset.forgetting.files import is_under, own_folders
from gesture_models.dataset.forgetting.tables import is_table, without_rows
from gesture_models.dataset.manifest import samples_in
from gesture_models.errors import GestureError
from gesture_models.evaluation.records import ANSWERS_FILE
from gesture_models.files import file_digest, joined_digest, read_json, write_atomically
from gesture_models.forgetting.change import Change, counted
from gesture_models.forgetting.search import Found
from gesture_models.forgotten import evened
from gesture_models.paths import Workspace
from gesture_models.recording.layout import ID_PATTERN
from gesture_models.settings import read_yaml
from gesture_models.training.outputs import RECIPE_FILE, TIMING_FILE
from gesture_models.workspace.project import FAILURE_FILE

_TREE = ".dir"
_ONLY_IN_OUTPUTS = {ANSWERS_FILE, RECIPE_FILE, TIMING_FILE, FAILURE_FILE, "flagged.json", "code/ingest"}
_HASH = re.compile(r"md5: ([0-9a-f]{32}(?:\.dir)?)")
_RECORDING = re.compile(rf"([^/]+)/[^/]+/{ID_PATTERN}\.\w+")

Tree = dict[str, str]
"""A folder's files, each with its hash."""


@dataclass(frozen=True)
class Objects:
    folder: Path

    def file(self, name: str) -> Path:
        return self.folder / name[:2] / name[2:]

    @cached_property
    def names(self) -> set[str]:
        return {file.parent.name + file.name for file in self.folder.glob("??/*")}

    @cached_property
    def trees(self) -> dict[str, Tree]:
        trees = {}
        for name in (one for one in self.names if one.endswith(_TREE)):
            with suppress(ValueError):
                trees[name] = {entry["relpath"]: entry["md5"] for entry in read_json(self.file(name))}
        return trees

    def tables(self) -> Iterator[pd.DataFrame]:
        """Manifests, splits and ledgers of earlier runs, which know of samples that are long gone."""
        in_trees = {name for tree in self.trees.values() for name in tree.values()}
        for name in self.names - in_trees - set(self.trees):
            if (rows := samples_in(self.file(name))) is not None:
                yield rows


class CleanedCache:
    """Worked out in memory. Only the changes that it gives write anything."""

    def __init__(
        self,
        objects: Objects,
        found: Found,
        pointers: Iterable[Path],
        in_git: Iterable[str],
        own_folders_in_raw: Collection[str],
    ) -> None:
        self._objects, self._person = objects, found.person
        self._paths = {path for path in found.rows["path"] if own_folders([path], (), {found.person.name})}
        self._others_paths = {path.rpartition("#")[0] or path for path in found.others["path"]}
        self._new: dict[str, bytes] = {}
        self._trees = dict(objects.trees)
        self._files: dict[str, str | None] = {}
        outputs = (output for pointer in pointers for output in _outputs(pointer))
        named = dict.fromkeys(in_git, "any.csv") | {output["md5"]: output["path"] for output in outputs}
        self._raw = {
            name: self._tree_without(name) if name in objects.trees else self._file_without(name, named[name])
            for name in objects.names
            if name in named or (name in objects.trees and not _is_output(objects.trees[name]))
        }
        """What takes the place of each state of raw data. None where nothing is left of it."""
        for name, path in named.items():
            is_named_so = not found.person.sources and evened(path) == found.person.name
            if self._raw.get(name, name) != name and (is_named_so or path in own_folders_in_raw):
                self._raw[name] = None

    @property
    def holds_them(self) -> bool:
        return any(name != cleaned for name, cleaned in self._raw.items())

    def repointed(self, pointer: Path) -> bytes | None:
        """A .dvc file's new text. None if it names nothing of theirs, and empty if it names nothing else."""
        text = stated = pointer.read_text(encoding="utf-8")
        for output in _outputs(pointer):
            if (name := self._raw.get(output["md5"], output["md5"])) is None:
                return b""
            files = list(self._trees[name].values()) if name in self._trees else [name]
            facts = {"md5": name, "size": sum(map(self._size, files)), "nfiles": len(files)}
            for key, value in facts.items() if name != output["md5"] else ():
                text = text.replace(f" {key}: {output.get(key)}\n", f" {key}: {value}\n", 1)
        return None if text == stated else text.encode()

    def additions(self) -> Iterator[Change]:
        """Before any pointer moves to them."""
        if states := sum(cleaned not in (None, name) for name, cleaned in self._raw.items()):
            yield Change(
                ".dvc/cache", f"keep {counted(states, 'state')} of raw data without theirs", self._write
            )

    def unneeded(self, lock: str) -> list[Path]:
        """Given the text that dvc.lock will have."""
        needed = self._with_files({*self._raw.values(), *set(_HASH.findall(lock)).difference(self._raw)})
        return [self._objects.file(name) for name in sorted(self._objects.names - needed)]

    def _with_files(self, names: Iterable[str | None]) -> set[str]:
        return {one for name in names if name for one in (name, *self._trees.get(name, {}).values())}

    def _write(self) -> None:
        for name in self._with_files(self._raw.values()).intersection(self._new):
            write_atomically(self._objects.file(name), self._new[name])
            self._objects.file(name).chmod(0o444)

    def _tree_without(self, name: str) -> str | None:
        files = {path: self._file_without(own, path) for path, own in self._trees[name].items()}
        theirs = {path for path, own in files.items() if not own or self._was_theirs(path)}
        # A label may be spelt as they are.
        others = (path for path in files.keys() - theirs if _is_among(path, self._others_paths))
        folders = own_folders(theirs, others, {self._person.name})
        kept = {path: own for path, own in files.items() if own and not is_under(path, folders)}
        if kept == self._trees[name]:
            return name
        entries = [{"md5": own, "relpath": path} for path, own in sorted(kept.items())]
        cleaned = self._added(json.dumps(entries, sort_keys=True).encode(), _TREE) if kept else None
        self._trees |= {cleaned: kept} if cleaned else {}
        return cleaned

    def _was_theirs(self, path: str) -> bool:
        """For a file that no run has read, or a frame of a clip that is gone."""
        if recording := _RECORDING.fullmatch(path):
            return self._person.is_named(recording[1])
        return _is_among(path, self._paths)

    def _file_without(self, name: str, path: str) -> str | None:
        if name not in self._files:
            file, self._files[name] = self._objects.file(name), name
            if not file.exists():
                return name
            if joined_digest([file_digest(file)]) in self._person.contents:
                self._files[name] = None
            elif is_table(path) and (rest := without_rows(file, path, self._person, "")) is not None:
                self._files[name] = self._added(rest) if rest else None
        return self._files[name]

    def _added(self, content: bytes, suffix: str = "") -> str:
        name = hashlib.md5(content, usedforsecurity=False).hexdigest() + suffix
        self._new[name] = content
        return name

    def _size(self, name: str) -> int:
        file = self._objects.file(name)
        return len(self._new[name]) if name in self._new else file.stat().st_size if file.exists() else 0


def pointers_in(workspace: Workspace) -> list[Path]:
    listed = _git(workspace.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    files = {*workspace.raw.glob("*.dvc"), *(workspace.root / name for name in listed)}
    return sorted(file for file in files if file.is_file())


def pointed_to_in_git(root: Path) -> list[str]:
    """By a .dvc file of any commit."""
    return _HASH.findall(_git(root, "log", "--all", "--patch", "--no-color", "--format="))


def _git(root: Path, *arguments: str) -> str:
    command = ["git", *arguments, "--", "*.dvc"]
    return subprocess.run(command, cwd=root, capture_output=True, errors="replace").stdout


def _outputs(pointer: Path) -> list[dict[str, Any]]:
    with suppress(GestureError):
        return [output for output in read_yaml(pointer).get("outs", ()) if "md5" in output]
    return []


def _is_among(file: str, samples: set[str]) -> bool:
    """As a sample or a frame of one. A source may begin at any folder of a tree."""
    parts = file.split("/")
    return not samples.isdisjoint("/".join(own[at:]) for own in (parts, parts[:-1]) for at in range(len(own)))


def _is_output(tree: Tree) -> bool:
    is_listings = all(path.endswith((".jsonl", ".path", ".partial")) for path in tree)
    return is_listings or not _ONLY_IN_OUTPUTS.isdisjoint(tree)
