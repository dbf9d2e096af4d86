"""The routes that answer uploads."""

from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, HTTPException, Query, Request, Response

from gesture_models.hands.footage import Footage
from gesture_models.runtime.recognizer import Recognizer
from gesture_models.serve.access import Access
from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.limits import RETRY_AFTER
from gesture_models.serve.metrics import Metrics
from gesture_models.serve.schemas import PredictionBody, Served, ServedModel
from gesture_models.serve.traffic.answered import Answered
from gesture_models.serve.traffic.observer import Observer
from gesture_models.serve.traffic.tally import TaskTraffic
from gesture_models.serve.uploads import UPLOAD_ROUTE, Uploads
from gesture_models.serve.views import View, view_jpeg
from gesture_models.vision.drawing import BONES
from gesture_models.vision.media import Media

Mirrored = Annotated[bool, Query(description="The camera showed a mirror image.")]


def recognizer_of(catalogue: Catalogue, task: str) -> Recognizer:
    # Read first: a task leaves `waiting` only after it has joined `recognizers`.
    waiting = catalogue.waiting
    if recognizer := catalogue.recognizers.get(task):
        return recognizer
    if task in waiting or not catalogue.recognizers:
        raise HTTPException(503, waiting.get(task, catalogue.why_empty), RETRY_AFTER)
    raise HTTPException(404, f"There is no task {task!r}, only {', '.join(catalogue.recognizers)}")


def prediction_routes(
    catalogue: Catalogue,
    uploads: Uploads,
    metrics: Metrics,
    observer: Observer,
    access: Access,
    workspace: bool,
) -> APIRouter:
    router = APIRouter(tags=["Models"])

    @router.get("/v1/models", summary="List the models in use")
    async def models(request: Request) -> Served:
        """Each task's version, labels and commands, and its wake gesture if it has one."""
        served = [ServedModel.of(*item) for item in catalogue.recognizers.items()]
        return Served(
            models=served,
            waiting=catalogue.waiting,
            workspace=workspace and access.role(request) == "admin",
            admin_token=workspace and access.needs_token,
            bones=list(map(list, BONES)),
        )

    @router.post("/v1/predict/{task}", summary="Label a picture or clip", **UPLOAD_ROUTE)
    async def predict(
        task: str, request: Request, afterwards: BackgroundTasks, mirrored: Mirrored = False
    ) -> PredictionBody:
        """A model for stills reads a clip's middle frame. `none` means no hand, or no known gesture."""
        recognizer = recognizer_of(catalogue, task)

        def work(media: Media) -> tuple[PredictionBody, Answered]:
            model = recognizer.model
            footage = Footage(lambda: media, model.finder, mirrored)
            answers = model.answers(footage)
            fields = model.prediction(answers, footage).to_dict() | {"size": footage.media.original_size}
            body = PredictionBody(task=task, bundle=model.bundle.behaviour, **fields)
            return body, Answered(task, "upload", model, footage, lambda: answers)

        with ExitStack() as files:
            answer, answered = await uploads.process_leaving_open(request, work, files)
            afterwards.add_task(observer.observe, answered, files.pop_all())
        metrics.predictions.labels(task, answer.label).inc()
        return answer

    @router.get("/v1/traffic", summary="Report on the inputs so far")
    def traffic() -> dict[str, TaskTraffic]:
        """By task: scores, the no-hand rate, drift, and how often the challenger disagreed."""
        return observer.report()

    @router.post("/v1/views/{view}", summary="Filter a picture", response_class=_Jpeg, **UPLOAD_ROUTE)
    async def view(view: View, request: Request) -> Response:
        """The picture, or a clip's middle frame, as a model with that `filter` sees it.

        The header `Clip-Seconds` gives a clip's length, and 0 for a picture.
        """

        def work(media: Media) -> Response:
            length = {"Clip-Seconds": f"{media.seconds:.3f}"}
            return _Jpeg(view_jpeg(media.middle, view, catalogue), headers=length)

        return await uploads.process(request, work)

    return router


class _Jpeg(Response):
    media_type = "image/jpeg"
