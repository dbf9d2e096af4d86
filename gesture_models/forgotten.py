"""forgotten.jsonl: who stays out of every run, by hashes of their name and of their files.

It has a line for each person, so that git can merge it. Importing this loads nothing heavy.
"""

import json
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from gesture_models.errors import GestureError
from gesture_models.files import read_text, value_digest, write_atomically
from gesture_models.labels import composed

MOST_BYTES = 256 * 2**20
ALL_FORGOTTEN = "all that it holds is of someone who was forgotten. Remove this source."
_EVERY_SOURCE = ""


def evened(name: str) -> str:
    """One spelling for those that are one person, the recorder's percent-encoded folder among them."""
    return " ".join(composed(unquote(name)).split()).casefold()


@dataclass(frozen=True)
class Entry:
    salt: str
    names: frozenset[str] = frozenset()
    """The name's hash with each source that it holds for."""
    contents: frozenset[str] = frozenset()
    """Digests of their samples and files, and of their photos' ids."""

    def with_name(self, name: str, sources: Collection[str]) -> "Entry":
        hashes = {_name_digest(self.salt, name, source) for source in sources or [_EVERY_SOURCE]}
        return replace(self, names=self.names | hashes)

    def is_of(self, name: str, source: str = _EVERY_SOURCE) -> bool:
        return any(_name_digest(self.salt, name, one) in self.names for one in (_EVERY_SOURCE, source))

    def as_line(self) -> str:
        return json.dumps({"salt": self.salt, "names": sorted(self.names), "contents": sorted(self.contents)})

    @classmethod
    def of_line(cls, line: str) -> "Entry":
        stated = json.loads(line)
        return cls(stated["salt"], frozenset(stated["names"]), frozenset(stated["contents"]))


class Forgotten:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self.contents = frozenset().union(*(entry.contents for entry in self.entries))
        self.has_name = cache(self._has_name)

    @classmethod
    def load(cls, file: Path) -> "Forgotten":
        entries = []
        for number, line in enumerate(read_text(file, MOST_BYTES).splitlines() if file.exists() else (), 1):
            try:
                entries += [Entry.of_line(line)] if line.strip() else []
            except (ValueError, KeyError, TypeError) as error:
                raise GestureError(
                    f"{file}, line {number}: not as `gestures forget` wrote it. "
                    "Restore the file from git, and in a merge keep the lines of both sides"
                ) from error
        return cls(entries)

    def save(self, file: Path) -> None:
        write_atomically(file, "".join(entry.as_line() + "\n" for entry in self.entries))

    def __bool__(self) -> bool:
        return bool(self.entries)

    @property
    def stamp(self) -> str:
        return value_digest(sorted(entry.as_line() for entry in self.entries)) if self else ""

    def has(self, source: str, person: str, digest: str = "", origin: str = "") -> bool:
        return bool(self) and (
            self.has_name(person, source) or digest in self.contents or value_digest(origin) in self.contents
        )

    def entries_of(self, name: str, sources: Collection[str]) -> list[Entry]:
        return [one for one in self.entries if any(one.is_of(name, source) for source in ("", *sources))]

    def entry_for(self, name: str, sources: Collection[str]) -> Entry:
        """Theirs if they were forgotten before, and else a new one."""
        return next(iter(self.entries_of(name, sources)), Entry(secrets.token_hex(8))).with_name(
            name, sources
        )

    def with_entry(self, entry: Entry) -> "Forgotten":
        return Forgotten([*(one for one in self.entries if one.salt != entry.salt), entry])

    def _has_name(self, person: str, source: str) -> bool:
        return bool(person) and any(entry.is_of(person, source) for entry in self.entries)


def _name_digest(salt: str, name: str, source: str) -> str:
    return value_digest(salt, evened(name), source)
