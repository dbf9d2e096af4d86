"""From a name to everything by which that person is known."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain

import pandas as pd

from gesture_models.dataset.forgetting.files import own_folders
from gesture_models.dataset.forgetting.person import SAMPLE_KEY, Person, people_in
from gesture_models.dataset.forgetting.tables import cells_for
from gesture_models.dataset.manifest import samples_in
from gesture_models.files import DIGEST_BYTES, joined_digest, value_digest
from gesture_models.forgetting.holdings import Holding, contents_of
from gesture_models.forgotten import evened
from gesture_models.recording.layout import folder_name
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import is_id
from gesture_models.sources.timed.spans import video_of
from gesture_models.workspace.project import Project

_BLANK = dict.fromkeys((*SAMPLE_KEY, "person", "form", "files", "video", "origin", "group", "near"), "")
_BLANK_ROW = _BLANK | {"fps": 0.0, "hand_found": False, "blank_share": 0.0}
_EMPTY_FILE = joined_digest([hashlib.sha256().digest()[:DIGEST_BYTES]])

Tables = Callable[[], Iterable[pd.DataFrame]]
"""Every stored table of samples, read one at a time."""


@dataclass(frozen=True)
class Found:
    person: Person
    rows: pd.DataFrame
    """Their samples, now or at any time."""
    others: pd.DataFrame
    """Everyone else's, now."""
    shared_with: dict[str, int]
    """How many of their samples are filed under each other name too."""

    def own_folders(self, source: str) -> set[str]:
        """Also one whose samples were deleted by hand, and that still holds something else."""
        theirs, others = (rows["path"][rows["source"] == source] for rows in (self.rows, self.others))
        return own_folders(theirs, others, {self.person.name})

    def counts(self) -> list[tuple[str, str, int]]:
        """By source and name. Some tables give no name for a sample that has one."""
        rows = self.rows[self.rows["source"] != ""].sort_values("person", ascending=False)
        sizes = rows.drop_duplicates(["source", "digest"]).groupby(["source", "person"]).size()
        return [(source, person, count) for (source, person), count in sizes.items()]


def find(project: Project, named: Person, held: list[Holding], stored: Tables) -> Found:
    """Content that has no name is theirs if it is a copy of theirs. Content under another name never is."""
    in_use = _alike([*(one.rows for one in held if one.source), *_manifests_out_of_reach(project, held)])
    now = _alike([in_use, *(one.rows for one in held if not one.source)])
    theirs = []
    everyone, sources_of_others, digests_of_others = (set[str]() for _ in range(3))
    for table in chain([now], stored()):
        is_named = named.named_among(rows := _alike([table]))
        theirs.append(rows[is_named].drop_duplicates())
        others = rows[~is_named & (rows["person"] != "")]
        everyone.update(others["person"])
        digests_of_others.update(others["digest"])
        sources_of_others.update(rows["source"][~is_named] if "person" in table else ())
    own = pd.concat(theirs).drop_duplicates()

    others = now[~named.named_among(now) & (now["person"] != "") & ~now["digest"].isin(named.contents)]
    # A blank frame is the same from every camera.
    shared = {*own["digest"][own["blank_share"] == 1], _EMPTY_FILE, *others["digest"], *others["video"]}
    shared.update(map(value_digest, others["origin"].unique()))
    near = {digest for digests in own["near"][own["hand_found"]] for digest in digests.split()}
    person = replace(
        named,
        contents=named.contents | (_contents(own) - shared) | (near - digests_of_others),
        samples=frozenset(_keys(own[own["source"] != ""])).difference(_keys(others)),
        others=frozenset(map(evened, everyone)) - {named.name},
    )
    rows = _alike(table[person.among(table)] for table in chain([now], stored())).drop_duplicates()
    rest = now[~person.among(now)]
    is_whole = person.among(in_use).groupby(in_use["source"]).all()
    former = set(own["source"]) - sources_of_others - set(project.params.sources)
    person = replace(
        person,
        contents=person.contents | ((_contents(rows) | _file_contents(project, person, held)) - shared),
        spellings=_spellings(person, held),
        groups=frozenset(rows["group"]),
        cells=frozenset(_cells(rows) - _cells(rest)),
        whole_sources=frozenset({*is_whole.index[is_whole], *former} - {""}),
    )
    also = others[others["digest"].isin(own["digest"][own["blank_share"] < 1])].drop_duplicates("digest")
    return Found(person, rows, rest, also["person"].value_counts().to_dict())


def _manifests_out_of_reach(project: Project, held: list[Holding]) -> Iterable[pd.DataFrame]:
    reached = {one.name for one in held if one.source}
    for name, source in project.params.sources.items():
        rows = None if name in reached else samples_in(project.workspace.manifest(source.task, name))
        yield from () if rows is None else (rows,)


def _alike(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """In the same few columns. A table that names no person has the one that its group does."""
    parts = [pd.DataFrame([_BLANK_ROW]).iloc[:0]]
    for rows in tables:
        lacking = {name: blank for name, blank in _BLANK_ROW.items() if name not in rows}
        parts += [rows.assign(**lacking | {"person": people_in(rows)})[list(_BLANK_ROW)]] * bool(len(rows))
    return pd.concat(parts, ignore_index=True)


def _keys(rows: pd.DataFrame) -> Iterable[tuple[str, str, str]]:
    return zip(*(rows[name] for name in SAMPLE_KEY), strict=True)


def _contents(rows: pd.DataFrame) -> set[str]:
    """A sample that cannot be read is known by its path, which for a table's row could become anyone's."""
    of_rows = {value_digest(path) for path in rows["path"] if "#" in path}
    of_absent = {value_digest(path) for path in rows["path"][rows["form"].isin(("file", "frames"))]}
    origins = map(value_digest, filter(is_id, rows["origin"]))
    return {*rows["digest"], *rows["video"], *origins, *of_absent} - of_rows - {""}


def _file_contents(project: Project, person: Person, held: list[Holding]) -> set[str]:
    """Each frame and map as well, and those that were deleted since the last run."""
    states = [(one.listing, one.files(mask := person.among(one.rows)), one.files(~mask)) for one in held]
    for name, source in project.params.sources.items():
        file, rows = (
            project.workspace.listing(name),
            samples_in(project.workspace.manifest(source.task, name)),
        )
        if rows is not None and file.exists() and (frames := _frames(rows[person.among(rows)])):
            states.append((Listing.load(file.parent, file), frames, set()))
    contents = {
        content
        for listing, theirs, others in states
        if (only := theirs - others)
        for file, content in contents_of(listing)
        if file in only
    }
    for listing, _, others in states if contents else ():
        contents.difference_update(content for file, content in contents_of(listing) if file in others)
    return contents


def _frames(rows: pd.DataFrame) -> set[str]:
    frames = rows[rows["form"] == "frames"]
    return {
        f"{path}/{name}"
        for path, names in zip(frames["path"], frames["files"], strict=True)
        for name in names.split("/")
    }


def _cells(rows: pd.DataFrame) -> set[str]:
    return cells_for(set(map(video_of, rows["path"][rows["form"] != "landmarks"])))


def _spellings(person: Person, held: list[Holding]) -> frozenset[str]:
    stated = {sample.person for one in held for sample in one.samples} | person.spellings
    own = {one for one in stated if evened(one) == person.name}
    return frozenset({*own, *map(folder_name, own)})
