"""The smart-TV gesture clips."""

from collections.abc import Iterator

from gesture_models.sources.indexed_clips import WHY_UNUSED, read_indexed_clips
from gesture_models.sources.listing import Listing
from gesture_models.sources.sample import Layout, ReaderOutput, SourceKind

# Frame numbers step by 1, 2 or 3, so only the count shows a missing frame.
FRAMES = 30


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    return read_indexed_clips(listing, lambda frames: FRAMES)


KIND = SourceKind(
    read,
    expects="train/<clip>/*.png with train.csv, and val/ with val.csv",
    clips=True,
    why_unused=WHY_UNUSED,
    credit="upGrad and IIIT Bangalore",
    labels={
        **dict.fromkeys(("Left_Swipe_new", "Left Swipe_new_Left Swipe_new"), "swipe_left"),
        **dict.fromkeys(("Right_Swipe_new", "Right Swipe_new"), "swipe_right"),
        **dict.fromkeys(("Stop_new", "Stop Gesture_new"), "stop"),
        **dict.fromkeys(("Thumbs_Down_new", "Thumbs Down_new"), "thumbs_down"),
        **dict.fromkeys(("Thumbs_Up_new", "Thumbs Up_new"), "thumbs_up"),
    },
    fps=15,
    advice="Watch one left swipe: if it travels to the picture's left, set `mirrored: true`.",
)
