"""Fixes how a task's training samples are varied, and shows it. Training varies them afresh each epoch."""

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.contact_sheets import save_preview
from gesture_models.dataset.manifest import SUPPLIED, read_manifest, real_if_any, usable
from gesture_models.dataset.settings import Task
from gesture_models.dataset.two_handed import two_handed_labels
from gesture_models.files import write_json
from gesture_models.labels import NONE, mirror_map
from gesture_models.synthetic.catalogue import SIDEWAYS_POSES
from gesture_models.workspace.project import Project

PREVIEWED = 8


def run(project: Project, task: str) -> None:
    workspace, settings = project.workspace, project.params.tasks[task]
    rows = read_manifest(workspace.split(task))
    two_handed = two_handed_labels(rows[rows["side"] != "test"], settings.two_handed)
    mirrored_labels = _mirrored_labels(settings, rows, two_handed.labels)
    plan = {"mirrored_labels": mirrored_labels, "settings": settings.augment.model_dump()}
    stated = {} if settings.two_handed is None else {"two_handed": settings.two_handed}
    write_json(workspace.augmentation(task), plan | stated)
    rows = real_if_any(rows[(rows["side"] == "train") & (rows["source"] != SUPPLIED)]).sample(
        frac=1, random_state=0
    )
    shown = rows.sort_values("form", kind="stable").drop_duplicates("label").head(PREVIEWED)
    sheet = workspace.report(task) / "augmentation.jpg"
    save_preview(sheet, shown, settings.augment, mirrored_labels, project.cache(task).roots)
    unknown = [
        label for label in usable(rows)["label"].unique() if label != NONE and not mirrored_labels[label]
    ]
    if unknown and settings.augment.mirror:
        say(f"{task}: never mirrored, unless tasks.{task}.mirror_pairs names the image: {', '.join(unknown)}")
    if two_handed.labels:
        listed = ", ".join(two_handed.labels)
        say(f"{task}: shown with both hands, unless tasks.{task}.two_handed lists others: {listed}")
    say(f"{task}: see reports/{task}/augmentation.jpg")


def _mirrored_labels(settings: Task, rows: pd.DataFrame, two_handed: list[str]) -> dict[str, str | None]:
    """A label with no sample is no output, and so no label's mirror image."""
    shown = {*usable(rows)["label"], NONE}
    # A hand of a pair that lies sideways points at the other, and in no direction.
    named = rows[(rows["resembles"] != "") & ~rows["label"].isin(two_handed)]
    sideways = named["resembles"].isin(SIDEWAYS_POSES).groupby(named["label"]).mean()
    known = mirror_map(
        [label for label in settings.labels if label in shown],
        [pair for pair in settings.mirror_pairs if shown.issuperset(pair)],
        settings.clips,
        directed={
            *sideways.index[sideways >= 0.5],
            *(label for pair in settings.mirror_pairs for label in pair),
        },
    )
    return {label: known.get(label) for label in settings.labels}
