"""Knowing a column of starts or ends by its heading, and the unit that it names."""

import re

from gesture_models.labels import plain
from gesture_models.sources.tables import Row

_ROLES = {
    "start": {"start", "starts", "begin", "from", "onset", "starttime", "tstart"},
    "end": {"end", "ends", "stop", "finish", "to", "until", "offset", "endtime", "tend"},
}
_UNITS = {
    "frames": {"frame", "frames", "fr", "index", "idx"},
    "milliseconds": {"ms", "msec", "millis", "millisecond", "milliseconds"},
    "minutes": {"min", "mins", "minute", "minutes"},
    "seconds": {"s", "ss", "sec", "secs", "second", "seconds"},
}
_OTHER_WORDS = {
    "t",
    "time",
    "timestamp",
    "at",
    "in",
    "of",
    "gesture",
    "no",
    "number",
    "h",
    "hh",
    "m",
    "mm",
    "fff",
}
_WORDS = _OTHER_WORDS.union(*_UNITS.values())


def time_columns(header: Row) -> dict[str, dict[int, str]]:
    """For `start` and `end`, the unit of each column that gives it. Empty unless there are both."""
    found: dict[str, dict[int, str]] = {role: {} for role in _ROLES}
    for at, cell in enumerate(header.cells):
        words = set(re.findall(r"[^\W_]+", plain(cell)))
        for role, names in _ROLES.items():
            if words & names and words - names <= _WORDS:
                found[role][at] = _unit(words)
    return found if all(found.values()) else {}


def _unit(words: set[str]) -> str:
    named = [unit for unit, names in _UNITS.items() if words & names]
    # `ss.msec` and `min:sec` are ways to write seconds.
    return "seconds" if not named or "seconds" in named else named[0]
