"""Lists every source's files. Raw folders are not DVC dependencies: their listings are."""

from gesture_models.console import say
from gesture_models.dataset.ingest.presence import has_files, note_drive, why_out_of_reach
from gesture_models.dataset.ingest.scan import write_listing
from gesture_models.errors import GestureError
from gesture_models.files import value_digest, write_atomically
from gesture_models.workspace.project import Project


def run(project: Project) -> None:
    workspace = project.workspace
    stat_cache = workspace.cache / "stats.db"
    for name, source in project.params.sources.items():
        path, listing = workspace.source_path(source.path), workspace.listing(name)
        listed_from, given = listing.with_suffix(".path"), value_digest(source.path)
        is_listed = listing.exists() and listed_from.exists() and listed_from.read_text() == given
        if has_files(path):
            note_drive(source.path, path, stat_cache)
            if not (is_listed and source.immutable):
                write_listing(path, listing, stat_cache)
                write_atomically(listed_from, given)
        elif not is_listed:
            raise GestureError(f"{workspace.params}: sources.{name}.path: {path} is empty or does not exist")
        elif cause := why_out_of_reach(source.path, path, stat_cache):
            say(f"{name}: {cause}, so its last listing stands")
        else:
            raise GestureError(
                f"{workspace.params}: sources.{name}.path: the files of {path} are gone, so nothing was "
                f"trained. To train without them, remove sources.{name}. Or bring them back, or mount their "
                "drive: their listing and sides are kept."
            )
