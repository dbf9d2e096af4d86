"""A workspace with its params: what every stage starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gesture_models.errors import GestureError
from gesture_models.files import read_json
from gesture_models.paths import Workspace
from gesture_models.sources.listing import root_of
from gesture_models.workspace.params import Params, load_params

if TYPE_CHECKING:
    from gesture_models.dataset.loading.cache import Cache
    from gesture_models.training.train import TaskData
    from gesture_models.vision.crops import Crop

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

    @property
    def networks_folder(self) -> Path | None:
        return self.workspace.source_path(self.params.hand_networks) if self.params.hand_networks else None

    def cache(self, task: str) -> "Cache":
        from gesture_models.dataset.loading.cache import Cache

        sources = self.params.sources_of(task)
        roots = {name: root_of(self.workspace.source_path(source.path)) for name, source in sources.items()}
        clips = self.params.tasks[task].clips
        return Cache(self.workspace.cache, clips, self.params.tracker, self.networks_folder, roots)

    def task_data(self, task: str) -> "TaskData":
        from gesture_models.dataset.manifest import read_manifest
        from gesture_models.features.augment.settings import Augmentation
        from gesture_models.training.train import TaskData

        rows, plan = read_manifest(self.workspace.split(task)), read_json(self.workspace.augmentation(task))
        augmentation = Augmentation(**plan["settings"])
        return TaskData(rows, self.cache(task), plan["mirrored_labels"], augmentation, plan.get("two_handed"))

    def crops(self, name: str) -> "list[Crop]":
        """What the task's pixel models will need of a source, and it can give."""
        from gesture_models.features.base import ModelInput

        source = self.params.sources[name]
        models = self.params.models_of(source.task).values()
        crops = {crop for model in models for crop in ModelInput.of(model.spec).crops}
        return [crop for crop in crops if source.tracks_hands or crop.region != "hand"]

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
