"""Editing params.yaml, and checking the result before it is written."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.workspace.params import parse_params
from gesture_models.workspace.project import Project
from gesture_models.workspace.yaml_draft import YamlDraft, own


class ParamsDraft(YamlDraft):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.params)
        self._workspace = workspace

    def add(self, block: str, name: str, value: dict[str, Any]) -> None:
        if name in self.document[block]:
            raise GestureError(f"params.yaml already has an entry named {name}; choose another name")
        self.document[block].insert(0, name, CommentedMap(value))

    def add_labels(self, task: str, labels: list[str]) -> None:
        if labels:
            own(self.document["tasks"][task], "labels").extend(labels)

    def checked(self) -> tuple[str, Project]:
        text = self.text()
        return text, Project(self._workspace, parse_params(YAML(typ="safe").load(text), self.file))
