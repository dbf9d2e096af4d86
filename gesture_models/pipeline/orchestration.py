"""Running the stale stages as Prefect tasks. DVC still decides what is stale, and keeps dvc.lock current."""

import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.runtime import task_run
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from gesture_models.errors import GestureError, TransientError
from gesture_models.paths import Workspace
from gesture_models.pipeline import graph
from gesture_models.pipeline.graph import Stage
from gesture_models.pipeline.stages.train import SECONDS_VARIABLE, WARM_START_VARIABLE
from gesture_models.workers import core_count
from gesture_models.workspace import status
from gesture_models.workspace.project import Project

DVC = ("dvc", "--wait-for-lock")
# The rest of a budget goes to evaluating and registering.
TRAINING_SHARE = 0.6
# Most of these stages' time is one core importing libraries. The others fill the machine, or its memory.
LIGHT_STEPS = ("validate", "split", "augment", "evaluate")
MOST_LIGHT_STAGES = 4


class BusyError(GestureError):
    """Another flow is running in this workspace."""


@dataclass(frozen=True)
class Limits:
    candidates: Sequence[str] | None = None
    budget_minutes: float | None = None
    warm_start: bool = False

    @classmethod
    def scheduled(cls, folder: str | None) -> "Limits":
        """Read at each run, so that an edit needs no restart of the schedule."""
        schedule = _project(folder).params.schedule
        return cls(schedule.candidates, schedule.budget_minutes, schedule.warm_start)


def _is_transient(_task: Task[Any, Any], _run: TaskRun, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    return isinstance(error, TransientError) or not isinstance(error, GestureError)


@task(cache_policy=NO_CACHE, persist_result=False)
def command(root: Path, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
    get_run_logger().info(f"Started stage {task_run.task_name}")
    status.report("stage", str(task_run.task_name))
    graph.run_command(root, arguments, get_run_logger().info, variables)


@dataclass
class FlowRun:
    project: Project
    limits: Limits
    cluster: TaskRunner[Any] | None
    started: float = field(default_factory=time.monotonic)
    done: list[Stage] = field(default_factory=list)

    def through(self, last_step: str) -> list[str]:
        """Bring `last_step` and all that it needs up to date. Returns the stages that had work to do."""
        root, wanted = self.project.workspace.root, self.limits.candidates
        waves = [
            [stage for stage in wave if stage not in self.done and self._is_wanted(stage, wanted)]
            for wave in graph.waves(root, last_step)
        ]
        while stale := graph.take_next_stale(root, waves):
            self._run_wave(stale)
        return [stage.name for stage in self.done if not stage.always_runs and stage.step != "summary"]

    def here(self, name: str, *arguments: str) -> None:
        self._task(name)(self.project.workspace.root, arguments, {})

    def _is_wanted(self, stage: Stage, candidates: Sequence[str] | None) -> bool:
        if candidates is None or stage.step not in ("train", "evaluate", "register"):
            return True
        tasks = {self.project.params.models[name].task for name in candidates}
        return stage.entry in (tasks if stage.step == "register" else candidates)

    def _run_wave(self, stages: list[Stage]) -> None:
        if self.cluster:
            self._run_wave_on_ray(self.cluster, stages)
        else:
            self._run_wave_here(stages)
        self.done += stages

    def _run_wave_here(self, stages: list[Stage]) -> None:
        at_once = self._at_once({stage.step for stage in stages})
        commands = {stage.name: (*DVC, "repro", "-s", stage.name) for stage in stages}
        with ThreadPoolTaskRunner[Any](max_workers=at_once) as runner:
            self._together(runner, commands, self._training_variables(len(stages), at_once))

    def _at_once(self, steps: set[str]) -> int:
        # It logs dvc.lock as provenance, which DVC rewrites in place whenever another stage ends.
        if "register" in steps:
            return 1
        usual = min(core_count(), MOST_LIGHT_STAGES) if steps.issubset(LIGHT_STEPS) else 1
        return self.project.params.flows.parallel or usual

    def _run_wave_on_ray(self, cluster: TaskRunner[Any], stages: list[Stage]) -> None:
        """DVC's locks hold on one machine only, so workers run bare commands and the driver records them."""
        import ray

        nodes = sum(node["Alive"] for node in ray.nodes()) * (self.project.params.flows.parallel or 1)
        sources = [stage.entry for stage in stages if stage.step == "ingest"]
        remote: dict[str, Sequence[str]] = {
            f"shard {index + 1} of {source}": ("gestures", "shard", source, str(index), str(nodes))
            for source in sources
            for index in range(nodes)
        }
        training = [stage for stage in stages if stage.step == "train"]
        remote |= {stage.name: tuple(shlex.split(stage.command)) for stage in training}
        self._together(cluster, remote, self._training_variables(len(training), nodes))
        for stage in stages:
            record = ("commit", "-f") if stage in training else ("repro", "-s")
            self.here(stage.name, *DVC, *record, stage.name)

    def _together(
        self, runner: TaskRunner[Any], commands: Mapping[str, Sequence[str]], variables: Mapping[str, str]
    ) -> None:
        root = self.project.workspace.root
        futures = [
            runner.submit(self._task(name), {"root": root, "arguments": arguments, "variables": variables})
            for name, arguments in commands.items()
        ]
        for future in futures:
            future.wait()
        for future in futures:
            future.result()

    def _task(self, name: str) -> Task[Any, None]:
        flows = self.project.params.flows
        return command.with_options(
            name=name,
            retries=flows.retries,
            retry_delay_seconds=flows.retry_seconds,
            retry_condition_fn=_is_transient,
        )

    def _training_variables(self, models: int, at_once: int) -> dict[str, str]:
        variables = {WARM_START_VARIABLE: "1"} if self.limits.warm_start else {}
        if budget := self.limits.budget_minutes:
            left = max(budget * 60 - (time.monotonic() - self.started), 0)
            variables[SECONDS_VARIABLE] = str(left * TRAINING_SHARE / max(-(-models // at_once), 1))
        return variables


@contextmanager
def start_run(folder: str | None, limits: Limits | None = None) -> Iterator[FlowRun]:
    project = _project(folder)
    limits = limits or Limits()
    for name in limits.candidates or ():
        project.require("models", name)
    try:
        lock = FileLock(project.workspace.flow_lock, timeout=0).acquire()
    except Timeout as error:
        raise BusyError(f"another flow is running in {project.workspace.root}") from error
    with lock, _cluster(project) as cluster:
        graph.repair(project.workspace.root)
        yield FlowRun(project, limits, cluster)


def _project(folder: str | None) -> Project:
    return Project.of(Workspace.at(Path(folder)) if folder else Workspace.find())


@contextmanager
def _cluster(project: Project) -> Iterator[TaskRunner[Any] | None]:
    flows = project.params.flows
    if not flows.ray_address:
        yield None
        return
    from prefect_ray import RayTaskRunner
    from prefect_ray.context import remote_options

    # Ray itself runs a task again elsewhere when its node is lost.
    options = remote_options(scheduling_strategy="SPREAD", max_retries=flows.retries + 1)
    with RayTaskRunner(flows.ray_address, {"log_to_driver": False}) as ray_runner, options:
        yield ray_runner
