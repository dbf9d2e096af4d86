"""Facts about labels that hold for every task."""

import re
import unicodedata
from collections.abc import Collection

NONE = "none"

_OPPOSITES = {"left": "right", "clockwise": "counterclockwise"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_REVERSES = _OPPOSITES | {"up": "down", "down": "up"}
# Motions whose mirror image is the same motion, made with the other hand: the defaults, then Jester's.
_SYMMETRIC_MOTIONS = re.compile(
    r"swipe_(up|down)|thumbs_(up|down)|stop|wave|clap|grab"
    r"|(swiping|sliding_two_fingers|thumb)_(up|down)|stop_sign|shaking_hand|drumming_fingers"
    r"|(pushing|pulling|rolling|zooming)_.*(hand|fingers)(_(away|in|forward|backward))?"
    r"|no_gesture|doing_other_things"
)


def composed(text: str) -> str:
    """In one Unicode form. A keyboard types `é` as one character, and macOS may store it as two."""
    return unicodedata.normalize("NFC", text)


def spelt_as(label: str, labels: Collection[str]) -> str:
    """The label in the Unicode form that `labels` has it in."""
    return next((one for one in labels if composed(one) == composed(label)), label)


def plain(label: str) -> str:
    """A label with case, spacing and punctuation evened out: `Thumbs Up` is `thumbs_up`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", composed(label)).casefold()
    return re.sub(r"[\s_-]+", "_", words).strip("_").replace("counter_clockwise", "counterclockwise")


def opposite(label: str) -> str | None:
    """The plain label of the same stroke made the other way, if it has a direction."""
    turned = "_".join(_REVERSES.get(word, word) for word in plain(label).split("_"))
    return None if turned == plain(label) or turned.startswith("thumb") else turned


def mirror_map(
    labels: list[str], pairs: list[tuple[str, str]], clips: bool, directed: Collection[str] = ()
) -> dict[str, str | None]:
    """What each label becomes in a mirror, or None where that is not known, so that it is never mirrored.

    Labels that differ only by a direction word pair up on their own; `pairs` names any others. A pose is
    its own mirror image unless it is `directed`, and a motion only if it is known to be.
    """
    by_plain_name = {plain(label): label for label in labels}
    mirrored: dict[str, str | None] = {}
    for label in labels:
        turned = "_".join(_OPPOSITES.get(word, word) for word in plain(label).split("_"))
        is_symmetric = _SYMMETRIC_MOTIONS.fullmatch(turned) if clips else label not in directed
        mirrored[label] = by_plain_name.get(turned) if turned != plain(label) or is_symmetric else None
    for first, second in pairs:
        mirrored[first], mirrored[second] = second, first
    if NONE in mirrored:
        # A gesture's mirror image that is no label may be among `none`, and would turn into that gesture.
        mirrored[NONE] = NONE if all(mirrored[label] for label in labels if label != NONE) else None
    return mirrored
