"""Self-collected pictures, videos, GIFs and frame folders, labelled by their paths or by a table."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from gesture_models.errors import GestureError
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.patterns import compile_pattern, guess_pattern
from gesture_models.sources.sample import Layout, Sample, SourceKind, origin_of, side_named
from gesture_models.sources.tables import read_records
from gesture_models.vision.filenames import by_number, is_picture, is_video, last_number

COLUMNS = {
    "path": ("path", "file", "filename", "file_name", "filepath", "file_path", "image", "video", "clip"),
    "label": ("label", "gesture", "class"),
    "person": ("person", "subject", "user", "user_id"),
    "recording": ("recording", "session"),
    "split": ("split", "side"),
}


def read(listing: Listing, layout: Layout) -> Iterator[Sample]:
    found = sample_paths(listing, layout.clips)
    if layout.table:
        yield from _from_table(listing, layout.table, found)
        return
    pattern = compile_pattern(layout.pattern or guess_pattern(list(found)))
    for path, frames in found.items():
        if match := pattern.fullmatch(path):
            fields = match.groupdict("")
            if fields.get("split") and not side_named(fields["split"]):
                raise GestureError(f"{listing.root / path}: {_not_a_side(fields['split'])}")
            yield _sample(path, frames, fields)


def sample_paths(listing: Listing, clips: bool) -> dict[str, tuple[str, ...]]:
    """Whatever could be one sample, with its frames if it is a folder."""
    found: dict[str, tuple[str, ...]] = {}
    for folder, content in listing.folders.items():
        names = [name for name in content.names if is_video(name) or (is_picture(name) and not clips)]
        found |= {join(folder, name): () for name in sorted(names, key=by_number)}
        if clips and folder and not names and (frames := content.pictures()):
            found[folder] = frames
    return found


def _looks_like_clips(listing: Listing) -> bool:
    """Mostly videos, or numbered folders of numbered frames."""
    votes = 0
    for folder, content in listing.folders.items():
        pictures = content.pictures()
        is_numbered = all(name.rsplit(".", 1)[0].isdigit() for name in pictures)
        is_take = "/" in folder and last_number(folder) is not None and is_numbered
        votes += sum(map(is_video, content.names)) + (len(pictures) if is_take else -len(pictures))
    return votes > 0


def _from_table(listing: Listing, table: str, found: dict[str, tuple[str, ...]]) -> Iterator[Sample]:
    by_lower_case = {path.lower(): path for path in found}
    seen: dict[str, dict[str, str]] = {}
    for row, fields in read_records(listing.root / table, COLUMNS):
        given = fields.pop("path").replace("\\", "/").removeprefix("./").rstrip("/")
        if not (given and fields["label"]):
            raise row.error(f"expected a path and a label, got {', '.join(row.cells)!r}")
        if fields["split"] and not side_named(fields["split"]):
            raise row.error(_not_a_side(fields["split"]))
        path = given if given in found else by_lower_case.get(given.lower(), given)
        if path not in seen:
            problem = "" if path in found else f"listed in {table}, but the file is missing"
            yield _sample(path, found.get(path, ()), fields, problem)
        elif seen[path] != fields:
            raise row.error(f"{given} is already listed with other values")
        seen[path] = fields


def _sample(path: str, frames: tuple[str, ...], fields: dict[str, str], problem: str = "") -> Sample:
    return Sample(
        path,
        fields["label"],
        "frames" if frames else "file",
        frames,
        person=fields.get("person", ""),
        recording=fields.get("recording", ""),
        origin=origin_of(path),
        official_side=side_named(fields.get("split", "")),
        missing_frames=_gaps(frames),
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
    expects="<label>/<file>, or the layout that `pattern` or `table` describes",
    clips=None,
    holds_clips=_looks_like_clips,
)
