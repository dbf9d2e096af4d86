"""The URIs by which MLflow says where a version's files are."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

_IN_RUN = re.compile(r"runs:/+(?P<run>[^/]+)(?P<path>.*)")
_MODEL_OF_RUN = re.compile(r"/(?P<run>[0-9a-f]{32})(?:/artifacts)?/model/?$")


def resolved(location: str, files_of_run: Callable[[str], str]) -> str:
    """With a run's own URI in place of `runs:/<id>`."""
    return files_of_run(match["run"]) + match["path"] if (match := _IN_RUN.fullmatch(location)) else location


def local_folder(location: str) -> Path | None:
    parts = urlsplit(location)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return None if parts.scheme else Path(location)


def run_holding(location: str) -> str | None:
    """The run whose `model` folder this is. A version's own `run_id` is optional, and may be any run."""
    return match["run"] if (match := _MODEL_OF_RUN.search(location)) else None
