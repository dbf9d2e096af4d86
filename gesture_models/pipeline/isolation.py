"""Running one model's stage so that its failure, even by running out of memory, costs no other model."""

import errno
import multiprocessing
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from gesture_models.console import say
from gesture_models.errors import GestureError, TransientError
from gesture_models.files import write_atomically, write_json
from gesture_models.training.outputs import TIMING_FILE
from gesture_models.workspace.project import FAILURE_FILE

_FAILED = 3


def isolated(name: str, work: Callable[[], None], folder: Path) -> None:
    """A failure is left in `folder` for the verdict, and the next run tries again.

    Call this before any library has started threads: it forks.
    """
    started = time.monotonic()
    process = multiprocessing.get_context("fork").Process(target=_attempt, args=(work, folder))
    process.start()
    process.join()
    status = process.exitcode or 0
    if status in (-signal.SIGKILL, -signal.SIGSEGV, -signal.SIGABRT):
        _record(folder, f"ended by {signal.Signals(-status).name}, most often for want of memory")
    elif status not in (0, _FAILED):
        sys.exit(abs(status))
    write_json(folder / TIMING_FILE, {"seconds": round(time.monotonic() - started, 1)})
    if status:
        cause = (folder / FAILURE_FILE).read_text(encoding="utf-8")
        say(f"{name} failed, and the run goes on without it: {cause}")


def _attempt(work: Callable[[], None], folder: Path) -> None:
    try:
        work()
    except Exception as error:
        # A full disk or a lost server is not this model's fault, and would fail every other too.
        if isinstance(error, TransientError) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            say(f"Error: {error}")
            sys.exit(TransientError.exit_status)
        if not isinstance(error, GestureError):
            traceback.print_exc()
        _record(folder, str(error) if isinstance(error, GestureError) else f"{type(error).__name__}: {error}")
        sys.exit(_FAILED)


def _record(folder: Path, cause: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    write_atomically(folder / FAILURE_FILE, cause[:1000])
