"""Which samples must stay together: a person's, else a recording's, else a run of frames, else one file."""

import math
from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from gesture_models.dataset.settings import Source
from gesture_models.dataset.splits.ledger import PERSON_GROUP, places
from gesture_models.dataset.splits.timed import timed_groups
from gesture_models.files import value_digest
from gesture_models.sources.sample import is_id, original_path
from gesture_models.vision.filenames import by_number, last_number

FEWEST_GROUPS = 3
BLOCKS = 10
SMALLEST_BLOCK = 2


def assign_groups(rows: pd.DataFrame, sources: Mapping[str, Source], ledger: pd.DataFrame) -> pd.DataFrame:
    """Adds `group`, `basis` to say what kind of group it is, and `is_known` where it was there before."""
    before = places(ledger, rows)
    found = {index: (place.group, place.basis) for index, place in before.items()}
    named = rows["person"][rows["person"] != ""]
    whole = _whole_people(rows.loc[named.index], sources, ledger, found)
    for index, person in named.items():
        if person in whole:
            found[index] = PERSON_GROUP + person, "person"
        elif index in found and found[index][1] == "person":
            del found[index]
    for name, members in rows.groupby("source"):
        found |= _without_people(name, members[~members.index.isin(found)], members, sources[name])
    return rows.assign(
        group=[found[index][0] for index in rows.index],
        basis=[found[index][1] for index in rows.index],
        is_known=[before.get(index) == (*found[index], True) for index in rows.index],
    )


def _whole_people(
    named: pd.DataFrame,
    sources: Mapping[str, Source],
    ledger: pd.DataFrame,
    found: Mapping[int, tuple[str, str]],
) -> set[str]:
    """People who are held out as one, in every source. One who was divided, for want of others, stays so."""
    was_whole = ledger["basis"] == "person"
    eligible: set[str] = set()
    divided = set(ledger["person"][~was_whole])
    for index, person in named["person"].items():
        if index in found:
            (eligible if found[index][1] == "person" else divided).add(person)
    for name, people in named.groupby("source")["person"]:
        if (source := sources[name]).group_by == "auto":
            has_enough = people.nunique() >= FEWEST_GROUPS or source.side is not None
            eligible |= {person for person in people.unique() if has_enough or person in source.people}
    return (eligible - divided) | set(ledger["person"][was_whole])


def _without_people(
    name: str, new: pd.DataFrame, everything: pd.DataFrame, source: Source
) -> dict[int, tuple[str, str]]:
    if source.kind == "timed":
        needed = {"auto": FEWEST_GROUPS, "block": math.inf}.get(source.group_by, 1)
        return timed_groups(name, new, everything, needed, BLOCKS)
    if source.group_by == "likeness":
        return _by_likeness(name, new)
    recorded = everything[everything["recording"] != ""]
    recordings = recorded.drop_duplicates(["label", "person", "recording"])["label"].value_counts()
    fewest = 1 if source.group_by == "recording" else FEWEST_GROUPS
    has_recordings = set(recordings.index[recordings >= fewest])
    found: dict[int, tuple[str, str]] = {}
    runs: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in new[
        ["path", "label", "person", "recording", "origin", "official_side", "frames"]
    ].itertuples():
        basis, photo = source.group_by, original_path(row.path)
        if basis == "auto":
            if (row.recording and row.label in has_recordings) or row.frames > 1:
                basis = "recording"
            else:
                # Numbered stills are often frames of one video, and neighbours must not be parted.
                basis = "block" if not is_id(row.origin) and _number(photo) is not None else "file"
        if basis == "recording" and row.recording and row.label in has_recordings:
            found[row.Index] = f"{name}/{row.official_side}/{row.person}/{row.recording}", basis
        elif basis != "block":
            found[row.Index] = f"{name}/{photo}", basis
        elif source.block_size:
            block = (_number(photo) or 0) // source.block_size
            found[row.Index] = f"{name}/{row.official_side}/numbers {block}", basis
        else:
            runs[row.official_side, row.label][photo].append(row.Index)
    # The nth block of every label is one group: those are often the same sitting, or the same person.
    batch = value_digest(sorted(new["path"]))[:8]
    for (side, _), run in runs.items():
        blocks = max(min(BLOCKS, len(run) // SMALLEST_BLOCK), 1)
        for position, photo in enumerate(sorted(run, key=by_number)):
            group = f"{name}/{side}/{batch} block {position * blocks // len(run)}"
            found |= dict.fromkeys(run[photo], (group, "block"))
    return found


def _by_likeness(name: str, new: pd.DataFrame) -> dict[int, tuple[str, str]]:
    """Files joined by a chain of near copies. Parting a slowly moving hand's stills would quarantine many."""
    import networkx

    graph = networkx.Graph()
    for index, digest, origin, near in new[["digest", "origin", "near"]].itertuples():
        graph.add_edges_from((index, mark) for mark in (digest, origin, *near.split()) if mark)
    found: dict[int, tuple[str, str]] = {}
    for family in networkx.connected_components(graph):
        paths = new["path"][[node for node in family if not isinstance(node, str)]]
        found |= dict.fromkeys(paths.index, (f"{name}/{paths.min()}", "file"))
    return found


def _number(path: str) -> int | None:
    row = path.rpartition("#")[2]
    return int(row) if row.isdecimal() else last_number(path)


def split_note(rows: pd.DataFrame) -> str:
    """How far the real ones among these rows are from what a model learned."""
    real = rows[~rows["synthetic"]]
    if real.empty:
        return "synthetic data"
    words = {"recording": "recordings", "block": "blocks of consecutive samples", "file": "single files"}
    held_out = [words[basis] for basis in words if (real["basis"] == basis).any()]
    return (
        f"split by {' and '.join(held_out)}, so people may be in training too"
        if held_out
        else "unseen people"
    )
