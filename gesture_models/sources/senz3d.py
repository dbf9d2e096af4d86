"""The Creative Senz3D set: colour stills with depth and confidence maps."""

import re
from collections.abc import Iterator

from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import Layout, Sample, SourceKind
from gesture_models.vision.filenames import depth_files

_POSE_FOLDER = re.compile(r"(?:^|/)(?P<person>S\d+)/(?P<label>G\d+)$", re.IGNORECASE)
_POSES = "open_palm peace three2 stop fist rock point_up four ok thumb_sideways little_finger"


def read(listing: Listing, layout: Layout) -> Iterator[Sample]:
    for folder, content in listing.folders.items():
        if match := _POSE_FOLDER.search(folder):
            for name in content.pictures():
                if maps := depth_files(name):
                    yield Sample(
                        join(folder, name),
                        match["label"].upper(),
                        files=tuple(file for file in maps if file in content.names),
                        person=f"senz3d_{match['person'].upper()}",
                    )


KIND = SourceKind(
    read,
    expects="acquisitions/S1/G1/1-color.png",
    credit="Memo, Minto and Zanuttigh, University of Padova, 2015",
    labels={f"G{number}": pose for number, pose in enumerate(_POSES.split(), 1)},
)
