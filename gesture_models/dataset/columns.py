"""Every column that a table of samples may have, each with its blank value, which gives its type."""

from typing import Any

import numpy as np

READ: dict[str, Any] = {
    "source": "",
    "path": "",  # A file, a folder of frames, `table#row` or `video#t=start,end`.
    "label": "",
    "source_label": "",  # As the dataset spells it.
    "form": "",  # file, frames or landmarks; or of a timed video, span or moment.
    "files": "",  # Frames, or the maps beside a file, joined by slashes.
    "digest": "",  # Of the content. This is what a sample is known by.
    **dict.fromkeys(("person", "recording", "official_side"), ""),
    "origin": "",  # The photo that it shows or was cut from, across sources.
    "box": np.zeros(0),  # Around the gesturing hand: x, y, width and height as fractions.
    "two_handed": False,  # The dataset says so, and `box` is then around both hands.
    "video": "",  # The digest of the timed video that it is part of.
    "span": np.zeros(0),  # Seconds into that video: its start and end, then those of what is labelled.
    "missing_frames": 0,
    "fps": 0.0,
    "weight": 1.0,
    **dict.fromkeys(("mirrored", "tracked", "synthetic"), False),
}
MEASURED: dict[str, Any] = {
    **dict.fromkeys(("width", "height", "frames"), 0),
    "blank_share": 0.0,
    **dict.fromkeys(("brightness", "contrast", "hand_size"), np.nan),
    "print": b"",  # A thumbnail, to find near copies by.
    "hand_found": False,
    "landmarks": b"",  # float32: 21 x (x, y), or the steps of a packed track.
    "partner": b"",  # Likewise, of a hand in a still that may be the same person's other one.
    "clasp": False,  # Its hand is two that were read as one.
    "handedness": 0,  # In a still: 1 for a right hand, -1 for a left, and 0 where only landmarks are given.
    "problem": "",  # Why it is quarantined.
    "fault": "",  # The flag that the problem counts towards.
}
FLAGS = {
    "unreadable": "unreadable or truncated",
    "absent": "listed but absent",
    "lacks_frames": "missing frames",
    "blank": "blank",
    "odd_size": "odd size",
    "exact_copy": "exact copy",
    "near_copy": "near copy",
    "two_labels": "one picture under two labels",
    "no_hand": "no hand found",
    "crossing": "would cross the split",
}
"""The columns that screening sets true or false, in words."""
PLACED: dict[str, Any] = {
    "near": "",  # The digests of its near copies.
    "group": "",  # Those that share a side.
    "basis": "",  # What kind of group: person, recording, block or file.
    "side": "",
    "pin": "",  # The side that params.yaml asks for.
    "resembles": "",  # A name from the catalogue.
    "refused": False,  # In the ledger: it was quarantined for crossing.
}
ANSWERED: dict[str, Any] = {"predicted": "", "score": 0.0, "hand": "", "viewpoint": "", "by_folds": False}
STREAMED: dict[str, Any] = {
    "fired": "",  # JSON: for each point of the model's curve, labels and their seconds from the labelled end.
    "seconds": 0.0,
    # At the point at which the model fires:
    "missed": False,
    "false_commands": 0,
    "delay": np.nan,
}

COLUMNS = READ | MEASURED | dict.fromkeys(FLAGS, False) | PLACED | ANSWERED | STREAMED
