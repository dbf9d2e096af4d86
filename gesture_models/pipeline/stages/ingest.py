"""Reads one source into a manifest, decoding and tracking whatever the cache lacks."""

from gesture_models.console import printable, say
from gesture_models.dataset.ingest.rows import Ingested, ingest
from gesture_models.dataset.manifest import write_manifest
from gesture_models.files import write_json
from gesture_models.forgotten import Forgotten
from gesture_models.sources.kinds import KINDS
from gesture_models.sources.listing import Listing
from gesture_models.workspace.project import Project


def run(project: Project, name: str) -> None:
    workspace, source = project.workspace, project.params.sources[name]
    ingested = read(project, name)
    write_manifest(workspace.manifest(source.task, name), ingested.rows)
    kind = KINDS[source.kind]
    synthetic = bool(ingested.rows["synthetic"].all())
    licence = source.licence or ("Apache-2.0" if synthetic else kind.licence)
    note = {"licence": licence, "credit": kind.credit, "left_out": ingested.left_out}
    passed_over = {cause: files.paths for cause, files in ingested.unused.items()}
    write_json(workspace.source_note(source.task, name), note | {"passed_over": passed_over})
    say(f"{name}: {len(ingested.rows):,} {'synthetic ' * synthetic}samples, {ingested.decoded:,} decoded")
    for why, count in ingested.left_out.items():
        say(f"  {count:,} {printable(why)}")


def read(project: Project, name: str, shard: tuple[int, int] = (0, 1)) -> Ingested:
    """Shard (i, n) takes every nth sample from the ith, which is how a cluster fills the cache."""
    params, workspace = project.params, project.workspace
    source = params.sources[name]
    listing = Listing.load(workspace.source_path(source.path), workspace.listing(name))
    # Cutting the models' crops now saves a second decode. They are not outputs, so they are not deps.
    crops = project.crops(name)
    task, forgotten = params.tasks[source.task], Forgotten.load(workspace.forgotten)
    return ingest(name, source, task, listing, project.cache(source.task), crops, shard, forgotten)
