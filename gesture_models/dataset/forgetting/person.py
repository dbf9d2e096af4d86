"""One person, as tables of samples and free text show them."""

import html
import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gesture_models.dataset.splits.ledger import PERSON_GROUP
from gesture_models.files import value_digest
from gesture_models.forgotten import evened

PLACEHOLDER = "forgotten"
SAMPLE_KEY = ["source", "path", "digest"]

Strings = frozenset[str]


@dataclass(frozen=True)
class Person:
    name: str
    """Evened."""
    sources: Strings = frozenset()
    """Those in which the name is theirs. With none, it is in all."""
    spellings: Strings = frozenset()
    contents: Strings = frozenset()
    """Digests of what is theirs and nobody else's."""
    samples: frozenset[tuple[str, str, str]] = frozenset()
    groups: Strings = frozenset()
    """Those that they were in, alone or not."""
    cells: Strings = frozenset()
    """The ways in which a table could name a file of theirs, and of nobody else's."""
    whole_sources: Strings = frozenset()
    """Those that hold nobody else."""
    others: Strings = frozenset()
    """Everyone else's name."""

    def is_named(self, person: str, source: str = "") -> bool:
        return evened(person) == self.name and (not self.sources or source in self.sources)

    def named_among(self, rows: pd.DataFrame) -> pd.Series:
        people = people_in(rows)
        named = people.isin([one for one in people.unique() if evened(one) == self.name])
        return named & _column(rows, "source").isin(self.sources) if self.sources else named

    def among(self, rows: pd.DataFrame) -> pd.Series:
        """Of any table of samples: a manifest, a ledger, answers, or what a model has seen."""
        origins = _column(rows, "origin")
        theirs = [one for one in origins.unique() if one and value_digest(one) in self.contents]
        keys = zip(*(_column(rows, name).tolist() for name in SAMPLE_KEY), strict=True)
        return (
            self.named_among(rows)
            | rows["digest"].isin(self.contents)
            | _column(rows, "video").isin(self.contents)
            | origins.isin(theirs)
            | pd.Series([key in self.samples for key in keys], rows.index, bool)
        )

    def removed_from(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Others' groups and problems may be named after a file of theirs."""
        kept = rows[~self.among(rows)]
        if "group" in kept:
            new = {one: value_digest(one) for one in self.groups if self.is_mentioned_in(one)}
            kept = kept.assign(group=kept["group"].map(lambda group: new.get(group, group)).astype("str"))
        if "problem" in kept:
            kept = kept.assign(problem=kept["problem"].map(self.redacted).astype("str"))
        return kept

    def is_in(self, rows: pd.DataFrame) -> bool:
        shared = self.groups.intersection(_column(rows, "group").unique())
        return bool(self.among(rows).any()) or any(map(self.is_mentioned_in, shared))

    @property
    def can_be_searched_for(self) -> bool:
        """A number is in every text, and a name that others go on bearing is rightly there."""
        return not self.sources and any(map(str.isalpha, self.name))

    def is_mentioned_in(self, text: str) -> bool:
        return self.can_be_searched_for and any(match["name"] for match in self._words.finditer(text))

    def redacted(self, text: str) -> str:
        if not self.can_be_searched_for:
            return text
        return self._words.sub(lambda match: PLACEHOLDER if match["name"] else match[0], text)

    @cached_property
    def _words(self) -> re.Pattern[str]:
        """The name as a whole word. Longer names that hold it match first, so that they are passed over."""
        longer = _any_of(frozenset(one for one in self.others if self.name in one and one != self.name))
        own = _any_of(self.spellings | {self.name})
        start = r"(?:(?<![^\W_])|(?<=\\[nt]))"
        return re.compile(rf"{start}(?:{longer}|(?P<name>{own}))(?![^\W_])", re.IGNORECASE)


def people_in(rows: pd.DataFrame) -> pd.Series:
    """Each row's person. In a table that has no such column, only a group may say."""
    if "person" in rows:
        return rows["person"]
    return rows["group"].str.removeprefix(PERSON_GROUP).where(rows["group"].str.startswith(PERSON_GROUP), "")


def _column(rows: pd.DataFrame, name: str) -> pd.Series:
    return rows[name] if name in rows else pd.Series("", rows.index, "str")


def _any_of(names: Strings) -> str:
    """Each as it is, and as macOS, JSON and HTML write it."""
    forms = {unicodedata.normalize(form, name) for name in names for form in ("NFC", "NFD")}
    forms |= {written for one in forms for written in (json.dumps(one)[1:-1], html.escape(one))}
    forms |= {one.replace("&#x27;", "&#39;") for one in forms}
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"
