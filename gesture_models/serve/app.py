"""Putting the service together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from gesture_models.errors import GestureError, MediaError
from gesture_models.recording.layout import NoHandError, NotRecordedError
from gesture_models.serve import live
from gesture_models.serve.access import Access
from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.guard import Guard
from gesture_models.serve.limits import RETRY_AFTER, ServiceLimits
from gesture_models.serve.memory import DecodingMemory
from gesture_models.serve.metrics import Measured, Metrics
from gesture_models.serve.predictions import prediction_routes
from gesture_models.serve.schemas import Status, problems
from gesture_models.serve.traffic.challengers import Challengers
from gesture_models.serve.traffic.keeper import Keeper
from gesture_models.serve.traffic.observer import Observer
from gesture_models.serve.uploads import Uploads

if TYPE_CHECKING:
    from gesture_models.serve.studio import Studio

STATIC = Path(__file__).parent / "static"


def create_app(
    catalogue: Catalogue,
    access: Access,
    limits: ServiceLimits,
    studio: "Studio | None",
    challengers: Challengers,
    keeper: Keeper | None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        catalogue.start()
        observer.start()
        yield
        catalogue.stop()
        observer.stop()
        if studio:
            studio.retraining.stop()

    app = FastAPI(
        title="gesture-models",
        version=version("gesture-models"),
        description=live.DESCRIPTION,
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers={
            GestureError: _bad_input,
            RequestValidationError: _bad_parameter,
            OSError: _disk_trouble,
        },
    )
    metrics = Metrics(catalogue)
    memory = DecodingMemory()
    uploads = Uploads(limits, metrics, memory)
    observer = Observer(catalogue, metrics, memory, uploads.is_busy, challengers, keeper)
    # The guard checks the token. This only tells OpenAPI's readers about it.
    bearer = [Depends(HTTPBearer(auto_error=False))] * access.needs_token
    private = APIRouter(dependencies=bearer, responses=problems(401, 403))
    private.include_router(
        prediction_routes(catalogue, uploads, metrics, observer, access, studio is not None)
    )
    if studio:
        # Retraining needs POSIX, and the rest of the service does not.
        from gesture_models.serve.studio import studio_routes

        private.include_router(studio_routes(studio, uploads))
        reports = studio.recordings.workspace.root / "reports"
        reports.mkdir(exist_ok=True)
        app.mount("/reports", StaticFiles(directory=reports))

    @private.get(
        "/metrics", tags=["Operations"], summary="Read the metrics", response_class=PlainTextResponse
    )
    def read_metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @private.post("/v1/session", include_in_schema=False, status_code=204)
    async def sign_in(request: Request, response: Response) -> None:
        access.start_session(request, response)

    @private.delete("/v1/session", include_in_schema=False, status_code=204)
    async def sign_out(request: Request, response: Response) -> None:
        access.end_session(request, response)

    app.include_router(private)
    app.include_router(live.live_routes(catalogue, limits, metrics, memory, observer))

    @app.get("/healthz", tags=["Operations"], summary="Check that the service is alive")
    async def health() -> Status:
        return Status()

    @app.get("/readyz", tags=["Operations"], summary="Check that it can answer", responses=problems(503))
    async def readiness() -> Status:
        """Ready once it has a model, and every model that was named."""
        if not catalogue.is_ready:
            raise HTTPException(503, "Waiting for a model", RETRY_AFTER)
        return Status()

    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    # Windows's registry may call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, access=access)
    if access.origins:
        # Outside the guard: a browser asks before it sends the token, and must be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("Authorization",),
            expose_headers=("Clip-Seconds", "Retry-After"),
            allow_private_network=True,
        )
    app.add_middleware(Measured, metrics=metrics)
    return app


async def _bad_input(_: Request, error: GestureError) -> Response:
    detail = f"The upload: {error.cause}" if isinstance(error, MediaError) else str(error)
    # The page passes over a still with no hand, and stops at any other refusal.
    code = {"code": "no_hand"} if isinstance(error, NoHandError) else {}
    return JSONResponse({"detail": detail, **code}, 404 if isinstance(error, NotRecordedError) else 422)


async def _bad_parameter(_: Request, error: RequestValidationError) -> Response:
    faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    return JSONResponse({"detail": "; ".join(faults)}, 422)


async def _disk_trouble(_: Request, error: OSError) -> Response:
    return JSONResponse({"detail": f"The service cannot use its disk: {error.strerror}"}, 503, RETRY_AFTER)
