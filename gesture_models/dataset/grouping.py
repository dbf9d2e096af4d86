"""Which samples must stay together: a person's, else a recording's, else a run of frames, else one file."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from gesture_models.dataset.settings import Source
from gesture_models.files import value_digest
from gesture_models.vision.filenames import by_number, last_number

FEWEST_GROUPS = 3
BLOCKS = 10
SMALLEST_BLOCK = 2

Known = Mapping[tuple[str, str], tuple[str, str]]
"""(source, path) to the group and basis that a sample already has."""


def assign_groups(rows: pd.DataFrame, sources: Mapping[str, Source], known: Known) -> pd.DataFrame:
    """Adds `group`, and `basis` to say what kind of group it is."""
    keys = list(zip(rows["source"].tolist(), rows["path"].tolist(), strict=True))
    found = {index: known[key] for index, key in zip(rows.index, keys, strict=True) if key in known}
    whole = _whole_people(rows, sources, found)
    for name, members in rows.groupby("source"):
        new = members[~members.index.isin(found)]
        by_person = new["person"].isin(whole) & (sources[name].group_by == "auto")
        found |= {index: (f"person/{person}", "person") for index, person in new["person"][by_person].items()}
        found |= _without_people(name, new[~by_person], members, sources[name])
    return rows.assign(
        group=[found[index][0] for index in rows.index], basis=[found[index][1] for index in rows.index]
    )


def _whole_people(
    rows: pd.DataFrame, sources: Mapping[str, Source], found: Mapping[int, tuple[str, str]]
) -> set[str]:
    """People who are held out as one. Whoever was once divided, for want of others, stays divided."""
    named = rows[rows["person"] != ""]
    whole: set[str] = set()
    divided: set[str] = set()
    for index, person in named["person"].items():
        if index in found:
            (whole if found[index][1] == "person" else divided).add(person)
    for name, people in named.groupby("source")["person"]:
        source = sources[name]
        has_enough = people.nunique() >= FEWEST_GROUPS or source.side is not None
        whole |= {person for person in people.unique() if has_enough or person in source.people} - divided
    return whole


def _without_people(
    name: str, new: pd.DataFrame, everything: pd.DataFrame, source: Source
) -> dict[int, tuple[str, str]]:
    if source.group_by == "likeness":
        return _by_likeness(name, new)
    recorded = everything[everything["recording"] != ""]
    recordings = recorded.drop_duplicates(["label", "person", "recording"])["label"].value_counts()
    fewest = 1 if source.group_by == "recording" else FEWEST_GROUPS
    has_recordings = set(recordings.index[recordings >= fewest])
    found: dict[int, tuple[str, str]] = {}
    runs = defaultdict(list)
    for row in new[
        ["path", "label", "person", "recording", "origin", "official_side", "frames"]
    ].itertuples():
        basis = source.group_by
        if basis == "auto":
            if (row.recording and row.label in has_recordings) or row.frames > 1:
                basis = "recording"
            else:
                # Numbered stills are often frames of one video, and neighbours must not be parted.
                basis = "block" if not row.origin and _number(row.path) is not None else "file"
        if basis == "recording" and row.recording and row.label in has_recordings:
            found[row.Index] = f"{name}/{row.official_side}/{row.person}/{row.recording}", basis
        elif basis != "block":
            found[row.Index] = f"{name}/{row.path}", basis
        elif source.block_size:
            block = (_number(row.path) or 0) // source.block_size
            found[row.Index] = f"{name}/{row.official_side}/numbers {block}", basis
        else:
            runs[row.official_side, row.label].append((by_number(row.path), row.Index))
    # The nth block of every label is one group: those are often the same sitting, or the same person.
    batch = value_digest(sorted(new["path"]))[:8]
    for (side, _), run in runs.items():
        blocks = max(min(BLOCKS, len(run) // SMALLEST_BLOCK), 1)
        for position, (_, index) in enumerate(sorted(run)):
            found[index] = f"{name}/{side}/{batch} block {position * blocks // len(run)}", "block"
    return found


def _by_likeness(name: str, new: pd.DataFrame) -> dict[int, tuple[str, str]]:
    """Files joined by a chain of near copies. Parting a slowly moving hand's stills would quarantine many."""
    import networkx

    graph = networkx.Graph()
    for index, digest, near in zip(new.index, new["digest"], new["near"], strict=True):
        graph.add_edges_from((index, mark) for mark in (digest, *near.split()))
    found: dict[int, tuple[str, str]] = {}
    for family in networkx.connected_components(graph):
        paths = new["path"][[node for node in family if not isinstance(node, str)]]
        found |= dict.fromkeys(paths.index, (f"{name}/{paths.min()}", "file"))
    return found


def _number(path: str) -> int | None:
    row = path.rpartition("#")[2]
    return int(row) if row.isdecimal() else last_number(path)


def split_note(rows: pd.DataFrame) -> str:
    """What must be said beside a score on these rows."""
    words = {"recording": "recordings", "block": "blocks of consecutive samples", "file": "single files"}
    notes = ["synthetic data"] if rows["synthetic"].any() else []
    if held_out := [words[basis] for basis in words if (rows["basis"] == basis).any()]:
        notes.append(f"split by {' and '.join(held_out)}, so people may be in training too")
    return "; ".join(notes) or "unseen people"
