"""The stage graph, and what in it is stale, as DVC sees them."""

import json
import logging
import os
import re
import subprocess
import sysconfig
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import networkx
from dvc.dvcfile import Lockfile
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo

from gesture_models.console import say
from gesture_models.errors import GestureError, TransientError

ERROR_LINES = 25


@dataclass(frozen=True)
class Stage:
    name: str
    command: str
    always_runs: bool

    @property
    def step(self) -> str:
        return self.name.partition("@")[0]

    @property
    def entry(self) -> str:
        return self.name.partition("@")[2]


def waves(root: Path, last_step: str) -> list[list[Stage]]:
    """The stages that `last_step` needs, in groups that depend only on earlier groups."""
    with _repo(root) as repo:
        graph = repo.index.graph.reverse()
        ends = [node for node in graph if node.cmd and node.name.partition("@")[0] == last_step]
        needed = graph.subgraph({*ends, *(node for end in ends for node in networkx.ancestors(graph, end))})
        return [
            sorted(
                (Stage(node.name, node.cmd, node.always_changed) for node in wave if node.cmd),
                key=lambda stage: stage.name,
            )
            for wave in networkx.topological_generations(needed)
        ]


def take_next_stale(root: Path, waves: list[list[Stage]]) -> list[Stage]:
    """Removes waves up to the first with work to do, and returns that work. Empty when none is left."""
    # DVC takes a second to read the graph, so it does so once, however many waves have nothing to do.
    with _repo(root) as repo, lock_repo(repo):
        known = cache(lambda: {stage.addressing.rpartition(":")[2]: stage for stage in repo.index.stages})
        while waves:
            if stale := [one for one in waves.pop(0) if one.always_runs or known()[one.name].status()]:
                return stale
    return []


def has_remote(root: Path) -> bool:
    with _repo(root) as repo:
        return bool(repo.config["core"].get("remote"))


def repair(root: Path) -> list[Path]:
    """Set aside the DVC files that a kill cut short. Its run cache then restores the finished stages."""
    damaged = []
    try:
        json.loads((root / ".dvc/tmp/rwlock").read_bytes())
    except ValueError:
        damaged.append(root / ".dvc/tmp/rwlock")
    except FileNotFoundError:
        pass
    with _repo(root) as repo:
        try:
            Lockfile(repo, str(root / "dvc.lock")).load()
        except DvcException:
            damaged.append(root / "dvc.lock")
    for path in damaged:
        path.replace(root / f".dvc/tmp/{path.name}.damaged")
        say(f"{path} was cut short, and has been moved to .dvc/tmp/{path.name}.damaged")
    return damaged


def run_command(
    root: Path, command: Sequence[str], report: Callable[[str], object], variables: Mapping[str, str]
) -> None:
    """FlowRun with this environment's `dvc` and `gestures`, whether or not it is activated."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    tail: deque[str] = deque(maxlen=ERROR_LINES)
    with subprocess.Popen(
        command,
        cwd=root,
        env={**os.environ, **variables, "PATH": path, "PWD": str(root)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        for line in process.stdout or ():
            if line.strip() and not _DVC_CHATTER.match(line):
                tail.append(line.rstrip())
                report(tail[-1])
    if process.returncode:
        stated = re.search(r"exited with (\d+)$", "".join(tail))
        is_bad_input = (int(stated[1]) if stated else process.returncode) == GestureError.exit_status
        raise (GestureError if is_bad_input else TransientError)(
            "\n".join([f"{' '.join(command)} failed:", *tail])
        )


_DVC_CHATTER = re.compile(
    r"Running stage |> gestures |(Updating|Generating) lock file"
    r"|To (track|enable) |Use `dvc push`|\t(git|dvc) "
)


def _repo(root: Path) -> Repo:
    logging.getLogger("dvc").setLevel(logging.ERROR)
    return Repo(str(root), _wait_for_lock=True)
