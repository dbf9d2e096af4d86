"""One line of the preview, and the work that it stands for."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gesture_models.files import write_atomically
from gesture_models.paths import Workspace


@dataclass(frozen=True)
class Change:
    place: str
    what: str
    make: Callable[[], object]
    """Safe to repeat."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shown(workspace: Workspace, path: Path) -> str:
    return str(path.relative_to(workspace.home) if path.is_relative_to(workspace.home) else path)


def is_inside(workspace: Workspace, path: Path) -> bool:
    """A link in the workspace is inside it, and what lies behind that link may not be."""
    return path.parent.resolve().is_relative_to(workspace.home)


def delete(*paths: Path) -> None:
    """Never through a link."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def rewriting(workspace: Workspace, file: Path, what: str, content: str | bytes) -> Change:
    return Change(shown(workspace, file), what, partial(write_atomically, file, content))
