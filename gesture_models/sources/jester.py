"""The 20BN Jester set, as first published and as packed on Kaggle."""

from collections.abc import Iterator

from gesture_models.labels import NONE
from gesture_models.sources.indexed_clips import WHY_UNUSED, read_indexed_clips
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, ReaderOutput, SourceKind
from gesture_models.vision.filenames import last_number

_DIRECTIONS = ("Left", "Right", "Up", "Down")
_OTHER_LABELS = (
    *(f"Sliding Two Fingers {direction}" for direction in _DIRECTIONS),
    *(f"Pushing {part} Away" for part in ("Hand", "Two Fingers")),
    *(f"Pulling {part} In" for part in ("Hand", "Two Fingers")),
    *(f"Zooming {way} With {part}" for way in ("In", "Out") for part in ("Full Hand", "Two Fingers")),
    *(f"Rolling Hand {way}" for way in ("Forward", "Backward")),
    *(f"Turning Hand {way}" for way in ("Clockwise", "Counterclockwise")),
    *("Shaking Hand", "Drumming Fingers", "No gesture", "Doing other things"),
)


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    # Frames count up from 1, so the last one's number is the clip's length.
    return read_indexed_clips(listing, lambda frames: (last_number(frames[-1]) or 0) if frames else 0)


KIND = SourceKind(
    read,
    expects="<id>/00001.jpg folders, and jester-v1-train.csv or Train.csv",
    clips=True,
    why_unused=WHY_UNUSED,
    licence="CC-BY-NC-ND-4.0",
    credit="Materzynska, Berger, Bax and Memisevic (TwentyBN), The Jester Dataset, 2019",
    labels={
        **{f"Swiping {direction}": f"swipe_{direction.lower()}" for direction in _DIRECTIONS},
        **{"Thumb Up": "thumbs_up", "Thumb Down": "thumbs_down", "Stop Sign": "stop"},
        **dict.fromkeys(_OTHER_LABELS, NONE),
    },
)
