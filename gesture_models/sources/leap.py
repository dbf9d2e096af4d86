"""LeapGestRecog: near-infrared stills from a Leap Motion sensor."""

import re
from collections.abc import Iterator

from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Layout, PassedOver, ReaderOutput, Sample, SourceKind

_POSE_FOLDER = re.compile(r"(?:^|/)(?P<person>\d\d)/\d\d_(?P<label>[^/]+)$")


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    seen = set()
    # Kaggle's archive nests a second full copy. The outer one is read, and the inner fills its gaps.
    for folder in sorted(listing.folders, key=lambda folder: folder.count("/")):
        if match := _POSE_FOLDER.search(folder):
            for name in listing.folders[folder].pictures():
                if (frame := (match["person"], match["label"], name)) not in seen:
                    seen.add(frame)
                    yield Sample(join(folder, name), match["label"], person=f"leap_{match['person']}")
                else:
                    yield PassedOver(join(folder, name), "the archive's second copy")


KIND = SourceKind(
    read,
    expects="00/01_palm/frame_00_01_0001.png",
    credit="Mantecón, del Blanco, Jaureguizar and García, 2016",
    trackable=False,
    advice="These hands are seen from below and are not the webcam poses of the same name: "
    "give them a task of their own, with pixel models.",
)
