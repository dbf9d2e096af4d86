"""Telling people what a flow found: Prefect artifacts, and a notification block."""

import re
from typing import Any

from prefect.artifacts import create_markdown_artifact
from prefect.blocks.core import Block

from gesture_models.dataset.validation.records import SUBJECTS, SUMMARY_FILE, DataReport
from gesture_models.files import read_record
from gesture_models.pages import render
from gesture_models.pipeline.stages import summary
from gesture_models.registry.gate.verdict import Verdict, Verdicts
from gesture_models.workspace.project import Project


def publish_data_reports(project: Project) -> None:
    for task in project.params.tasks:
        for subject in SUBJECTS:
            if (file := project.workspace.report(task) / subject / SUMMARY_FILE).exists():
                _publish(task, f"{subject} report", read_record(file, DataReport))


def publish_verdicts(project: Project, task: str) -> list[Verdict]:
    verdicts = Verdicts.load(project.workspace.verdicts(task)).verdicts
    rows = {
        row[0]: dict(zip(summary.HEADINGS[1:], row[1:], strict=True)) for row in map(summary.row, verdicts)
    }
    _publish(task, "verdicts", DataReport(summary.notes(verdicts), {"Models": rows}))
    return verdicts


def notify(project: Project, subject: str, body: str) -> None:
    if block := project.params.flows.notify_block:
        notifier: Any = Block.load(block)
        notifier.notify(body, subject)


def _publish(task: str, subject: str, report: DataReport) -> None:
    markdown = render("artifact.md", title=f"{task}: {subject}", **vars(report))
    create_markdown_artifact(markdown, key=re.sub(r"[^a-z0-9]", "-", f"{task} {subject}".lower()))
