"""Where a source's files of an earlier day may be now."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.registry.upkeep.dvc_outputs import Output, locked_outputs, recover
from gesture_models.settings import read_yaml
from gesture_models.workspace.params import load_params


def places(name: str, path: str, home: Workspace | None, provenance: Path, scratch: Path) -> Iterator[Path]:
    """The nearest first. DVC is asked only when its turn comes, and what it has goes into `scratch`."""
    if home is None:
        if (given := Path(path).expanduser()).is_absolute():
            yield given
        return
    yield (then := home.source_path(path))
    with suppress(GestureError):
        if (now := load_params(home.params).sources.get(name)) and now.path != path:
            yield home.source_path(now.path)
    for index, (kept, output) in enumerate(_kept_by_dvc(home, provenance)):
        if then.is_relative_to(home.root / kept) or (home.root / kept).is_relative_to(then):
            recover(home, output, scratch / str(index) / kept)
            if then.is_relative_to(home.root):
                yield scratch / str(index) / then.relative_to(home.root)


def _kept_by_dvc(home: Workspace, provenance: Path) -> Iterator[tuple[str, Output]]:
    yield from locked_outputs(provenance / "dvc.lock").items()
    # Today's pointers too: the flow may first have versioned the folder after that run.
    for pointer in (*provenance.glob("*.dvc"), *home.root.glob("data/raw/*.dvc")):
        yield from ((f"data/raw/{output['path']}", output) for output in read_yaml(pointer)["outs"])
