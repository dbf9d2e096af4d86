"""Where DVC keeps things for a workspace, and keeping it from running meanwhile."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from dvc.lock import LockError
from dvc.repo import Repo

from gesture_models.errors import TransientError

# Of experiments: the copies that they ran in, and their logs. The queue itself stays.
_TEMPORARY = ("*.damaged", "exps/standalone", "exps/run", "exps/tmp*")


@dataclass(frozen=True)
class DvcState:
    objects: Path
    runs: Path
    index: Path
    """Outside the workspace, but for it alone: the names and hashes of the files that DVC has seen."""
    tmp: Path
    remotes: list[str]

    @classmethod
    def of(cls, root: Path) -> "DvcState":
        logging.getLogger("dvc").setLevel(logging.ERROR)
        with Repo(str(root)) as repo:
            places = (repo.cache.local.path, repo.stage_cache.cache_dir, repo.site_cache_dir, repo.tmp_dir)
            objects, runs, index, tmp = map(Path, places)
            return cls(objects, runs, index, tmp, list(repo.config["remote"]))

    @property
    def temporary(self) -> list[Path]:
        return [self.index, *(path for pattern in _TEMPORARY for path in self.tmp.glob(pattern))]


@contextmanager
def dvc_held_still(root: Path) -> Iterator[None]:
    """DVC lets go of its lock while a stage runs, and notes that process in a second file."""
    busy = TransientError(f"DVC is running in {root}, so nothing was changed. Try again when it has ended.")
    with Repo(str(root)) as repo:
        lock, notes = repo.lock, Path(repo.tmp_dir) / "rwlock"
    try:
        lock.lock()
    except LockError as error:
        raise busy from error
    try:
        with suppress(FileNotFoundError, ValueError):
            writers = json.loads(notes.read_bytes()).get("write", {}).values()
            if any(psutil.pid_exists(writer["pid"]) for writer in writers):
                raise busy
        yield
    finally:
        lock.unlock()
