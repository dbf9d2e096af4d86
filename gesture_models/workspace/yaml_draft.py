"""Editing a user's YAML file with its comments and layout kept."""

import copy
import io
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from gesture_models.files import read_text
from gesture_models.settings import MAX_YAML_BYTES


class _Representer(RoundTripRepresenter):
    """Writes `null`, where ruamel would leave the value out."""


_Representer.add_representer(type(None), SafeRepresenter.represent_none)


class YamlDraft:
    """Nothing here writes the file: `text` gives what to write.

    Whole lines of comment are kept apart, since ruamel ties each to the entry before it, and so would lose
    it with that entry, or put a new one below the next block's heading.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._yaml = YAML()
        self._yaml.Representer = _Representer
        # A line that is folded again would show as a change, so none is.
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        self._lines: list[str] = []
        self._above = [""]
        for line in read_text(file, MAX_YAML_BYTES).removesuffix("\n").split("\n"):
            if line.strip()[:1] in ("", "#"):
                self._above[-1] += f"{line}\n"
            else:
                self._lines.append(f"{line}\n")
                self._above.append("")
        self.document = self._yaml.load("".join(self._lines))

    def text(self) -> str:
        self._yaml.dump(self.document, dumped := io.StringIO())
        lines = io.StringIO(dumped.getvalue()).readlines()
        old, new = ([line.strip().partition(":")[0] for line in some] for some in (self._lines, lines))
        above = [""] * (len(lines) + 1)
        for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            for place, comment in enumerate(self._above[start:end], first):
                above[min(place, last)] += comment
        return "".join(comment + line for comment, line in zip(above, [*lines, self._above[-1]], strict=True))


def own(block: CommentedMap, key: str) -> Any:
    """The list or map at `key`, safe to change: one that is shared through an anchor is copied first."""
    if block[key].anchor.value or key not in dict(block.non_merged_items()):
        block[key] = _without_anchors(copy.deepcopy(block[key]))
    return block[key]


def own_or_new(block: CommentedMap, key: str, empty: Any) -> Any:
    if not block.get(key):
        block[key] = flow(empty)
    return own(block, key)


def flow(value: dict[Any, Any] | list[Any]) -> Any:
    """To be written on one line."""
    made = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    made.fa.set_flow_style()
    return made


def rename_key(block: CommentedMap, old: Any, new: str) -> None:
    """It keeps its place, and the comment at the end of its line."""
    block.insert(list(block).index(old), new, block.pop(old))
    if old in block.ca.items:
        block.ca.items[new] = block.ca.items.pop(old)


def _without_anchors(value: Any) -> Any:
    if isinstance(value, CommentedMap | CommentedSeq):
        value.yaml_set_anchor(None)
        for inner in value.values() if isinstance(value, CommentedMap) else value:
            _without_anchors(inner)
    return value
