"""What a task's data must satisfy, as Great Expectations suites."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import great_expectations.expectations as expect
import pandas as pd

from gesture_models.dataset.columns import FLAGS
from gesture_models.dataset.manifest import ENOUGH_REAL, usable
from gesture_models.dataset.settings import Source, Split, Task
from gesture_models.dataset.splits.sides import SIDES
from gesture_models.dataset.validation.twins import Twin, twins
from gesture_models.labels import NONE

NOTABLE_DRIFT = 0.3
_ADVICE = {
    "max_no_hand": " For masks or infrared, set `track_hands: false` and train pixel models.",
    "max_crossing": (
        " If the source's own split mixes people, set `official_split: false`. "
        "If samples now name other people, pin those people to a side under `people`."
    ),
}


@dataclass(frozen=True)
class Check:
    expectation: expect.Expectation
    finding: str
    """What was seen, in words, and where to change the limit."""
    stops: bool = True


@dataclass(frozen=True)
class Suite:
    name: str
    table: pd.DataFrame
    checks: list[Check]


def sample_suites(
    rows: pd.DataFrame, sources: Mapping[str, Source], drift: Mapping[str, Mapping[str, float]]
) -> Iterator[Suite]:
    for name, members in rows.groupby("source", sort=False):
        gestures = members["label"] != NONE
        looked_at = gestures & members["tracked"] & (members["problem"] == "")
        faults = {
            "max_unreadable": (members["unreadable"], FLAGS["unreadable"]),
            "max_absent": (members["absent"], "listed, but their files or frames are missing"),
            "max_missing_frames": (members["lacks_frames"], FLAGS["lacks_frames"]),
            "max_blank": (members["blank"] & gestures, FLAGS["blank"]),
            "max_odd_size": (members["odd_size"], "of an odd size"),
            "max_copies": (members["exact_copy"] & members["digest"].duplicated(), "exact copies of another"),
            "max_two_labels": (members["two_labels"], FLAGS["two_labels"]),
            "max_no_hand": (members["no_hand"][looked_at], "gestures with no hand found"),
        }
        yield _fault_suite(name, sources[name], members, faults)
        if moved := drift.get(name):
            limit = sources[name].checks.max_drift
            worst = max(moved, key=moved.__getitem__)
            seen = f"{name}: {worst} has drifted by {moved[worst]:.2f} from the champion's data"
            checks = [
                Check(_within("drift", most=limit), f"{seen}; sources.{name}.checks.max_drift is {limit}"),
                Check(_within("drift", most=NOTABLE_DRIFT), seen, stops=False),
            ]
            yield Suite(
                f"{name}-drift", pd.DataFrame({"measure": list(moved), "drift": moved.values()}), checks
            )


def split_suites(
    rows: pd.DataFrame, sources: Mapping[str, Source], task: str, split: Split
) -> Iterator[Suite]:
    for name, members in rows.groupby("source", sort=False):
        faults = {"max_crossing": (members["crossing"], "people or copies on both sides of the split")}
        yield _fault_suite(name, sources[name], members, faults)

    kept = usable(rows)
    counts = pd.crosstab(kept["label"], kept["side"]).reindex(columns=SIDES, fill_value=0)
    counts = counts.rename_axis(columns=None).reset_index()
    checks = []
    for side in SIDES:
        key = "min_train_per_label" if side == "train" else "min_held_out_per_label"
        least = getattr(split, key)
        scarce = counts[counts[side] < least]
        listed = ", ".join(
            f"{label} ({count})" for label, count in zip(scarce["label"], scarce[side], strict=True)
        )
        absent = ", ".join(counts["label"][counts[side] == 0])
        checks += [
            Check(
                _within(side, least=least),
                f"too few in {side}: {listed}; tasks.{task}.split.{key} is {least}",
            ),
            Check(
                expect.ExpectColumnMaxToBeBetween(column=side, min_value=1),
                f"the {side} side is empty: add data, or pin a person or source to it",
            ),
        ]
        if side != "train" and not least:
            checks.append(Check(_within(side, least=1), f"absent from {side}: {absent}", stops=False))
    yield Suite("labels.by-side", counts, checks)

    # The split quarantines every crossing. This is the independent proof that it did.
    is_whole = kept["person"].isin(kept["person"][kept["basis"] == "person"])
    kept = kept.assign(person=kept["person"].where(is_whole, ""))
    spread = {
        f"sides_per_{name}": pd.Series(kept[kept[name] != ""].groupby(name)["side"].nunique().to_numpy())
        for name in ("person", "group", "digest", "origin")
    }
    leaks = [Check(_within(column, most=1), f"{column} is over 1: the split leaks") for column in spread]
    yield Suite("leaks.between-sides", pd.DataFrame(spread, dtype=float), leaks)


def twin_suite(rows: pd.DataFrame, sources: Mapping[str, Source], settings: Task) -> Suite:
    found = twins(rows, settings.distinct)
    table = pd.DataFrame({name: [sum(one.suspect.source == name for one in found)] for name in sources})
    checks = [
        Check(
            _within(name, most=0), _twin_finding([one for one in found if one.suspect.source == name], source)
        )
        for name, source in sources.items()
    ]
    return Suite("labels.between-sources", table, checks)


def _twin_finding(found: list[Twin], source: Source) -> str:
    if not found:
        return ""
    name, known = found[0].suspect.source, ", ".join(dict.fromkeys(one.known.label for one in found))
    seen = [
        f"“{one.suspect.source_label}” looks like “{one.known.label}” of {one.known.source}" for one in found
    ]
    maps = [part for one in found for part in ("--map", f"{one.suspect.source_label}={one.known.label}")]
    pairs = json.dumps([[one.suspect.label, one.known.label] for one in found], ensure_ascii=False)
    return (
        f"{name}: {', and '.join(seen)}. A model would tell them apart by the camera.\n"
        f"    If they are the same: {shlex.join(['gestures', 'sources', 'add', name, source.path, *maps])}\n"
        f"    If they differ, add {ENOUGH_REAL} or more samples of {known} to {name}, "
        f"so that the gate can test it. To go on untested, set tasks.{source.task}.distinct: {pairs}"
    )


def _fault_suite(
    name: str, source: Source, members: pd.DataFrame, faults: Mapping[str, tuple[pd.Series, str]]
) -> Suite:
    table = pd.DataFrame(index=members.index)
    checks = []
    for key, (flagged, words) in faults.items():
        column, limit = key.removeprefix("max_"), getattr(source.checks, key)
        table[column] = flagged.astype(float)
        example = members.loc[flagged.idxmax()] if flagged.any() else {"path": "", "problem": ""}
        finding = (
            f"{name}: {flagged.sum():,} of {len(flagged):,} samples are {words}, such as "
            f"{': '.join(filter(None, (example['path'], example['problem'])))}. "
            f"sources.{name}.checks.{key} is {limit}.{_ADVICE.get(key, '')}"
        )
        if len(flagged):
            checks.append(Check(expect.ExpectColumnMeanToBeBetween(column=column, max_value=limit), finding))
    return Suite(name, table, checks)


def _within(column: str, least: float | None = None, most: float | None = None) -> expect.Expectation:
    return expect.ExpectColumnValuesToBeBetween(column=column, min_value=least, max_value=most)
