"""Self-collected pictures, videos, GIFs and frame folders, labelled by their paths or by a table."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from statistics import median_low

from gesture_models.errors import GestureError
from gesture_models.labels import composed, plain
from gesture_models.sources.label_tables import (
    ROBOFLOW_TABLE,
    TIMED_ADVICE,
    has_roboflow_tables,
    read_labels,
    tables_named,
)
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.patterns import compile_pattern, guess_pattern
from gesture_models.sources.sample import (
    Annotation,
    Layout,
    PassedOver,
    ReaderOutput,
    Sample,
    SourceKind,
    origin_of,
    original_path,
    side_named,
)
from gesture_models.sources.timed.table import timed_tables
from gesture_models.vision.filenames import by_number, is_picture, is_video, last_number

_MAY_BE_ANIMATED = (".webp", ".png", ".avif")

Candidates = dict[str, tuple[str, ...]]
"""Whatever could be one sample, with its frames if it is a folder."""


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    found = _candidates(listing, layout.clips)
    layout = _completed(listing, layout, found, ())
    return _from_tables(listing, layout.table, found) if layout.table else _from_paths(listing, layout, found)


def guess_layout(listing: Listing, layout: Layout, known_labels: Collection[str]) -> Layout:
    """With a pattern or a table, where it has none and needs one."""
    return _completed(listing, layout, _candidates(listing, layout.clips), known_labels)


def _completed(listing: Listing, layout: Layout, found: Candidates, known_labels: Collection[str]) -> Layout:
    if layout.pattern or layout.table or not found:
        return layout
    if layout.label:
        _refuse_other_labels(listing, layout.label, found, known_labels)
        has_sides = all(side_named(path.rpartition("/")[0].partition("/")[0]) for path in found)
        return replace(layout, pattern="{split}/**") if has_sides else layout
    if has_roboflow_tables(listing):
        return replace(layout, table=ROBOFLOW_TABLE)
    if any(map(is_video, found)) and (timed := timed_tables(listing)):
        raise GestureError(f"{listing.root / timed[0]}: has columns for a start and an end, {TIMED_ADVICE}.")
    if pattern := guess_pattern(list(found), known_labels):
        return replace(layout, pattern=pattern)
    raise GestureError(
        f"{listing.path}: no folder names the label of files such as {next(iter(found))}. "
        "If all show one gesture, give --label LABEL (`label` in params.yaml). "
        "If not, sort them into a folder for each label, or give --pattern or --table."
    )


def _refuse_other_labels(listing: Listing, label: str, found: Candidates, known: Collection[str]) -> None:
    others = set(map(plain, known)) - {plain(label)}
    folders = {name for path in found for name in path.split("/")[:-1]}
    if named := sorted(name for name in folders if plain(name) in others):
        raise GestureError(
            f"{listing.path}: its folder {named[0]} is named for another label than {label}. "
            "Leave --label out, or if every file does show it, add --pattern '**'."
        )


def _candidates(listing: Listing, clips: bool) -> Candidates:
    found: Candidates = {}
    for folder, content in listing.folders.items():
        names = list(filter(is_video, content.names))
        names += _animations(listing, folder) if clips else filter(is_picture, content.names)
        found |= {join(folder, name): () for name in sorted(names, key=by_number)}
        if clips and folder and not names and (frames := content.pictures()):
            found[folder] = frames
    return found


def _animations(listing: Listing, folder: str) -> list[str]:
    """Only content tells them from stills. Where the first and last picture are frames, the rest are too."""
    names = listing.folders[folder].names
    if not (possible := [name for name in names if name.lower().endswith(_MAY_BE_ANIMATED)]):
        return []
    # This loads NumPy, which checking params need not wait for.
    from gesture_models.vision.decoding import is_animated_file

    def is_animated(name: str) -> bool:
        return is_animated_file(listing.root / folder / name)

    holds_clips = any(map(is_video, names)) or any(map(is_animated, {possible[0], possible[-1]}))
    return list(filter(is_animated, possible)) if holds_clips else []


def _looks_like_clips(listing: Listing) -> bool:
    """Mostly videos, or numbered folders of numbered frames."""
    votes = 0
    for folder, content in listing.folders.items():
        pictures = content.pictures()
        is_numbered = all(name.rsplit(".", 1)[0].isdigit() for name in pictures)
        is_take = "/" in folder and last_number(folder) is not None and is_numbered
        animated = len(_animations(listing, folder))
        stills = len(pictures) - animated
        votes += sum(map(is_video, content.names)) + animated + (stills if is_take else -stills)
    return votes > 0


def _from_paths(listing: Listing, layout: Layout, found: Candidates) -> Iterator[ReaderOutput]:
    pattern = compile_pattern(layout.pattern or "**", has_label=bool(layout.pattern and not layout.label))
    unmatched = f"not matched by the pattern {layout.pattern}"
    for path, frames in found.items():
        name = composed(path)
        # A copy's hash may look like the number that a pattern asks for.
        if not (match := pattern.fullmatch(original_path(name)) or pattern.fullmatch(name)):
            yield PassedOver(path, unmatched)
            continue
        fields = match.groupdict("")
        if fields.get("split") and not side_named(fields["split"]):
            raise GestureError(f"{listing.root / path}: {_not_a_side(fields['split'])}")
        yield _sample(path, frames, fields | {"label": layout.label} if layout.label else fields)


def _from_tables(listing: Listing, name: str, found: Candidates) -> Iterator[ReaderOutput]:
    loosely = cache(lambda: {composed(path).lower(): path for path in found})
    seen: dict[str, dict[str, str]] = {}
    for table in tables_named(listing, name):
        yield Annotation(table)
        # A folder's own table, as Roboflow's `train/_classes.csv`, speaks of that folder.
        folder = "/".join(table.split("/")[: -posixpath.normpath(name).count("/") - 1])
        side = next(filter(side_named, reversed(folder.split("/"))), "")
        for row, fields, labels in read_labels(listing.root / table):
            given = join(folder, fields.pop("path").replace("\\", "/").removeprefix("./").rstrip("/"))
            fields["label"], fields["split"] = composed(", ".join(labels)), fields.get("split") or side
            if fields["split"] and not side_named(fields["split"]):
                raise row.error(_not_a_side(fields["split"]))
            path = given if given in found else loosely().get(composed(given).lower(), given)
            if path in seen:
                if seen[path] != fields:
                    raise row.error(f"{given} is already listed with other values")
            elif len(labels) != 1:
                if path in found:
                    yield PassedOver(path, f"{'several classes' if labels else 'no class'} in {name}")
            elif path in found:
                yield _sample(path, found[path], fields)
            else:
                fault = "is of a type that this source cannot use" if path in listing else "is missing"
                yield _sample(path, (), fields, f"listed in {table}, but the file {fault}")
            seen[path] = fields
    unlisted = f"not listed in {name}"
    yield from (PassedOver(path, unlisted) for path in found if path not in seen)


def _sample(path: str, frames: tuple[str, ...], fields: dict[str, str], problem: str = "") -> Sample:
    return Sample(
        path,
        fields["label"],
        "frames" if frames else "file",
        frames,
        person=fields.get("person", ""),
        recording=fields.get("recording", ""),
        origin=origin_of(path, fields["label"], fields.get("person", "")),
        official_side=side_named(fields.get("split", "")),
        missing_frames=_gaps(frames) if frames else 0,
        problem=problem,
    )


def _gaps(frames: tuple[str, ...]) -> int:
    """How many frames the numbering skips, given its usual step."""
    numbers = [number for number in map(last_number, frames) if number is not None]
    steps = [later - earlier for earlier, later in pairwise(numbers) if later > earlier]
    usual = median_low(steps) if steps else 1
    return sum(max(step // usual - 1, 0) for step in steps)


def _not_a_side(name: str) -> str:
    return f"the split {name!r} is not train, val or test"


KIND = SourceKind(
    read,
    expects="<label>/<file>, or what --label, --pattern or --table describes",
    why_unused="a picture that is in no folder of frames, and the task takes clips",
    clips=None,
    holds_clips=_looks_like_clips,
)
