"""Getting any model of stills into MediaPipe's form, with the workspace's samples where that takes some."""

from gesture_models.console import printable, say
from gesture_models.errors import GestureError
from gesture_models.export.folder import TASK_FILE, ExportFolder
from gesture_models.export.landmarks_alone import reads_landmarks
from gesture_models.export.mediapipe_task import TaskFile, one_handed_labels
from gesture_models.labels import NONE
from gesture_models.paths import Workspace
from gesture_models.training.distillation import STAND_IN, agreement, stand_in
from gesture_models.training.train import TaskData
from gesture_models.workspace.project import Project

LEFT_BEHIND = (
    "the further searches for small, dark or cropped hands",
    "motions",
    "the trigger, which turns a stream of labels into events and commands",
)


def add_mediapipe(export: ExportFolder) -> None:
    bundle = reader = export.bundle
    spec = bundle.spec
    if one_handed_labels(spec) == [NONE]:
        raise GestureError(
            f"MediaPipe classifies one hand at a time, and every gesture of {spec.task} takes both. "
            "Use --litert, or run `gestures serve`."
        )
    is_exact = reads_landmarks(spec.input) and not spec.input.kind.appearance
    data = None if is_exact else _task_data(spec.task)
    if not reads_landmarks(spec.input):
        if data is None:
            raise GestureError(
                f"{spec.name} reads pixels and MediaPipe classifies landmarks, so a stand-in must learn its "
                f"answers. Run this in a workspace with the pictures of {spec.task}, after `dvc repro`."
            )
        say(f"{spec.name} reads pixels, so a {STAND_IN} learns its answers for MediaPipe")
        reader = stand_in(bundle, data, export.scratch / "stand-in")
    task = TaskFile.of(reader)

    left_behind = list(LEFT_BEHIND)
    if not is_exact:
        left_behind.append("all that the model sees of a picture beyond one hand's landmarks")
    if spec.two_handed:
        left_behind.append(f"the labels that take both hands: {', '.join(spec.two_handed)}")
    if lost := [label for label in one_handed_labels(spec) if label not in task.labels]:
        left_behind.append(f"the labels that the model gave to no training picture: {', '.join(lost)}")
    agreed = agreement(bundle, task.labels_of, data) if data else None
    export.add_task(task, left_behind, agreed)
    unmeasured = "gives the bundle's scores for the same hand"
    if not is_exact:
        unmeasured = f"was not compared with the bundle on pictures, as {spec.task} has none here to test on"
    say(f"{TASK_FILE} {agreed or unmeasured}. It leaves behind:")
    for part in left_behind:
        say(f"  {printable(part)}")


def _task_data(task: str) -> TaskData | None:
    workspace = Workspace.nearest()
    if not workspace or not workspace.augmentation(task).exists():
        return None
    project = Project.of(workspace)
    data = project.task_data(task) if task in project.params.tasks else None
    # An earlier release's split lacks columns that training now reads.
    return data if data and "handedness" in data.rows else None
