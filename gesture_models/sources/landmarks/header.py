"""What a header says: which column holds each landmark, and each other field."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gesture_models.labels import plain
from gesture_models.sources.landmarks.cells import is_text, numbers
from gesture_models.sources.tables import Row

JOINTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(
        f"{finger}_{joint}"
        for finger in ("index", "middle", "ring", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
)
TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
}
LABELS = ("label", "class", "gesture", "target", "category", "sign")
_TIMES = ("time", "timestamp", "time_stamp", "t", "elapsed", "frame_time")
_PICTURES = ("image_", "img_", "frame_", "video_", "")


def _spellings(*words: str) -> tuple[str, ...]:
    endings = ("", "_name", "_id", "_no", "_num", "_number", "_idx", "_index")
    return tuple(word + ending for word in words for ending in endings)


# Of two spellings in one header, the earlier is taken.
_FIELDS = {
    "label": (
        *_spellings(*LABELS),
        "labels",
        "gesture_label",
        "class_label",
        *_spellings("pose", "action", "letter"),
        "y",
    ),
    "person": _spellings("person", "subject", "participant", "signer", "user"),
    "recording": _spellings("recording", "session"),
    "split": ("split", "subset", "set"),
    "clip": _spellings("clip", "sequence", "seq", "take", "trial", "video"),
    "frame": _spellings("frame", "step", "timestep"),
    "time": (*(f"{word}_{unit}" for word in (*_TIMES, "") for unit in TIME_UNITS), *_TIMES),
    "fps": ("fps", "frame_rate"),
    "aspect": ("aspect", "aspect_ratio"),
    "width": tuple(f"{picture}{word}" for picture in _PICTURES for word in ("width", "w")),
    "height": tuple(f"{picture}{word}" for picture in _PICTURES for word in ("height", "h")),
    # These name a clip only where its frames are numbered or timed.
    "item": _spellings("sample", "file", "filename", "path", "id"),
    "hand": ("handedness", "hand", "side"),
}
_JOINT = re.compile(r"wrist|(thumb|index|middle|ring|pinky|little)_?(?:finger)?_?(cmc|mcp|pip|dip|tip|ip)")
_LAST_NUMBER = re.compile(r"[0-9]{1,4}(?=[^0-9]*$)")

Landmark = tuple[int, str]
"""Its number, and x or y."""


def is_header(row: Row) -> bool:
    """Mostly words, or the columns' own numbers."""
    counting = sum(second - first == 1 for first, second in pairwise(numbers(row.cells)))
    # What begins and ends with a digit is a garbled number, and no name.
    worded = (cell for cell in row.cells if is_text(cell) and any(map(str.isalpha, cell)))
    names = sum(not (cell.lstrip("-")[:1].isdigit() and cell[-1].isdigit()) for cell in worded)
    return names > len(row.cells) / 2 or counting >= 41


def words(cell: str) -> str:
    """`HandLandmark.THUMB_TIP.x` is `hand_landmark_thumb_tip_x`."""
    return re.sub(r"[\W_]+", "_", plain(cell)).strip("_")


def field_columns(header: Row, body: Sequence[Row]) -> dict[str, int]:
    names = [words(cell).replace("_", "") for cell in header.cells]
    found = {}
    for field, spellings in _FIELDS.items():
        joined = (spelling.replace("_", "") for spelling in spellings)
        if name := next(
            (name for name in joined if name in names and (name != "y" or "x" not in names)), None
        ):
            found[field] = names.index(name)
            if names.count(name) > 1 and field != "label":
                raise header.error(f"two columns are named {header.cells[found[field]]}")
    if rivals := [index for index, name in enumerate(names) if name in LABELS[:3]]:
        _refuse_disagreement(header, body, rivals)
        found["label"] = rivals[-1]
    return found


def landmark_columns(header: Row) -> list[int] | None:
    """The columns of x0, y0 ... x20, y20, or None where the header does not name landmarks."""
    hands: dict[str, list[tuple[Landmark, int]]] = defaultdict(list)
    for index, cell in enumerate(header.cells):
        if named := _landmark(cell):
            hands[named[0]].append((named[1], index))
    # x1 ... x42 names the columns of a matrix, and `x, y, x.1, y.1` repeats two names.
    hands = {name: own for name, own in hands.items() if len({axis for (_, axis), _ in own}) == 2}
    if "x" in map(words, header.cells) and len(hands.get("", ())) == 40:
        return None
    whole = [name for name, own in hands.items() if not _fault(own, header)]
    whole = [name for name in whole if "world" not in name] or whole
    if len(whole) > 1:
        first, second = (header.cells[hands[name][0][1]] for name in whole[:2])
        raise header.error(f"{first} and {second} are of two hands; keep the gesturing hand's columns")
    if whole:
        return [index for _, index in sorted(hands[whole[0]])]
    if len(largest := max(hands.values(), key=len, default=[])) > 21:
        raise header.error(_fault(largest, header))
    return None


def _landmark(cell: str) -> tuple[str, Landmark] | None:
    """The words that say whose landmark a column holds, such as `left` or `world`, and which it is."""
    name = words(cell)
    if match := _JOINT.search(name):
        joint = "_".join(filter(None, match.groups())).replace("little", "pinky") or "wrist"
        point = JOINTS.index(joint) if joint in JOINTS else None
    else:
        point = int(match[0]) if (match := _LAST_NUMBER.search(name)) else None
    if match is None or point is None:
        return None
    rest = re.findall(r"[a-z]+|[0-9]+", f"{name[: match.start()]} {name[match.end() :]}")
    rest = [word for word in rest if match.re is _LAST_NUMBER or word not in (str(point), str(point + 1))]
    axes = [word for word in rest if word in ("x", "y")]
    return ("_".join(word for word in rest if word not in axes), (point, axes[0])) if len(axes) == 1 else None


def _fault(columns: list[tuple[Landmark, int]], header: Row) -> str:
    counts = Counter(landmark for landmark, _ in columns)
    if repeated := [header.cells[index] for landmark, index in columns if counts[landmark] > 1]:
        return f"two columns are named {repeated[0]}; a row holds one hand"
    points = {point for point, _ in counts}
    if len(points) > 21:
        return f"the header names {len(points)} points, and a hand has 21"
    first = int(21 in points)
    for point in range(21):
        for axis in "xy":
            if (point + first, axis) not in counts:
                return f"the header has no column for {axis} of landmark {point + first} ({JOINTS[point]})"
    return ""


def _refuse_disagreement(header: Row, body: Sequence[Row], rivals: list[int]) -> None:
    """A label's number beside its name is fine. MediaPipe's own `label` is Left or Right."""
    rows = {tuple(row.cells[index] for index in rivals) for row in body if len(row.cells) > rivals[-1]}
    if any(len(set(column)) < len(rows) for column in zip(*rows, strict=True)):
        names = " and ".join(header.cells[index] for index in rivals)
        raise header.error(f"{names} could each be the label, and they disagree; rename all but one")
