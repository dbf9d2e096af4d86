"""Messages and progress. All of it goes to stderr, so that stdout holds results alone."""

import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LOG_LINES = 15


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    """A bar on a terminal; in a log, an occasional line."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track

        yield from track(items, escape(description), total, console=Console(stderr=True), transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LOG_LINES:
            say(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))
            last_line = time.monotonic()


@contextmanager
def native_noise_hidden() -> Iterator[None]:
    """Hide what C++ libraries write straight to stderr while they start, unless the start fails."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as captured:
        os.dup2(captured.fileno(), 2)
        try:
            yield
        except BaseException:
            captured.seek(0)
            os.write(original, captured.read())
            raise
        finally:
            os.dup2(original, 2)
            os.close(original)
