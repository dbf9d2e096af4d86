"""What a workspace that `gestures rebuild` made knows of the version that it trains again."""

from dataclasses import asdict, dataclass

from gesture_models.console import say
from gesture_models.files import read_json, write_json
from gesture_models.paths import Workspace, in_experiment
from gesture_models.runtime.bundle import SPEC_FILE, behaviour_of
from gesture_models.runtime.store.embedded import EmbeddedStore
from gesture_models.runtime.store.lookup import Address
from gesture_models.training.outputs import BUNDLE_FOLDER

ORIGINAL_FILE = "rebuilt.json"


@dataclass(frozen=True)
class Original:
    task: str
    version: str
    model: str
    data_fingerprint: str
    behaviour: str

    def save(self, workspace: Workspace) -> None:
        write_json(workspace.home / ORIGINAL_FILE, asdict(self))


def moves_no_alias(workspace: Workspace) -> bool:
    """A rebuilt workspace has the labels and controls of its day, which must not reach a team's champion."""
    is_rebuilt = (workspace.home / ORIGINAL_FILE).exists()
    uses_own_store = Address.of(workspace).embedded == EmbeddedStore(workspace.registry)
    return in_experiment() or (is_rebuilt and not uses_own_store)


def compare_with_original(workspace: Workspace, data_fingerprint: str) -> None:
    if not (file := workspace.home / ORIGINAL_FILE).exists():
        return
    original = Original(**read_json(file))
    spec = workspace.trained(original.task, original.model) / BUNDLE_FOLDER / SPEC_FILE
    data = "the same data" if data_fingerprint == original.data_fingerprint else "other data"
    is_same = spec.exists() and behaviour_of(read_json(spec)) == original.behaviour
    bundle = "the same bundle" if is_same else "another bundle"
    say(f"Against {original.task}/{original.version}: {data}, and {bundle}")
