"""The routes that need a workspace: recordings, results and retraining."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Protocol

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from gesture_models.dataset.validation.records import SUBJECTS, SUMMARY_FILE, DataReport
from gesture_models.files import read_record
from gesture_models.paths import Workspace
from gesture_models.recording.layout import RecordedTask, Recording
from gesture_models.registry.gate.verdict import Verdict, Verdicts
from gesture_models.serve.predictions import Mirrored
from gesture_models.serve.retraining import Progress, Retraining
from gesture_models.serve.schemas import problems
from gesture_models.serve.uploads import UPLOAD_ROUTE, Uploads
from gesture_models.vision.decoding import read_media
from gesture_models.vision.encoding import webp_preview
from gesture_models.vision.media import Media

PREVIEW_PIXELS = 240


class Recordings(Protocol):
    """The pipeline's recorder. The command line hands it over, since a serve-only install lacks it."""

    workspace: Workspace

    def tasks(self) -> list[RecordedTask]: ...
    def task(self, task: str) -> RecordedTask: ...
    def add(self, task: str, label: str, person: str, media: Media, mirrored: bool) -> Recording: ...
    def file(self, task: str, recording: str) -> Path: ...
    def remove(self, task: str, recording: str) -> None: ...
    def restore(self, task: str, recording: str) -> Recording: ...


@dataclass(frozen=True)
class Studio:
    recordings: Recordings
    retraining: Retraining


@dataclass(frozen=True)
class Report(DataReport):
    url: str


class Results(BaseModel):
    verdicts: list[Verdict] = Field(description="Of the last run, best first.")
    reports: dict[str, Report] = Field(description="`data` and `split`, where they exist.")


def studio_routes(studio: Studio, uploads: Uploads) -> APIRouter:
    recordings, retraining, workspace = studio.recordings, studio.retraining, studio.recordings.workspace
    router = APIRouter(tags=["Workspace"], responses=problems(404, 409, 422))
    changing = threading.Lock()

    @contextmanager
    def between_runs() -> Iterator[None]:
        """A run reads the recordings and params.yaml several times, and must find them the same."""
        with changing:
            if retraining.is_running:
                raise HTTPException(409, "Retraining is under way. Wait for it to end, or stop it")
            yield

    @router.get("/v1/tasks", summary="List the tasks and their recordings")
    def tasks() -> list[RecordedTask]:
        """`advice` says what a new gesture still needs."""
        return recordings.tasks()

    @router.post("/v1/tasks/{task}/recordings", summary="Keep a recording", status_code=201, **UPLOAD_ROUTE)
    async def record(
        task: str, label: str, person: str, request: Request, mirrored: Mirrored = False
    ) -> Recording:
        """A new label joins the task in params.yaml. A still in which no hand is found is refused."""

        def work(media: Media) -> Recording:
            with between_runs():
                return recordings.add(task, label, person, media, mirrored)

        return await uploads.process(request, work)

    @router.get(
        "/v1/tasks/{task}/recordings/{recording}", summary="Preview a recording", response_class=_Webp
    )
    def preview(task: str, recording: str) -> Response:
        return _Webp(webp_preview(read_media(recordings.file(task, recording)), PREVIEW_PIXELS))

    @router.delete("/v1/tasks/{task}/recordings/{recording}", summary="Delete a recording", status_code=204)
    def delete(task: str, recording: str) -> None:
        """It moves to data/trash."""
        with between_runs():
            recordings.remove(task, recording)

    @router.post("/v1/tasks/{task}/recordings/{recording}/restore", summary="Undo a deletion")
    def restore(task: str, recording: str) -> Recording:
        with between_runs():
            return recordings.restore(task, recording)

    @router.get("/v1/tasks/{task}/results", summary="Show the last verdicts and data reports")
    def results(task: str) -> Results:
        name = recordings.task(task).name
        found = Results(verdicts=[], reports={})
        # Each is absent before the first run, and while a run writes it again.
        with suppress(FileNotFoundError):
            found.verdicts = Verdicts.load(workspace.verdicts(name)).verdicts
        for subject in SUBJECTS:
            with suppress(FileNotFoundError):
                summary = read_record(workspace.report(name) / subject / SUMMARY_FILE, DataReport)
                found.reports[subject] = Report(**vars(summary), url=f"/reports/{name}/{subject}/index.html")
        return found

    @router.get("/v1/retrain", summary="Show how retraining is going")
    def progress() -> Progress:
        return retraining.progress()

    @router.post("/v1/retrain", summary="Start the retrain flow", status_code=202)
    def retrain(
        model: Annotated[list[str], Query(default_factory=list, description="Train only these models.")],
    ) -> Progress:
        known = [name for task in recordings.tasks() for name in task.models]
        if unknown := [name for name in model if name not in known]:
            raise HTTPException(422, f"There is no model {unknown[0]!r}, only {', '.join(known)}")
        with between_runs():
            retraining.start(model)
        return retraining.progress()

    @router.delete("/v1/retrain", summary="Stop retraining")
    def stop() -> Progress:
        """The next run keeps the stages that had finished."""
        retraining.stop()
        return retraining.progress()

    return router


class _Webp(Response):
    media_type = "image/webp"
