"""Clips as folders of frames, labelled by one table per side. Jester and the smart-TV set share this."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from gesture_models.labels import composed
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Annotation, ReaderOutput, Sample, side_in
from gesture_models.sources.tables import read_records, whole_number

WHY_UNUSED = "no table of a side gives its clip a label"
COLUMNS = {
    "clip": ("video_id", "id", "clip", "video", "folder", "name"),
    "label": ("label", "gesture", "class"),
    "frames": ("frames",),
}


def read_indexed_clips(
    listing: Listing, full_length: Callable[[tuple[str, ...]], int]
) -> Iterator[ReaderOutput]:
    """`full_length` says how many frames a clip should have, given those that it has."""
    folders_named = defaultdict(list)
    for folder in listing.folders:
        folders_named[composed(folder.rpartition("/")[2])].append(folder)
    seen: dict[str, tuple[str, str]] = {}
    for table in listing.files((".csv", ".tsv")):
        side = side_in(table.rpartition("/")[2])
        if not side:
            continue
        yield Annotation(table)
        records = list(read_records(listing.root / table, COLUMNS))
        if side == "test" and not any(record["label"] for _, record in records):
            continue
        for row, record in records:
            clip, label = whole_number(record["clip"]), record["label"]
            if not (clip and label):
                raise row.error(f"expected a clip and its label, got {';'.join(row.cells)!r}")
            candidates = folders_named.get(composed(clip), [])
            on_this_side = [folder for folder in candidates if side_in(folder.rpartition("/")[0]) == side]
            folder = next(iter(on_this_side or candidates), join(side, clip))
            if folder in seen:
                if seen[folder] != (label, side):
                    raise row.error(f"clip {clip} is already listed as {' in '.join(seen[folder])}")
                continue
            seen[folder] = label, side
            frames = listing.folders[folder].pictures() if candidates else ()
            stated = whole_number(record["frames"])
            expected = int(stated) if stated.isdecimal() else full_length(frames)
            yield Sample(
                folder,
                label,
                "frames",
                frames,
                official_side=side,
                missing_frames=max(expected - len(frames), 0),
                problem="" if frames else f"listed in {table}, but its frames are missing",
            )
