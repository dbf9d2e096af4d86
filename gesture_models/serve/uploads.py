"""Taking in an uploaded picture or clip, and working on it without taking on too much."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Message

from gesture_models.serve.limits import RETRY_AFTER, UPLOAD_SECONDS, ServiceLimits
from gesture_models.serve.memory import DecodingMemory
from gesture_models.serve.metrics import Metrics
from gesture_models.serve.schemas import problems
from gesture_models.vision.decoding import read_media
from gesture_models.vision.media import Media
from gesture_models.workers import core_count

Result = TypeVar("Result")

# A larger upload waits on disk.
_IN_MEMORY_BYTES = 1 << 20
_BYTES = {"type": "string", "format": "binary"}
UPLOAD_ROUTE: dict[str, Any] = {
    "openapi_extra": {
        "requestBody": {
            "description": "A picture, video or GIF: as the whole body, or as the one file of a form.",
            "required": True,
            "content": {
                "application/octet-stream": {"schema": _BYTES},
                "multipart/form-data": {
                    "schema": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}
                },
            },
        }
    },
    "responses": problems(400, 404, 408, 413, 422, 503),
}


class Uploads:
    def __init__(self, limits: ServiceLimits, metrics: Metrics, memory: DecodingMemory) -> None:
        self._memory = memory
        self._limits = limits
        self._in_progress = 0
        metrics.uploads.set_function(lambda: self._in_progress)
        # The networks and decoders release the GIL, so threads use every core and share one model.
        self._workers = ThreadPoolExecutor(core_count(), "upload")

    def is_busy(self) -> bool:
        """Whether one more would leave no core free."""
        return self._in_progress >= core_count() - 1

    async def process(self, request: Request, work: Callable[[Media], Result]) -> Result:
        with ExitStack() as files:
            return await self.process_leaving_open(request, work, files)

    async def process_leaving_open(
        self, request: Request, work: Callable[[Media], Result], files: ExitStack
    ) -> Result:
        """Refuses before reading the body where it can, so that a refusal is quick and costs no memory."""
        self._check_size(int(request.headers.get("content-length", 0)))
        if self._in_progress >= self._limits.uploads:
            raise HTTPException(503, f"Busy with {self._limits.uploads} other uploads", RETRY_AFTER)
        self._in_progress += 1
        try:
            content = await self._read(request, files)
            return await asyncio.get_running_loop().run_in_executor(self._workers, self._do, work, content)
        finally:
            self._in_progress -= 1

    def _do(self, work: Callable[[Media], Result], content: IO[bytes]) -> Result:
        media = read_media(content)
        with self._memory.reserved_for(media):
            return work(media)

    async def _read(self, request: Request, files: ExitStack) -> IO[bytes]:
        received = 0

        async def receive() -> Message:
            nonlocal received
            message = await request.receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                content = await _content(Request(request.scope, receive), files)
        except TimeoutError as error:
            raise HTTPException(408, f"The upload took over {UPLOAD_SECONDS} s") from error
        except ClientDisconnect as error:
            raise HTTPException(400, "The upload was cut short") from error
        if not content.seek(0, os.SEEK_END):
            raise HTTPException(422, "The upload is empty. Send a picture or clip as the body")
        return content

    def _check_size(self, size: int) -> None:
        if size > self._limits.upload_mb << 20:
            raise HTTPException(413, f"The upload is over the limit of {self._limits.upload_mb} MB")


async def _content(request: Request, files: ExitStack) -> IO[bytes]:
    # curl calls a raw body a URL-encoded form, so only a multipart form is taken at its word.
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        file = files.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115
        async for chunk in request.stream():
            file.write(chunk)
        return file
    form = await request.form(max_files=1)
    for _, value in form.multi_items():
        if isinstance(value, UploadFile):
            files.enter_context(value.file)
            if others := [name for name, field in form.multi_items() if field is not value]:
                raise HTTPException(422, f"Put {others[0]!r} in the query: the form takes only the file")
            return value.file
    raise HTTPException(422, "The form holds no file")
