"""Large pictures and clips take turns, so that the service's memory does not grow with its cores."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gesture_models.vision.limits import MAX_MEMORY
from gesture_models.vision.media import Media

# A camera's frame never waits behind an upload.
_SLIGHT_BYTES = 16 << 20
# By their numbers in malloc.h: the least block that is mapped by itself, and the most kept free in a heap.
_GLIBC_SETTINGS = {-3: 4_000_000, -1: 16 << 20}


class DecodingMemory:
    def __init__(self) -> None:
        # glibc keeps what a thread frees for that thread, so each worker would come to hold the whole budget.
        self._glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        if self._glibc:
            for setting in _GLIBC_SETTINGS.items():
                self._glibc.mallopt(*setting)
        self._free = MAX_MEMORY
        self._freed = threading.Condition()
        self._queue = threading.Lock()

    @contextmanager
    def reserved_for(self, media: Media) -> Iterator[None]:
        if media.memory <= _SLIGHT_BYTES:
            yield
            return
        needed = min(media.memory, MAX_MEMORY)
        # Whoever waits holds the queue, or smaller files could keep a large one waiting for ever.
        with self._queue, self._freed:
            self._freed.wait_for(lambda: self._free >= needed)
            self._free -= needed
        try:
            yield
        finally:
            if self._glibc and needed > MAX_MEMORY / 4:
                self._glibc.malloc_trim(0)
            with self._freed:
                self._free += needed
                self._freed.notify()
