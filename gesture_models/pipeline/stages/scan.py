"""Lists every source's files. Raw folders are not DVC dependencies: their listings are."""

from gesture_models.console import say
from gesture_models.errors import GestureError
from gesture_models.files import value_digest, write_atomically
from gesture_models.pipeline.project import Project
from gesture_models.sources.scan import write_listing


def run(project: Project) -> None:
    workspace = project.workspace
    for name, source in project.params.sources.items():
        path, listing = workspace.source_path(source.path), workspace.listing(name)
        listed_from, given = listing.with_suffix(".path"), value_digest(source.path)
        is_listed = listing.exists() and listed_from.exists() and listed_from.read_text() == given
        if is_listed and source.immutable:
            continue
        # An empty folder is what a drive that is not mounted looks like.
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            write_listing(path, listing, workspace.cache / "stats.db")
            write_atomically(listed_from, given)
        elif is_listed:
            say(f"{name}: {path} is absent, so its last listing stands")
        else:
            raise GestureError(f"{workspace.params}: sources.{name}.path: {path} is empty or does not exist")
