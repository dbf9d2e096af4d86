"""Laying out a new workspace."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import gesture_models
from gesture_models.errors import GestureError
from gesture_models.settings import read_yaml

PARTS = (
    "params.yaml",
    "dvc.yaml",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "flows",
    "data/.gitignore",
    "reports/.gitignore",
    "registry/.gitignore",
    "registry/gates.yaml",
)
_FALLBACK_IDENTITY = {"user.name": "gesture-models", "user.email": "gesture-models@localhost"}


def init_workspace(folder: Path) -> None:
    commit_workspace(folder, lay_out_workspace(folder), "Start a gesture-models workspace")


def lay_out_workspace(folder: Path) -> list[str]:
    """Returns the files that it wrote."""
    files = _template_files()
    if taken := [name for name in files if (folder / name).exists()]:
        raise GestureError(
            f"{folder / taken[0]} already exists, so nothing was written. Choose another folder."
        )
    if not shutil.which("git"):
        raise GestureError("git is not installed, and DVC needs it.")
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    return list(files)


def commit_workspace(folder: Path, files: list[str], message: str) -> None:
    if (folder / ".git").exists():
        return
    # `dvc exp run` and a version's provenance both need a first commit.
    _git(folder, "init", "--quiet")
    for key, value in _FALLBACK_IDENTITY.items():
        if subprocess.run(["git", "config", key], cwd=folder, capture_output=True).returncode:
            _git(folder, "config", key, value)
    _git(folder, "add", "--force", *files)
    _git(folder, "commit", "--quiet", "--message", message)


def default_params() -> Any:
    return read_yaml(_template_files()["params.yaml"])


def _template_files() -> dict[str, Path]:
    package = Path(gesture_models.__file__).parent
    # A wheel carries a copy of these files. In a checkout they are the repository's own.
    root = package / "template" if (package / "template").is_dir() else package.parent
    paths = (path for part in PARTS for path in (root / part, *(root / part).glob("*.py")))
    return {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}


def _git(folder: Path, *arguments: str) -> None:
    result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise GestureError(f"{folder}: git {arguments[0]} failed: {result.stderr.strip()}")
