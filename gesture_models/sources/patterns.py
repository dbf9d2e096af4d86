"""Path patterns such as `{person}/{label}/*`: matching them, and guessing one for a folder."""

import re
from collections import Counter
from collections.abc import Collection

from gesture_models.labels import composed, plain
from gesture_models.sources.sample import original_path, side_named

FIELDS = ("label", "person", "recording", "split")
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/?|\*)")
_BY_PREFIX = "**/{label}{number}.*"
# How cameras and programs start a file's name, and names that are mostly a date or a hash.
_NO_LABEL = re.compile(
    r"_?(img|image|pic|picture|photo|frame|dsc[nf]?|pxl|mvi|mov|vid|video|clip|win|gopr|g[hx]|dji|screenshot"
    r"|whatsapp|signal|snapshot|capture)([-_ ].*)?|.*[0-9].*[0-9].*",
    re.IGNORECASE,
)
_WILDCARDS = {"*": "[^/]*", "**": ".*", "**/": "(?:.*/)?", "{number}": "(?<![0-9])[-_ ]?[0-9]+"}


def compile_pattern(pattern: str, has_label: bool = True) -> re.Pattern[str]:
    """A pattern that starts with ^ is a regular expression with the same names for its groups."""
    expression = pattern = composed(pattern)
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
    if has_label and "label" not in compiled.groupindex:
        raise ValueError(f"{pattern!r} does not say where the {{label}} is")
    if "label" in compiled.groupindex and not has_label:
        raise ValueError(f"{pattern!r} has a {{label}}, and so `label` cannot be given too")
    return compiled


def guess_pattern(paths: list[str], known_labels: Collection[str] = ()) -> str | None:
    """The likeliest reading of the folder levels above the samples. None where no level holds labels."""
    counts = Counter(path.rpartition("/")[0] for path in paths)
    folders = [composed(folder).split("/") if folder else [] for folder in counts]
    depths: Counter[int] = Counter()
    for parts, count in zip(folders, counts.values(), strict=True):
        depths[len(parts)] += count
    known = {plain(label) for label in known_labels}
    # One flat folder that is not a label may hold them in its file names, as in `peace12.png`.
    if known and len(folders) == 1 and not known & set(map(plain, folders[0])) and _start_with_labels(paths):
        return _BY_PREFIX
    del depths[0]
    if not depths:
        return None
    depth = depths.most_common(1)[0][0]
    levels = [{parts[level] for parts in folders if len(parts) >= depth} for level in range(depth)]
    fields = ["{split}" if all(map(side_named, names)) else "*" for names in levels]
    if not (free := [level for level, name in enumerate(fields) if name == "*"]):
        return None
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


def _start_with_labels(paths: list[str]) -> bool:
    matches = map(compile_pattern(_BY_PREFIX).fullmatch, map(original_path, paths))
    prefixes = Counter(match["label"] for match in matches if match)
    labels = [prefix for prefix in prefixes if not _NO_LABEL.fullmatch(prefix)]
    return len(labels) > 1 and 2 * sum(prefixes[label] for label in labels) > len(paths)
