"""Spreading work over the machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from gesture_models.environment import quieten_libraries

Job = TypeVar("Job")
Result = TypeVar("Result")

LARGEST_CHUNK = 8


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Results in order. Processes, since small array operations hold the GIL."""
    workers = max(min(core_count(), len(jobs)), 1)
    # Spawned, since the caller may have threads.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(work, jobs, chunksize=max(min(len(jobs) // (8 * workers), LARGEST_CHUNK), 1))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    quieten_libraries()
    import cv2

    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever after their parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
