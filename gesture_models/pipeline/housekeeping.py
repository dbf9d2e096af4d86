"""Keeping what a version was made from, and clearing what nobody needs."""

from pathlib import Path

from gesture_models.console import say
from gesture_models.registry.gate.verdict import Verdicts
from gesture_models.sources.listing import Listing
from gesture_models.workspace.project import Project

MOST_FILES_VERSIONED = 100_000


def recordings(project: Project) -> list[Path]:
    """The folders of data/raw that sources read, relative to the workspace, for DVC to version."""
    workspace, raw = project.workspace, project.workspace.root / "data/raw"
    folders = set()
    for name, source in project.params.sources.items():
        path = workspace.source_path(source.path)
        if source.immutable or raw not in path.parents or not path.exists():
            continue
        folder = raw / path.relative_to(raw).parts[0]
        if (
            folder.is_symlink()
            or sum(1 for _ in Listing.load(path, workspace.listing(name)).files()) > MOST_FILES_VERSIONED
        ):
            say(f"{name} is a link or has over {MOST_FILES_VERSIONED:,} files: only its listing is kept")
        else:
            folders.add(folder.relative_to(workspace.root))
    return sorted(folders)


def prune_registry(project: Project, older_than_days: float) -> dict[str, tuple[int, int]]:
    """For each task, how many runs and versions were deleted."""
    from gesture_models.registry.store import TaskStore, open_registry
    from gesture_models.registry.upkeep.prune import prune

    deleted = {}
    with open_registry(project.workspace) as (client, address):
        for task in project.params.tasks:
            store = TaskStore(client, address, task)
            verdicts = Verdicts.load(project.workspace.verdicts(task)).verdicts
            # A model that was registered before has its version in that earlier run.
            numbers = {verdict.version for verdict in verdicts}
            latest = [str(one.run_id) for one in store.versions() if str(one.version) in numbers]
            deleted[task] = prune(store, older_than_days, latest + [verdict.run_id for verdict in verdicts])
    return deleted
