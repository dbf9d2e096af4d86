"""Giving each group a side for good. The ledger remembers every choice, so that new data moves nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from gesture_models.dataset.loading.items import TIMED_FORMS
from gesture_models.dataset.manifest import usable
from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.grouping import assign_groups
from gesture_models.dataset.splits.ledger import opened, updated
from gesture_models.dataset.validation.screening import quarantine
from gesture_models.files import value_digest
from gesture_models.labels import NONE

SIDES = ("train", "val", "test")
# Where claims conflict, held-out data wins: it is scarcer, and a leak into it is the one that misleads.
BY_PRIORITY = ("test", "val", "train")

Member = Any
"""A manifest row from `itertuples`."""


def split(
    rows: pd.DataFrame, sources: Mapping[str, Source], settings: Split, ledger: pd.DataFrame | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with `group`, `basis`, `side` and `pin`, and the ledger to pass next time."""
    ledger = opened(ledger)
    kept = assign_groups(usable(rows), sources, ledger)
    kept["pin"] = [
        sources[source].people.get(person) or sources[source].side or ""
        for source, person in zip(kept["source"], kept["person"], strict=True)
    ]
    kept["allowed"] = _allowed_sides(kept)
    columns = ["source", "label", "digest", "near", "origin", "group", "basis", "is_known", "pin", "allowed"]
    columns += ["form"]
    members = list(kept[columns].itertuples())

    side_of = _choose_sides(members, ledger, settings)
    kept["side"] = kept["group"].map(side_of)
    ledger = ledger.assign(side=[side_of[group] for group in ledger["group"]])
    reasons = pd.Series(_crossings(members, side_of, _once_on(ledger)), index=rows.index, dtype="str")
    added = ["group", "basis", "side", "pin"]
    rows = rows.join(kept[added]).fillna(dict.fromkeys(added, ""))
    rows["crossing"] = reasons.notna()
    quarantine(rows, rows["crossing"], reasons)
    rows.loc[rows["crossing"], "side"] = ""
    # A crossing keeps its group, or the next run would place it afresh. It claims no side for its content.
    return rows, updated(ledger, kept.assign(refused=rows["crossing"]))


def _once_on(ledger: pd.DataFrame) -> dict[str, str]:
    placed = ledger[~ledger["refused"]]
    return dict(zip(placed["digest"].tolist(), placed["side"].tolist(), strict=True))


def _allowed_sides(rows: pd.DataFrame) -> list[tuple[str, ...]]:
    by_source = {}
    for source, sides in rows.groupby("source")["official_side"]:
        has_val, has_test = (sides == "val").any(), (sides == "test").any()
        # With no labelled test part the validation part is the test, and validation comes out of train.
        lacking = 2 - int(has_val) - int(has_test)
        val = ("val",) if has_test else ("test",)
        by_source[source] = {"": SIDES, "test": ("test",), "val": val, "train": SIDES[: 1 + lacking]}
    return [
        (pin,) if pin else by_source[source][official]
        for source, official, pin in zip(rows["source"], rows["official_side"], rows["pin"], strict=True)
    ]


def _choose_sides(members: list[Member], ledger: pd.DataFrame, settings: Split) -> dict[str, str]:
    groups = defaultdict(list)
    for member in members:
        groups[member.group].append(member)
    side_of = dict(zip(ledger["group"], ledger["side"], strict=True))
    in_use = set(ledger["group"][~ledger["refused"]])
    for name, group in groups.items():
        # Pinning samples that are already placed is the one way to move them.
        claims = {member.pin for member in group if member.is_known or name not in in_use}
        if name not in side_of:
            claims = {member.allowed[0] for member in group if len(member.allowed) == 1}
        if claimed := [side for side in BY_PRIORITY if side in claims]:
            side_of[name] = claimed[0]

    ledger = ledger.assign(side=[side_of[group] for group in ledger["group"]])
    shown_on, left_behind = _once_on(ledger), _once_on(ledger[~ledger["group"].isin(groups)])
    strata = {name: _stratum(group) for name, group in groups.items()}
    placed: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    new = sorted(set(groups) - set(side_of), key=lambda name: value_digest(settings.seed, name))
    # A label's largest family of like files goes first, and so to training, which could not do without it.
    new.sort(key=lambda name: -len(groups[name]) if groups[name][0].basis == "file" else -1)
    waiting = Counter(strata[name] for name in new)
    shares = {"train": 1 - settings.val - settings.test, "val": settings.val, "test": settings.test}
    for name in [*(name for name in groups if name in side_of), *new]:
        group, counts = groups[name], placed[strata[name]]
        if name not in side_of:
            allowed = min((member.allowed for member in group), key=len)
            wanted = {side: shares[side] for side in allowed}
            side_of[name] = (
                _inherited_side(group, left_behind, allowed)
                or _side_of_copies(group, shown_on, allowed)
                or _neediest(wanted, counts, len(group), waiting[strata[name]])
            )
            waiting[strata[name]] -= 1
        counts[side_of[name]] += len(group)
        for member in group:
            for mark in _marks(member):
                shown_on.setdefault(mark, side_of[name])
    return side_of


def _stratum(group: list[Member]) -> tuple[str, str]:
    """Sides are balanced within each source, and within each label where a group has only one."""
    labels = {member.label for member in group}
    if group[0].form in TIMED_FORMS:
        # Every timed video has some.
        labels = labels - {NONE} or labels
    return min(member.source for member in group), labels.pop() if len(labels) == 1 else ""


def _inherited_side(group: list[Member], left_behind: Mapping[str, str], allowed: tuple[str, ...]) -> str:
    """A new name for the samples of a group that has gone is the same person, or the same recording."""
    votes = Counter(left_behind.get(member.digest) for member in group)
    return max((side for side in allowed if votes[side]), key=votes.__getitem__, default="")


def _side_of_copies(group: list[Member], shown_on: Mapping[str, str], allowed: tuple[str, ...]) -> str:
    """A group that is mostly copies joins its originals. One with a few loses those few instead."""
    votes = Counter(next(_sides_showing(member, shown_on), "") for member in group)
    return next((side for side in allowed if 2 * votes[side] > len(group)), "")


def _neediest(shares: dict[str, float], counts: Counter[str], size: int, groups_left: int) -> str:
    empty = [side for side in ("train", "test", "val") if side in shares and not counts[side]]
    if empty and groups_left <= len(empty):
        return empty[0]
    total = (sum(counts[side] for side in shares) + size) / sum(shares.values())
    return max(shares, key=lambda side: shares[side] * total - counts[side])


def _crossings(
    members: list[Member], side_of: Mapping[str, str], once_on: Mapping[str, str]
) -> dict[int, str]:
    """Why each sample that would join two sides must go. Those already placed have the first claim."""
    reasons = {}
    shown_on: dict[str, str] = {}
    for member in sorted(members, key=lambda m: (not m.is_known, BY_PRIORITY.index(side_of[m.group]))):
        side = side_of[member.group]
        if side not in member.allowed and (member.pin or not member.is_known):
            reasons[member.Index] = f"belongs in {member.allowed[0]}, but {member.group} is in {side}"
        elif others := set(_sides_showing(member, shown_on)) - {side}:
            reasons[member.Index] = f"would be in {side}, but a copy of it is in {min(others)}"
        elif not (member.is_known or member.pin) and once_on.get(member.digest, side) != side:
            reasons[member.Index] = (
                f"would be in {side} with {member.group}, but was in {once_on[member.digest]}"
            )
        else:
            shown_on |= dict.fromkeys(_marks(member), side)
    return reasons


def _marks(member: Member) -> tuple[str, ...]:
    return (member.digest, member.origin) if member.origin else (member.digest,)


def _sides_showing(member: Member, shown_on: Mapping[str, str]) -> Iterator[str]:
    return (shown_on[mark] for mark in (*_marks(member), *member.near.split()) if mark in shown_on)
