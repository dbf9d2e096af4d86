"""The WebSocket for live frames. Only the newest frame waits, so that answers never fall behind."""

import asyncio
import base64
import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, WebSocket, WebSocketDisconnect
from pydantic import Field, ValidationError

from gesture_models.errors import GestureError, MediaError
from gesture_models.runtime.events.stream import Stream
from gesture_models.runtime.recognizer import Recognizer
from gesture_models.serve.access import BEARER
from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.limits import RETRY_AFTER, ServiceLimits
from gesture_models.serve.memory import DecodingMemory
from gesture_models.serve.metrics import Metrics
from gesture_models.serve.predictions import Mirrored, recognizer_of
from gesture_models.serve.traffic.answered import Answered
from gesture_models.serve.traffic.observer import Observer
from gesture_models.serve.views import View, view_jpeg
from gesture_models.settings import Settings, explain
from gesture_models.vision.decoding import read_media

SECONDS_BETWEEN_OBSERVED_FRAMES = 1

DESCRIPTION = """\
The WebSocket `/v1/stream` takes `mirrored`, and `task` any number of times (by default, every task). \
A browser gives its token as the subprotocols `["bearer", encodeURIComponent(TOKEN)]`.

Send each frame as a binary message that holds one encoded picture. A text message such as \
`{"time": 12.5, "view": "binary"}` may come before a frame, to give its time in seconds (by default, \
when it arrived) or to ask for it back through a filter (`binary` or `skin`).

Each answer is `{"frame", "dropped", "time", "size", "predictions", "events"}`, with `view` as a base64 \
JPEG if asked for. Landmarks are in a picture of `size`. `frame` counts the frames sent, from 1. Frames \
that arrive while the service is busy replace one another, and `dropped` counts those since the last \
answer. A message that cannot be used is answered with \
`{"frame", "dropped", "error"}`, and the stream goes on.

Each of `events` is `{"time", "label", "score", "command", "task", "version", "kind", "hand", "partner"}`. \
`kind` is `start`, `repeat` (a pose is still held) or `release` (it was let go; this has no command). \
`hand` is `{"id", "handedness", "x", "y"}`, with the palm's middle in a picture of `size`, or null for a \
model that tracks no hands. `partner` is likewise the other hand of a two-handed pose. If a model of the \
stream has a `wake` gesture in `/v1/models`, other gestures give events only in the seconds after it."""


class FrameNote(Settings):
    time: float | None = Field(None, ge=0, le=1e12)
    view: View = "raw"


@dataclass(frozen=True)
class SentFrame:
    number: int
    content: bytes
    arrived: float
    note: str


class Session:
    def __init__(
        self,
        socket: WebSocket,
        catalogue: Catalogue,
        metrics: Metrics,
        memory: DecodingMemory,
        observer: Observer,
        tasks: list[str],
        mirrored: bool,
    ) -> None:
        self._socket = socket
        self._catalogue = catalogue
        self._metrics = metrics
        self._tasks = tasks
        self._mirrored = mirrored
        self._memory = memory
        self._observer = observer
        self._observed_at = -math.inf
        self._newest: asyncio.Queue[SentFrame] = asyncio.Queue(1)
        self._streaming: tuple[list[Recognizer], Stream] | None = None

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._receive())
                group.create_task(self._answer())
        except* WebSocketDisconnect:
            pass

    async def _receive(self) -> None:
        opened, number, note = time.monotonic(), 0, "{}"
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if message.get("text") is not None:
                note = message["text"]
                continue
            if self._newest.full():
                self._newest.get_nowait()
                self._metrics.frames.labels("dropped").inc()
            number += 1
            self._newest.put_nowait(SentFrame(number, message["bytes"], time.monotonic() - opened, note))
            note = "{}"
        raise WebSocketDisconnect

    async def _answer(self) -> None:
        # A thread of its own, so that a long upload never holds up a live picture.
        worker, last = ThreadPoolExecutor(1, "stream"), 0
        try:
            while True:
                frame = await self._newest.get()
                try:
                    answer = await asyncio.get_running_loop().run_in_executor(worker, self._push, frame)
                except GestureError as error:
                    answer = {"error": error.cause if isinstance(error, MediaError) else str(error)}
                self._metrics.frames.labels("refused" if "error" in answer else "answered").inc()
                await self._socket.send_json(
                    {"frame": frame.number, "dropped": frame.number - last - 1, **answer}
                )
                last = frame.number
                if (
                    "error" not in answer
                    and frame.arrived - self._observed_at >= SECONDS_BETWEEN_OBSERVED_FRAMES
                ):
                    self._observed_at = frame.arrived
                    await self._observe()
        finally:
            worker.shutdown(wait=False)

    async def _observe(self) -> None:
        """Models of stills only: a motion is in no one frame."""
        assert self._streaming
        recognizers, stream = self._streaming
        for task, recognizer in self._catalogue.recognizers.items():
            model = recognizer.model
            if recognizer in recognizers and stream.last_frame and not model.bundle.spec.input.reads_clips:
                await self._observer.observe(Answered.of_frame(task, model, stream.last_frame), ExitStack())

    def _push(self, frame: SentFrame) -> dict[str, Any]:
        try:
            note = FrameNote.model_validate_json(frame.note)
        except ValidationError as error:
            raise explain(error, "The text message") from error
        media = read_media(frame.content)
        if media.is_clip:
            raise GestureError("A frame must be one picture. Post clips to /v1/predict")
        with self._memory.reserved_for(media):
            picture = media.middle
        update = self._stream().push(picture, frame.arrived if note.time is None else note.time)
        for event in update.events:
            self._metrics.count(event)
        answer = update.to_dict() | {"size": media.size}
        if note.view != "raw":
            answer["view"] = base64.b64encode(view_jpeg(picture, note.view, self._catalogue)).decode()
        return answer

    def _stream(self) -> Stream:
        """Started again when another task gains its first champion. A stream follows promotions itself."""
        wanted = [
            recognizer
            for task, recognizer in self._catalogue.recognizers.items()
            if task in self._tasks or not (self._tasks or recognizer.model.bundle.spec.input.reads_depth)
        ]
        if not wanted:
            raise GestureError("There is no model for live frames yet")
        if self._streaming is None or self._streaming[0] != wanted:
            self._streaming = wanted, wanted[0].stream(*wanted[1:], mirrored=self._mirrored)
        return self._streaming[1]


def live_routes(
    catalogue: Catalogue, limits: ServiceLimits, metrics: Metrics, memory: DecodingMemory, observer: Observer
) -> APIRouter:
    router = APIRouter()
    sessions: set[Session] = set()
    metrics.streams.set_function(lambda: len(sessions))

    @router.websocket("/v1/stream")
    async def stream(
        socket: WebSocket, task: Annotated[list[str], Query(default_factory=list)], mirrored: Mirrored = False
    ) -> None:
        for name in task:
            recognizer_of(catalogue, name)
        if len(sessions) >= limits.streams:
            raise HTTPException(503, f"Busy with {limits.streams} other streams", RETRY_AFTER)
        sessions.add(session := Session(socket, catalogue, metrics, memory, observer, task, mirrored))
        try:
            await socket.accept(BEARER if BEARER in socket.scope["subprotocols"] else None)
            await session.run()
        finally:
            sessions.remove(session)

    return router
