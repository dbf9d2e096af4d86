"""Path patterns such as `{person}/{label}/*`: matching them, and guessing one for a folder."""

import re
from collections import Counter
from collections.abc import Collection

from gesture_models.labels import plain
from gesture_models.sources.sample import side_named

FIELDS = ("label", "person", "recording", "split")
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/?|\*)")
_BY_PREFIX = "**/{label}{number}.*"
_WILDCARDS = {"*": "[^/]*", "**": ".*", "**/": "(?:.*/)?", "{number}": "(?<![0-9])[-_ ]?[0-9]+"}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern that starts with ^ is a regular expression with the same names for its groups."""
    expression = pattern
    if not pattern.startswith("^"):
        expression = "".join(
            re.escape(part) if index % 2 == 0 else _WILDCARDS.get(part, f"(?P<{part[1:-1]}>[^/]+?)")
            for index, part in enumerate(_TOKEN.split(pattern))
        )
    try:
        compiled = re.compile(expression, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a valid pattern ({error.msg})") from error
    if unknown := set(compiled.groupindex) - set(FIELDS):
        raise ValueError(f"unknown field {min(unknown)!r}; the fields are {', '.join(FIELDS)}")
    if "label" not in compiled.groupindex:
        raise ValueError(f"{pattern!r} does not say where the {{label}} is")
    return compiled


def guess_pattern(paths: list[str], known_labels: Collection[str] = ()) -> str:
    """The likeliest reading of the folder levels above the samples."""
    folders = [path.split("/")[:-1] for path in paths]
    depths = Counter(len(parts) for parts in folders if parts)
    known = {plain(label) for label in known_labels}
    if known and len(set(map(tuple, folders))) == 1 and not known.intersection(map(plain, folders[0])):
        # One flat folder that is not a label may hold them in its file names, as in `peace12.png`.
        named = (compile_pattern(_BY_PREFIX).fullmatch(path) for path in paths)
        if len({match["label"] for match in named if match}) > 1:
            return _BY_PREFIX
    if not depths:
        return "{label}/**"
    depth = depths.most_common(1)[0][0]
    levels = [{parts[level] for parts in folders if len(parts) >= depth} for level in range(depth)]
    fields = ["{split}" if all(map(side_named, names)) else "*" for names in levels]
    free = [level for level, name in enumerate(fields) if name == "*"] or [depth - 1]
    # With nothing to go on, the label is the innermost level that is not mere numbering.
    label = max(
        free,
        key=lambda level: (
            sum(plain(name) in known for name in levels[level]),
            len(levels[level]) > 1,
            not all(name.isdigit() for name in levels[level]),
            level,
        ),
    )
    fields[label] = "{label}"
    if above := [level for level in free if level < label]:
        fields[max(above, key=lambda level: (len(levels[level]), level))] = "{person}"
    if below := [level for level in free if level > label]:
        is_numbered = all(name.isdigit() for name in levels[below[0]])
        fields[below[0]] = "{recording}" if is_numbered or above else "{person}"
    return "/".join([*fields, "**"])
