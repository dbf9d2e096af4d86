"""A workspace with its params: what every stage starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.pipeline.params import Params, load_params
from gesture_models.sources.listing import root_of
from gesture_models.workspace import Workspace

if TYPE_CHECKING:
    from gesture_models.dataset.cache import Cache
    from gesture_models.training.train import TaskData
    from gesture_models.vision.views import View

FAILURE_FILE = "failure.txt"


@dataclass(frozen=True)
class Project:
    workspace: Workspace
    params: Params

    @classmethod
    def of(cls, workspace: Workspace) -> "Project":
        return cls(workspace, load_params(workspace.params))

    def require(self, block: str, name: str) -> None:
        if name not in (known := getattr(self.params, block)):
            raise GestureError(f"{self.workspace.params}: {block} has no {name!r}, only {', '.join(known)}")

    def roots(self, task: str) -> dict[str, Path]:
        sources = self.params.sources_of(task)
        return {name: root_of(self.workspace.source_path(source.path)) for name, source in sources.items()}

    @property
    def networks_folder(self) -> Path | None:
        return self.workspace.source_path(self.params.hand_networks) if self.params.hand_networks else None

    def cache(self, task: str) -> "Cache":
        from gesture_models.dataset.cache import Cache

        clips = self.params.tasks[task].clips
        return Cache(self.workspace.cache, clips, self.params.tracker, self.networks_folder)

    def task_data(self, task: str) -> "TaskData":
        from gesture_models.dataset.manifest import read_manifest
        from gesture_models.dataset.settings import Augmentation
        from gesture_models.training.train import TaskData

        rows, plan = read_manifest(self.workspace.split(task)), read_json(self.workspace.augmentation(task))
        augmentation = Augmentation(**plan["settings"])
        return TaskData(rows, self.cache(task), self.roots(task), plan["mirrored_labels"], augmentation)

    def views(self, name: str) -> "list[View]":
        """What the task's pixel models will need of a source, and it can give."""
        from gesture_models.vision.views import View

        source = self.params.sources[name]
        specs = (model.spec for model in self.params.models_of(source.task).values())
        views = {View.of(spec) for spec in specs if spec.reads_pixels}
        return [view for view in views if source.tracks_hands or view.region != "hand"]

    def source_notes(self, task: str) -> dict[str, dict[str, Any]]:
        return {
            name: read_json(self.workspace.source_note(task, name)) for name in self.params.sources_of(task)
        }

    def failure(self, model: str) -> str:
        """Why the model's last training or evaluation failed, if it did."""
        task = self.params.models[model].task
        for folder in (self.workspace.trained(task, model), self.workspace.evaluated(task, model)):
            if (folder / FAILURE_FILE).exists():
                return (folder / FAILURE_FILE).read_text(encoding="utf-8")
        return ""
