"""Making a workspace, and running its stages."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import click

from gesture_models.cli.options import FOLDER
from gesture_models.console import say
from gesture_models.extras import install_command
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import STAGES


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Lay out a workspace in DIR."""
    from gesture_models.workspace.scaffold import init_workspace

    init_workspace(folder)
    say(f"Made a workspace in {folder}. Run `dvc repro` there, or bring data with `gestures sources add`.")
    if not find_spec("dvc"):
        say(f"Both need the platform extra. Install it with: {install_command('platform')}")


@click.command(hidden=True)
@click.argument("name", type=click.Choice(list(STAGES)))
@click.argument("entry", required=False)
def stage(name: str, entry: str | None) -> None:
    """Run one stage of dvc.yaml."""
    from gesture_models.workspace.project import Project

    project = Project.of(Workspace.of_stage())
    if block := STAGES[name]:
        project.require(block, entry or "")
    import_module(f"gesture_models.pipeline.stages.{name}").run(project, *([entry] if block else []))


@click.command(hidden=True)
@click.argument("source")
@click.argument("index", type=click.IntRange(0))
@click.argument("count", type=click.IntRange(1))
def shard(source: str, index: int, count: int) -> None:
    """Fill the cache with one of COUNT parts of a source."""
    from gesture_models.pipeline.stages.ingest import read
    from gesture_models.workspace.project import Project

    say(f"{source}: {read(Project.of(Workspace.find()), source, (index, count)).decoded:,} decoded")


@click.command()
def schedule() -> None:
    """Serve the retrain flow on the cron in params.yaml."""
    from gesture_models.pipeline.schedule import serve_schedule

    serve_schedule(Workspace.find())


@click.command()
def repair() -> None:
    """Set aside DVC files that a kill cut short. The flows do this themselves."""
    from gesture_models.pipeline.graph import repair as set_aside

    if not set_aside(Workspace.find().root):
        say("Nothing needs repair.")


COMMANDS = (init, stage, shard, schedule, repair)
