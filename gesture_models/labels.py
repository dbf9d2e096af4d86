"""Facts about labels that hold for every task."""

import re

NONE = "none"

_OPPOSITES = {"left": "right", "clockwise": "counterclockwise"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_REVERSES = _OPPOSITES | {"up": "down", "down": "up"}


def plain(label: str) -> str:
    """A label with case, spacing and punctuation evened out: `Thumbs Up` is `thumbs_up`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold()
    return re.sub(r"[\s_-]+", "_", words).strip("_").replace("counter_clockwise", "counterclockwise")


def opposite(label: str) -> str | None:
    """The plain label of the same stroke made the other way, if it has a direction."""
    turned = "_".join(_REVERSES.get(word, word) for word in plain(label).split("_"))
    return None if turned == plain(label) or turned.startswith("thumb") else turned


def mirror_map(labels: list[str], pairs: list[tuple[str, str]]) -> dict[str, str | None]:
    """What each label becomes in a mirror.

    Labels that differ only by a direction word pair up on their own; `pairs` names any others.
    A directed label whose opposite is not in the task maps to None: it must never be mirrored.
    """
    by_plain_name = {plain(label): label for label in labels}
    mirrored = {
        label: by_plain_name.get("_".join(_OPPOSITES.get(word, word) for word in plain(label).split("_")))
        for label in labels
    }
    for first, second in pairs:
        mirrored[first], mirrored[second] = second, first
    return mirrored
