"""The table of readers."""

from gesture_models.errors import GestureError
from gesture_models.sources import folder, hagrid, jester, keypoints, leap, senz3d, smart_tv
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, Sample, SourceKind

KINDS: dict[str, SourceKind] = {
    "folder": folder.KIND,
    "hagrid": hagrid.KIND,
    "jester": jester.KIND,
    "keypoints": keypoints.KIND,
    "leap": leap.KIND,
    "senz3d": senz3d.KIND,
    "smart-tv": smart_tv.KIND,
}


def read_samples(kind: str, listing: Listing, layout: Layout) -> list[Sample]:
    if samples := list(KINDS[kind].read(listing, layout)):
        return samples
    expected = f"paths like {layout.pattern}" if layout.pattern else KINDS[kind].expects
    wanted = "clips" if layout.clips else "stills"
    raise GestureError(f"{listing.path}: found no {wanted}. A `{kind}` source holds {expected}.")
