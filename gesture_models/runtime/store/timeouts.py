"""How long a registry on another machine may stay silent."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from gesture_models.errors import GestureError

SECONDS = 10
# Longer, since a server may fetch the whole file from its own store before it sends a byte.
DOWNLOAD_SECONDS = 20
VARIABLE = "MLFLOW_HTTP_REQUEST_TIMEOUT"

_Answer = TypeVar("_Answer")
_downloading = threading.Lock()


def seconds() -> int:
    text = os.environ.get(VARIABLE, str(SECONDS))
    if not (text.isdecimal() and 0 < int(text) <= threading.TIMEOUT_MAX):
        raise GestureError(f"{VARIABLE} must be a whole number of seconds above 0, got {text!r}")
    return int(text)


def promptly(question: Callable[[], _Answer]) -> _Answer:
    """The answer, or a TimeoutError. Only for reads: the question is abandoned, not stopped.

    A thread bounds every kind of wait: for a name server, a handshake, retries or a database's driver.
    """
    answer: Future[_Answer] = Future()

    def ask() -> None:
        try:
            answer.set_result(question())
        except Exception as error:
            answer.set_exception(error)

    limit = seconds()
    # Not an executor's thread, which would be waited for at exit.
    threading.Thread(target=ask, daemon=True).start()
    if not wait([answer], limit).done:
        raise TimeoutError("timed out")
    return answer.result()


@contextmanager
def while_bytes_arrive() -> Iterator[None]:
    """Ends a download that stalls, and no download that is merely long.

    Uploads keep MLflow's own two minutes: one seems silent while it drains from the network's buffers.
    """
    with _downloading:
        if VARIABLE in os.environ:
            yield
            return
        # MLflow takes its time-out from nowhere else.
        os.environ[VARIABLE] = str(DOWNLOAD_SECONDS)
        try:
            yield
        finally:
            del os.environ[VARIABLE]
