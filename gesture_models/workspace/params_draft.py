"""Editing params.yaml with its comments and layout kept."""

import io
from typing import Any

from ruamel.yaml import YAML

from gesture_models.errors import GestureError
from gesture_models.files import read_text
from gesture_models.paths import Workspace
from gesture_models.settings import MAX_YAML_BYTES
from gesture_models.workspace.params import parse_params
from gesture_models.workspace.project import Project


class ParamsDraft:
    """Nothing here writes the file: `checked` gives the text to write."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._yaml = YAML()
        # A line that is folded again would show as a change, so none is.
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        self.document = self._yaml.load(read_text(workspace.params, MAX_YAML_BYTES))

    def add(self, block: str, name: str, value: dict[str, Any]) -> None:
        if name in self.document[block]:
            raise GestureError(f"params.yaml already has an entry named {name}; choose another name")
        # First in its block: a comment that heads the next block is attached to the last entry of this one.
        self.document[block].insert(0, name, value)

    def add_labels(self, task: str, labels: list[str]) -> None:
        entry = self.document["tasks"][task]
        # Extended in place, a list that two tasks share through an anchor would change both.
        if labels and entry["labels"].anchor.value:
            entry["labels"] = list(entry["labels"])
        entry["labels"].extend(labels)

    def checked(self) -> tuple[str, Project]:
        text = io.StringIO()
        self._yaml.dump(self.document, text)
        params = parse_params(YAML(typ="safe").load(text.getvalue()), self._workspace.params)
        return text.getvalue(), Project(self._workspace, params)
