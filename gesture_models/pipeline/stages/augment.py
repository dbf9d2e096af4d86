"""Fixes how a task's training samples are varied, and shows it. Training varies them afresh each epoch."""

from gesture_models.console import say
from gesture_models.dataset.manifest import read_manifest, real_if_any
from gesture_models.dataset.sheets import save_preview
from gesture_models.files import write_json
from gesture_models.labels import mirror_map
from gesture_models.pipeline.project import Project

PREVIEWED = 8


def run(project: Project, task: str) -> None:
    workspace, settings = project.workspace, project.params.tasks[task]
    mirrored_labels = mirror_map(settings.labels, settings.mirror_pairs)
    plan = {"mirrored_labels": mirrored_labels, "settings": settings.augment.model_dump()}
    write_json(workspace.augmentation(task), plan)
    rows = read_manifest(workspace.split(task))
    rows = real_if_any(rows[rows["side"] == "train"]).sample(frac=1, random_state=0)
    shown = rows.sort_values("form", kind="stable").drop_duplicates("label").head(PREVIEWED)
    sheet = workspace.report(task) / "augmentation.jpg"
    save_preview(sheet, shown, settings.augment, mirrored_labels, project.roots(task))
    say(f"{task}: see reports/{task}/augmentation.jpg")
