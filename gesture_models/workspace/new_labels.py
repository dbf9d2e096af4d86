"""Telling a new gesture from a slip: a misspelt label, or a folder that holds no gesture."""

import re
from collections.abc import Collection, Mapping

from gesture_models.labels import plain

FEWEST_HANDS = 0.4
_SHORTEST_MISSPELT = 4
_HOUSEKEEPING = re.compile(
    r"misc(ellaneous)?|others?|old|new|extras?|unsorted|unlabell?ed|unknown|unused|to_?do|to_?sort|bad|blurry"
    r"|reject(s|ed)|trash|deleted|te?mp|cache|thumbnails|screenshots?|archive|backups?|bak|originals?|edited"
    r"|images|photos|pictures|videos|dcim"
    r"|(new|untitled)_folder.*|.+_(copy|old|backup|bak)(_?\(?\d+\)?)?|copy_of_.+"
)


def doubts(
    new_labels: Collection[str],
    task_labels: Collection[str],
    counts: Mapping[str, int],
    fewest: int,
    hands_found: Mapping[str, float],
) -> dict[str, tuple[str, str | None]]:
    """For each new label that is more likely a slip: why, and the label that may have been meant."""
    found: dict[str, tuple[str, str | None]] = {}
    for label in new_labels:
        # Of two new spellings, the rarer is the slip.
        others = [*task_labels, *(one for one in new_labels if (counts[one], one) > (counts[label], label))]
        if meant := next((other for other in others if _is_misspelt(label, other)), None):
            found[label] = f"is nearly “{meant}”", meant
        elif _HOUSEKEEPING.fullmatch(plain(label)):
            found[label] = "is not named like a gesture", None
        elif counts[label] < fewest <= max(counts.values()):
            found[label] = f"has {counts[label]} samples, and training needs {fewest}", None
        elif hands_found.get(label, 1) < FEWEST_HANDS:
            found[label] = f"shows a hand in {hands_found[label]:.0%} of the samples tried", None
    return found


def _is_misspelt(label: str, other: str) -> bool:
    """By one letter added, dropped, changed or swapped. A number is meant: `three2` is not `three`."""
    words = [plain(one).split("_") for one in (label, other)]
    first, second = ("".join(one) for one in words)
    if min(len(first), len(second)) < _SHORTEST_MISSPELT or re.findall(r"\d", first) != re.findall(
        r"\d", second
    ):
        return False
    # As in letter_a and letter_b.
    if any(len(word) == 1 for word in set(words[0]) ^ set(words[1])):
        return False
    return not _with_one_dropped(first).isdisjoint(_with_one_dropped(second))


def _with_one_dropped(text: str) -> set[str]:
    return {text, *(text[:at] + text[at + 1 :] for at in range(len(text)))}
