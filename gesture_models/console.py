"""The terminal. Messages and progress go to stderr, so that stdout holds results alone."""

import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LOG_LINES = 15


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def printable(text: object) -> str:
    """Labels and file names are users' text, and must not steer the terminal or break a line."""
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in str(text))


def duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], footnote: str = ""
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 140)
    console.print(f"\n{printable(title)}", style="bold")
    console.print(table)
    for line in footnote.splitlines():
        console.print(printable(line), style="dim", soft_wrap=True)


def progress(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    """A bar on a terminal; in a log, an occasional line."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track

        yield from track(items, escape(description), total, console=Console(stderr=True), transient=True)
        return
    started = last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            left = total and duration((last_line - started) * (total - done) / done)
            say(f"{description}: {done:,}" + (f" of {total:,}, about {left} left" if total else ""))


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
