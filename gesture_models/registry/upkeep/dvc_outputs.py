"""Reading what a stored pointer or dvc.lock names, out of a workspace's DVC cache or remote."""

import logging
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dvc.api import DVCFileSystem
from dvc.repo import Repo

from gesture_models.console import say
from gesture_models.files import write_json
from gesture_models.paths import Workspace
from gesture_models.settings import read_yaml

Output = Mapping[str, Any]
"""An entry of `outs`."""


def locked_outputs(lock: Path) -> dict[str, Output]:
    """By path."""
    stages = read_yaml(lock).get("stages", {}) if lock.exists() else {}
    return {output["path"]: output for stage in stages.values() for output in stage.get("outs", ())}


def recover(workspace: Workspace, output: Output, target: Path) -> None:
    """Writes as much of the file or folder as can be had, and changes nothing in the workspace."""
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    try:
        with Repo(str(workspace.home)) as repo, tempfile.TemporaryDirectory() as scratch:
            config = {key: repo.config[key] for key in ("cache", "remote", "core")}
            config["cache"] = {"dir": str(workspace.home / ".dvc/cache"), **config["cache"]}
            config["core"] = {**config["core"], "no_scm": True}
            # DVC reads by pointer, so the pointer gets a repository of its own.
            (Path(scratch) / ".dvc").mkdir()
            write_json(Path(scratch) / "kept.dvc", {"outs": [{**output, "path": "kept"}]})
            files = DVCFileSystem(scratch, config=config)
            for name in files.find("/kept"):
                file = target / Path(name).relative_to("/kept")
                file.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    files.get_file(name, str(file))
    except Exception as error:  # A remote fails in the ways of its own storage library.
        say(f"DVC cannot give {output['path']}: {error}")
